{{- define "cospeech.grafana" }}
user: 472
env:
  GF_SECURITY_ADMIN_PASSWORD: {{ include "cospeech.secret" (list . "grafana-password") }}
  GF_PATHS_DATA: /data
  GF_PATHS_PLUGINS: /data/plugins
  GF_LOG_MODE: console
  GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/cospeech/jobs.json
  # Each of these would call Grafana's makers, or another site.
  GF_ANALYTICS_REPORTING_ENABLED: "false"
  GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
  GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
  GF_NEWS_NEWS_FEED_ENABLED: "false"
  GF_SECURITY_DISABLE_GRAVATAR: "true"
  GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
  GF_PLUGINS_PREINSTALL_DISABLED: "true"
container:
  {{- include "cospeech.httpProbes" (list (include "cospeech.port" "grafana") "/api/health") | nindent 2 }}
  volumeMounts:
    - {name: dashboards, mountPath: /etc/cospeech, readOnly: true}
    {{- range list "datasources" "dashboards" }}
    - {name: provisioning, subPath: {{ . }}.yaml, mountPath: /etc/grafana/provisioning/{{ . }}/cospeech.yaml, readOnly: true}
    {{- end }}
volumes:
  - {name: dashboards, configMap: {name: {{ .Release.Name }}-dashboards}}
  - {name: provisioning, configMap: {name: {{ .Release.Name }}-grafana}}
{{- end }}

{{- if .Values.monitoring.bundled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "cospeech.metadata" (list . "grafana") | nindent 2 }}
data:
  datasources.yaml: |
    apiVersion: 1
    datasources:
      - name: Prometheus
        type: prometheus
        access: proxy
        isDefault: true
        url: http://{{ include "cospeech.address" (list . "prometheus") }}
  dashboards.yaml: |
    apiVersion: 1
    providers:
      - {name: cospeech, folder: cospeech, options: {path: /etc/cospeech}}
{{- include "cospeech.server" (list . "grafana" .Values.monitoring.grafana) }}
{{- end }}
