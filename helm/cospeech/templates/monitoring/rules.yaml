{{- with include "cospeech.monitor" (list . "PrometheusRule") }}
{{ . }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
