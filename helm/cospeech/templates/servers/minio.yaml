{{- define "cospeech.minio" }}
{{- $port := include "cospeech.port" "minio" }}
env:
  HOME: /tmp
  MINIO_ROOT_USER: cospeech
  MINIO_ROOT_PASSWORD: {{ include "cospeech.secret" (list . "minio-password") }}
  MINIO_SITE_REGION: {{ .Values.s3.region | quote }}
  MINIO_BROWSER: "off"
  MINIO_UPDATE: "off"
  MINIO_CALLHOME_ENABLE: "off"
container:
  args: [server, /data/minio, --address, ":{{ $port }}"]
  {{- include "cospeech.httpProbes" (list $port "/minio/health/live" "/minio/health/ready") | nindent 2 }}
{{- end }}

{{- if not .Values.s3.external.url }}
{{- include "cospeech.server" (list . "minio" .Values.s3.bundled) }}
{{- end }}
