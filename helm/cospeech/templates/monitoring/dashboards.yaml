apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cospeech.metadata" (list . "dashboards") | nindent 2 }}
    {{- if not .Values.monitoring.bundled }}
    {{- range $name, $value := .Values.monitoring.dashboardLabels }}
    {{ quote $name }}: {{ quote $value }}
    {{- end }}
    {{- end }}
data: {{- (.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
