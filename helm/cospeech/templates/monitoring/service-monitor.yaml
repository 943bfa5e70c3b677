{{- with include "cospeech.monitor" (list . "ServiceMonitor") }}
{{ . }}
spec:
  selector:
    matchLabels: {{- include "cospeech.selector" (list $ "keeper") | nindent 6 }}
  endpoints:
    - port: keeper
      interval: 15s
      # The alerts find the keeper by this name.
      relabelings: [{action: replace, targetLabel: job, replacement: cospeech}]
{{- end }}
