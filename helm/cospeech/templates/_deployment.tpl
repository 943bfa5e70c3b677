{{/* One of cospeech's services. It takes cospeech.pod's map, with replicas and perhaps strategy. */}}
{{- define "cospeech.deployment" }}
{{- $selector := include "cospeech.selector" (list .root .component) | fromYaml }}
{{- $spread := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" "labelSelector" (dict "matchLabels" $selector) }}
{{- $spec := dict "terminationGracePeriodSeconds" .root.Values.drainSeconds "topologySpreadConstraints" (list $spread) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "cospeech.metadata" (list .root .component) | nindent 2 }}
spec:
  replicas: {{ toJson .replicas }}
  strategy: {type: {{ .strategy | default "RollingUpdate" }}}
  selector:
    matchLabels: {{ toJson $selector }}
  template: {{- include "cospeech.pod" (merge . (dict "settings" true "spec" $spec)) | nindent 4 }}
{{- if gt (int .replicas) 1 }}
{{- include "cospeech.budget" (list .root .component $selector (dict "maxUnavailable" 1)) }}
{{- end }}
{{- end }}

{{/* (root, name, labels, bound). A lone pod gets none, since it would block its node's drain. */}}
{{- define "cospeech.budget" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "cospeech.metadata" (slice . 0 2) | nindent 2 }}
spec:
  {{- last . | toYaml | nindent 2 }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ index . 2 | toJson }}
{{- end }}
