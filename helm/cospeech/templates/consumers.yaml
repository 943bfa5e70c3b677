{{- define "cospeech.consumer" }}
command: [cospeech-server, consume, {{ .stage }}, --alive, /tmp/alive]
resources: {{ toJson .resources }}
{{ include "cospeech.probes" (list `exec: {command: [sh, -c, "find /tmp/alive -mmin -1 | grep -q ."]}`) }}
{{- end }}

{{- range $stage, $consumer := .Values.consumers }}
{{- $container := include "cospeech.consumer" (dict "stage" $stage "resources" $consumer.resources) | fromYaml }}
{{- /* PyTorch would start a thread for each of the node's cores, and be throttled. */}}
{{- $env := dict }}
{{- with ($consumer.resources.limits).cpu }}
{{- $_ := include "cospeech.amount" . | ceil | int | set $env "OMP_NUM_THREADS" }}
{{- end }}
{{- include "cospeech.deployment" (dict "root" $ "component" $stage "replicas" $consumer.replicas "env" $env "models" true "container" $container) }}
{{- end }}
