{{/* Values that contradict each other. Each check writes a line for each fault that it finds. */}}

{{- define "cospeech.check.release" }}
{{- /* KubeRay allows 47 characters, and a training's name takes 19. */}}
{{- if not (regexMatch "^[a-z][a-z0-9-]{0,27}$" .Release.Name) }}
The release's name must start with a letter and have at most 28 letters, digits and hyphens.
{{- end }}
{{- if and (not .Values.api.ingress.host) (omit .Values.api.ingress "host" | values | compact) }}
api.ingress has settings, but api.ingress.host is empty.
{{- end }}
{{- if and .Values.networkPolicy.apiFrom (not .Values.networkPolicy.enabled) }}
networkPolicy.apiFrom needs networkPolicy.enabled.
{{- end }}
{{- if and .Values.monitoring.bundled .Values.monitoring.labels }}
monitoring.labels is for your own Prometheus, but monitoring.bundled is true.
{{- end }}
{{- if not (or .Values.modelCache.download .Values.modelCache.storage.existingClaim) }}
modelCache.download is false, so name a volume with the models in modelCache.storage.existingClaim.
{{- end }}
{{- end }}

{{- define "cospeech.check.stages" }}
{{- range $name, $stage := .Values.stages }}
{{- if gt (int $stage.minReplicas) (int $stage.maxReplicas) }}
stages.{{ $name }}.minReplicas is over its maxReplicas.
{{- end }}
{{- if gt (int $stage.maxReplicas) (int $.Values.kafka.partitions) }}
stages.{{ $name }}.maxReplicas is over kafka.partitions, so some would have no work.
{{- end }}
{{- $group := empty $stage.gpus | ternary "cpuWorkers" "gpuWorkers" }}
{{- if gt (float64 $stage.cpus) (float64 (get $.Values.ray $group).cpus) }}
stages.{{ $name }}.cpus is over ray.{{ $group }}.cpus, so no pod could hold a replica.
{{- end }}
{{- end }}
{{- range $name, $consumer := .Values.consumers }}
{{- if gt (int $consumer.replicas) (int $.Values.kafka.partitions) }}
consumers.{{ $name }}.replicas is over kafka.partitions, so some would have no work.
{{- end }}
{{- end }}
{{- end }}

{{- define "cospeech.check.workers" }}
{{- range $group, $workers := omit .Values.ray "head" }}
{{- if gt (int $workers.minPods) (int $workers.maxPods) }}
ray.{{ $group }}.minPods is over its maxPods.
{{- end }}
{{- /* A job passes through every stage, so each needs room for one replica even if it starts with none. */}}
{{- $cpus := 0.0 }}
{{- $gpus := 0.0 }}
{{- range $.Values.stages }}
{{- if eq (empty .gpus) (eq $group "cpuWorkers") }}
{{- $cpus = max 1 .minReplicas | mulf .cpus | addf $cpus }}
{{- $gpus = max 1 .minReplicas | mulf (.gpus | default 0) | addf $gpus }}
{{- end }}
{{- end }}
{{- if or (gt $cpus (mulf $workers.maxPods $workers.cpus)) (gt $gpus (float64 $workers.maxPods)) }}
ray.{{ $group }}.maxPods is too few for the stages' minReplicas, which need {{ $cpus }} cores and {{ $gpus }} GPUs.
{{- end }}
{{- end }}
{{- if and .Values.ray.gpuWorkers.minPods (not (include "cospeech.usesGpus" .)) }}
ray.gpuWorkers.minPods is set, but neither stages.style.gpus nor stages.speak.gpus is.
{{- end }}
{{- end }}

{{/* Kubernetes checks this for other pods, but does not see Ray's until KubeRay makes them. */}}
{{- define "cospeech.check.requests" }}
{{- range $group, $own := .Values.ray }}
{{- $resources := $own.resources | default (dict "requests" $own.requests "limits" (dict "cpu" $own.cpus "memory" $own.memory)) }}
{{- range $name, $request := $resources.requests }}
{{- $limit := get $resources.limits $name | default $request }}
{{- if gt (include "cospeech.amount" $request | float64) (include "cospeech.amount" $limit | float64) }}
ray.{{ $group }} requests {{ $request }} of {{ $name }}, which is over its limit of {{ $limit }}.
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* A quantity as a plain number. */}}
{{- define "cospeech.amount" -}}
{{- $units := dict "" 1 "m" 1e-3 "M" 1e6 "G" 1e9 "T" 1e12 "Mi" 0x100000 "Gi" 0x40000000 "Ti" 0x10000000000 }}
{{- $unit := regexFind "[A-Za-z]*$" (toString .) }}
{{- mulf (toString . | trimSuffix $unit) (get $units $unit) }}
{{- end }}

{{- define "cospeech.check.servers" }}
{{- range $server, $address := dict "kafka" "servers" "s3" "url" "postgresql" "url" "redis" "url" "mlflow" "url" }}
{{- $external := (get $.Values $server).external }}
{{- $needed := or (has $server (list "s3" "postgresql")) $external.user }}
{{- if and $external.user (not (get $external $address)) }}
{{ $server }}.external.user is set, but {{ $server }}.external.{{ $address }} is empty.
{{- end }}
{{- range $key, $credential := pick $external "password" "accessKey" "secretKey" }}
{{- if and $credential.secret (not (get $external $address)) }}
{{ $server }}.external.{{ $key }}.secret is set, but {{ $server }}.external.{{ $address }} is empty.
{{- else if and $needed (get $external $address) (not $credential.secret) }}
{{ $server }}.external.{{ $key }}.secret must name a Secret.
{{- end }}
{{- end }}
{{- end }}
{{- with .Values.kafka.external }}
{{- if and .servers (hasPrefix "SASL" .protocol) (not .user) }}
kafka.external.protocol is {{ .protocol }}, which needs kafka.external.user.
{{- else if and (not (hasPrefix "SASL" .protocol)) (or .user .password.secret) }}
kafka.external.protocol is {{ .protocol }}, which takes no user or password.
{{- end }}
{{- if and (not .servers) (gt (int $.Values.kafka.replication) 1) }}
kafka.replication is over 1, but the bundled Kafka has one broker. Set kafka.external.servers.
{{- end }}
{{- end }}
{{- end }}

{{- define "cospeech.check.training" }}
{{- with .Values.training }}
{{- if and .name (not .dataset) }}
training.name needs training.dataset.
{{- end }}
{{- if and .options (eq .model "lm") }}
training.options are for the speech model, but training.model is lm.
{{- end }}
{{- end }}
{{- end }}
