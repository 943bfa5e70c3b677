{{- define "cospeech.prometheus.files" -}}
alerts.yaml: {{ .Files.Get "files/alerts.yaml" | toJson }}
prometheus.yaml: |
  global: {scrape_interval: 15s, evaluation_interval: 15s}
  rule_files: [alerts.yaml]
  scrape_configs:
    - job_name: cospeech
      static_configs:
        - targets: [{{ include "cospeech.address" (list . "keeper") | quote }}]
          labels: {namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{- define "cospeech.prometheus" }}
user: 65534
annotations:
  checksum/files: {{ include "cospeech.prometheus.files" . | sha256sum | quote }}
container:
  args: [--config.file=/etc/cospeech/prometheus.yaml, --storage.tsdb.path=/data/prometheus]
  {{- include "cospeech.httpProbes" (list (include "cospeech.port" "prometheus") "/-/healthy" "/-/ready") | nindent 2 }}
  volumeMounts: [{name: files, mountPath: /etc/cospeech, readOnly: true}]
volumes: [{name: files, configMap: {name: {{ .Release.Name }}-prometheus}}]
{{- end }}

{{- if .Values.monitoring.bundled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "cospeech.metadata" (list . "prometheus") | nindent 2 }}
data: {{- include "cospeech.prometheus.files" . | nindent 2 }}
{{- include "cospeech.server" (list . "prometheus" .Values.monitoring.prometheus) }}
{{- end }}
