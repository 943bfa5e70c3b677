{{- define "cospeech.consumer" }}
command: [cospeech-server, consume, {{ .stage }}, --alive, /tmp/alive]
resources: {{ toJson .resources }}
{{ include "cospeech.probes" (list `exec: {command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."]}`) }}
{{- end }}

{{- range $stage, $consumer := .Values.consumers }}
{{- $container := include "cospeech.consumer" (dict "stage" $stage "resources" $consumer.resources) | fromYaml }}
{{- include "cospeech.deployment" (dict "root" $ "component" $stage "replicas" $consumer.replicas "models" true "container" $container) }}
{{- end }}
