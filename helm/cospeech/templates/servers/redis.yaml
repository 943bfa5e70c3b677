{{- define "cospeech.redis" }}
{{- $port := include "cospeech.port" "redis" }}
user: 999
env:
  PASSWORD: {{ include "cospeech.secret" (list . "redis-password") }}
container:
  command: [redis-server, --port, "{{ $port }}", --dir, /data, --appendonly, "yes", --save, "", --maxmemory, {{ .Values.redis.maxMemory }}, --requirepass, $(PASSWORD)]
  {{- include "cospeech.probes" (list (printf "tcpSocket: {port: %s}" $port)) | nindent 2 }}
{{- end }}

{{- if not .Values.redis.external.url }}
{{- include "cospeech.server" (list . "redis" .Values.redis.bundled) }}
{{- end }}
