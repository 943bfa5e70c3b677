{{- define "cospeech.api" }}
{{- $port := include "cospeech.port" "api" }}
command: [cospeech-server, api, --host, 0.0.0.0, --port, "{{ $port }}"]
ports: [{containerPort: {{ $port }}}]
resources: {{ toJson .Values.api.resources }}
{{ include "cospeech.httpProbes" (list $port "/healthz" "/readyz") }}
lifecycle:
  # Requests still arrive until every node has heard that the pod is going.
  preStop: {sleep: {seconds: {{ min 5 .Values.drainSeconds }}}}
{{- end }}

{{- include "cospeech.deployment" (dict "root" . "component" "api" "replicas" .Values.api.replicas "container" (include "cospeech.api" . | fromYaml)) }}
