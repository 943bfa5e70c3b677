{{- define "cospeech.keeper" }}
{{- $port := include "cospeech.port" "keeper" }}
command: [cospeech-server, keeper, --host, 0.0.0.0, --port, "{{ $port }}"]
ports: [{containerPort: {{ $port }}}]
resources: {{ toJson .Values.keeper.resources }}
{{ include "cospeech.httpProbes" (list $port "/healthz") }}
{{- end }}

{{- /* Recreated, because there must never be two. */}}
{{- $keeper := dict "root" . "component" "keeper" "replicas" 1 "strategy" "Recreate" "container" (include "cospeech.keeper" . | fromYaml) }}
{{- include "cospeech.deployment" $keeper }}
{{- include "cospeech.service" $keeper }}
