{{- /* Nothing reaches any pod, but for what the other policies allow. */}}
{{- with include "cospeech.policy" (list . "closed") }}
{{ . }}
spec:
  podSelector:
    matchLabels: {{- include "cospeech.release" $ | nindent 6 }}
  policyTypes: [Ingress]
{{- end }}
