{{/* (root, components) */}}
{{- define "cospeech.podsOf" -}}
{{- $components := dict "key" "app.kubernetes.io/component" "operator" "In" "values" (last .) }}
{{- dict "matchLabels" (include "cospeech.release" (first .) | fromYaml) "matchExpressions" (list $components) | toJson }}
{{- end }}

{{/* (root, name). The start of a policy, or nothing if they are turned off. */}}
{{- define "cospeech.policy" -}}
{{- if (first .).Values.networkPolicy.enabled -}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "cospeech.metadata" . | nindent 2 }}
{{- end }}
{{- end }}
