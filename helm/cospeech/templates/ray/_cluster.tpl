{{/* What the stages' Ray and training's have in common. */}}
{{- define "cospeech.ray.cluster" -}}
rayVersion: {{ .Chart.Annotations.rayVersion }}
# KubeRay makes a token for each cluster. Without one, the dashboard runs any code it is sent.
authOptions: {mode: token}
{{- end }}

{{- define "cospeech.ray.env" -}}
# Set here too, so that Ray refuses to start under an operator too old to give it a token.
RAY_AUTH_MODE: token
RAY_USAGE_STATS_ENABLED: 0
# With statistics off, Ray still reports that they are off. This is no URL, so nothing is sent.
RAY_USAGE_STATS_REPORT_URL: "off"
# Or a replica that was given no GPU would use its pod's.
RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO: 1
RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S: {{ add .Values.drainSeconds 10 }}
{{- end }}

{{/* The probes are our own: KubeRay's would wait for an HTTP proxy, and the stages have none. */}}
{{- define "cospeech.ray.container" -}}
resources: {{ toJson .resources }}
{{ include "cospeech.httpProbes" (list 52365 "/api/healthz") }}
{{- end }}

{{/* A Ray node. It takes cospeech.pod's map, with resources. KubeRay adds the command. */}}
{{- define "cospeech.ray.pod" -}}
{{- include "cospeech.pod" (merge . (dict
  "settings" true
  "env" (include "cospeech.ray.env" .root | fromYaml)
  "container" (include "cospeech.ray.container" . | fromYaml)
  "spec" (dict "terminationGracePeriodSeconds" (add .root.Values.drainSeconds 30))
)) }}
{{- end }}

{{/* It takes cospeech.ray.pod's map. */}}
{{- define "cospeech.ray.head" -}}
rayStartParams: {num-cpus: "0", dashboard-host: 0.0.0.0}
{{- /* The loss of the head restarts the whole of Ray. */}}
{{- $staying := dict "cluster-autoscaler.kubernetes.io/safe-to-evict" "false" "karpenter.sh/do-not-disrupt" "true" }}
template: {{- include "cospeech.ray.pod" (set . "annotations" $staying) | nindent 2 }}
{{- end }}

{{/* It takes a map of root, component, gpu, cpus, memory, minPods, maxPods and perhaps requests. */}}
{{- define "cospeech.ray.workers" -}}
{{- $size := dict "cpu" .cpus "memory" .memory }}
{{- if .gpu }}
{{- $_ := set $size "nvidia.com/gpu" 1 }}
{{- end -}}
groupName: {{ ternary "gpu" "cpu" .gpu }}
replicas: {{ toJson .minPods }}
minReplicas: {{ toJson .minPods }}
maxReplicas: {{ toJson .maxPods }}
rayStartParams: {}
template: {{- include "cospeech.ray.pod" (merge . (dict "models" true "resources" (dict "requests" (merge dict (.requests | default dict) $size) "limits" $size))) | nindent 2 }}
{{- end }}
