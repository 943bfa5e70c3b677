{{- define "cospeech.confinement" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/*
Every pod of the chart, each with one container. It takes a map:
  root, component
  container      its command, probes, resources and any more mounts
  env            as for cospeech.env
  volumes        more of them
  spec           more of the pod's spec
  settings       whether it gets cospeech's settings
  models         whether it mounts the model cache
  gpu            whether it runs on a GPU node, in the CUDA image
*/}}
{{- define "cospeech.pod" -}}
{{- $root := .root }}
{{- $values := $root.Values }}
{{- $env := .env | default dict }}
{{- if .settings }}
{{- $env = merge dict $env (include "cospeech.settings" $root | fromYaml) }}
{{- range $name, $value := $values.extraEnv }}
{{- if hasKey $env $name }}
{{- fail (printf "extraEnv.%s: the chart sets this variable. Use the value that it comes from." $name) }}
{{- end }}
{{- $_ := set $env $name $value }}
{{- end }}
{{- end }}
{{- $ca := and .settings $values.ca.secret }}
{{- $place := ternary $values.ray.gpuWorkers $values (.gpu | default false) -}}
metadata:
  labels:
    {{- include "cospeech.selector" (list $root .component) | nindent 4 }}
    {{- if .models }}
    cospeech/model-cache: {{ $root.Release.Name | quote }}
    {{- end }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- /* A Service's own variables would be named like cospeech's settings. */}}
  {{- $spec := dict "enableServiceLinks" false "automountServiceAccountToken" false }}
  {{- mergeOverwrite $spec (.spec | default dict) | toYaml | nindent 2 }}
  securityContext:
    runAsNonRoot: true
    runAsUser: {{ .user | default 1000 }}
    runAsGroup: {{ .user | default 1000 }}
    fsGroup: {{ .user | default 1000 }}
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $key, $value := pick $place "nodeSelector" "tolerations" "runtimeClassName" }}
  {{- if $value }}
  {{ $key }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
  {{- if and .models (eq $values.modelCache.accessMode "ReadWriteOnce") }}
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {cospeech/model-cache: {{ $root.Release.Name | quote }}}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: {{ .container.image | default (include "cospeech.image" (list $root (empty .gpu | ternary "cpu" "cuda"))) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      {{- omit .container "image" "volumeMounts" | toYaml | nindent 6 }}
      securityContext: {{- include "cospeech.confinement" . | nindent 8 }}
      {{- with $env }}
      env: {{- include "cospeech.env" . | trim | nindent 8 }}
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if .models }}
        - {name: models, mountPath: /var/cache/cospeech}
        {{- end }}
        {{- if $ca }}
        - {name: ca, mountPath: {{ include "cospeech.caFile" $root | dir }}, readOnly: true}
        {{- end }}
        {{- range .container.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - name: tmp
      emptyDir: {sizeLimit: {{ $values.scratchSize }}}
    {{- if .models }}
    - name: models
      persistentVolumeClaim:
        claimName: {{ include "cospeech.claimName" (list $root "models" $values.modelCache.storage) }}
    {{- end }}
    {{- if $ca }}
    - name: ca
      secret:
        secretName: {{ $values.ca.secret | quote }}
        items: [{key: {{ $values.ca.key | quote }}, path: {{ include "cospeech.caFile" $root | base }}}]
    {{- end }}
    {{- range .volumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{/*
(alive, ready): two of a probe's handlers. A start may take ten minutes, and a busy process a
minute to answer.
*/}}
{{- define "cospeech.probes" -}}
startupProbe: { {{- first . }}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 120}
livenessProbe: { {{- first . }}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
readinessProbe: { {{- last . }}, periodSeconds: 10, timeoutSeconds: 10}
{{- end }}

{{/* (port, path of aliveness, path of readiness) */}}
{{- define "cospeech.httpProbes" -}}
{{- $handler := printf "httpGet: {port: %v, path: %%s}" (first .) }}
{{- include "cospeech.probes" (list (printf $handler (index . 1)) (printf $handler (last .))) }}
{{- end }}
