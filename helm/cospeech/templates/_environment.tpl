{{/*
A container's env, from a map of names to values. A map as a value names a key in a Secret.
Kubernetes would expand $(NAME) in a value, even to a password, so each $ is doubled.
*/}}
{{- define "cospeech.env" -}}
{{- range $name, $value := . }}
- name: {{ $name | quote }}
  {{- if kindIs "map" $value }}
  valueFrom:
    secretKeyRef: {name: {{ $value.secret | quote }}, key: {{ $value.key | quote }}}
  {{- else }}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | replace "$" "$$" | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{/* (root, key). Such a map, for the chart's own Secret. */}}
{{- define "cospeech.secret" -}}
{secret: {{ include "cospeech.secretName" (first .) | quote }}, key: {{ last . }}}
{{- end }}

{{/* What the chart itself tells cospeech's containers. */}}
{{- define "cospeech.settings" -}}
{{- range $name, $limit := .Values.limits }}
COSPEECH_{{ $name | snakecase | upper }}: {{ toJson $limit }}
{{- end }}
{{- with .Values.translators }}
COSPEECH_TRANSLATORS: {{ join "," . | quote }}
{{- end }}
{{- if not .Values.modelCache.download }}
HF_HUB_OFFLINE: 1
{{- end }}
{{- if .Values.ca.secret }}
COSPEECH_CA_FILE: {{ include "cospeech.caFile" . }}
MLFLOW_TRACKING_SERVER_CERT_PATH: {{ include "cospeech.caFile" . }}
{{- end }}
{{- range list "kafka" "s3" "postgresql" "redis" "mlflow" }}
{{ include (print "cospeech.settings." .) $ }}
{{- end }}
{{- end }}

{{- define "cospeech.caFile" -}}
{{ empty .Values.ca.secret | ternary "/etc/ssl/certs/ca-certificates.crt" "/etc/cospeech/ca.crt" }}
{{- end }}

{{- define "cospeech.settings.kafka" -}}
COSPEECH_KAFKA_PREFIX: {{ .Values.kafka.prefix | quote }}
COSPEECH_KAFKA_PARTITIONS: {{ toJson .Values.kafka.partitions }}
COSPEECH_KAFKA_REPLICATION: {{ toJson .Values.kafka.replication }}
{{- $external := .Values.kafka.external }}
{{- if $external.servers }}
COSPEECH_KAFKA_SERVERS: {{ $external.servers | quote }}
COSPEECH_KAFKA_PROTOCOL: {{ $external.protocol }}
{{- if $external.user }}
COSPEECH_KAFKA_MECHANISM: {{ $external.mechanism }}
COSPEECH_KAFKA_USER: {{ $external.user | quote }}
COSPEECH_KAFKA_PASSWORD: {{ toJson $external.password }}
{{- end }}
{{- else }}
COSPEECH_KAFKA_SERVERS: {{ include "cospeech.address" (list . "kafka") }}
COSPEECH_KAFKA_PROTOCOL: SASL_PLAINTEXT
COSPEECH_KAFKA_MECHANISM: PLAIN
COSPEECH_KAFKA_USER: cospeech
COSPEECH_KAFKA_PASSWORD: {{ include "cospeech.secret" (list . "kafka-password") }}
{{- end }}
{{- end }}

{{- define "cospeech.settings.s3" -}}
COSPEECH_S3_BUCKET: {{ .Values.s3.bucket | quote }}
COSPEECH_S3_REGION: {{ .Values.s3.region | quote }}
{{- $external := .Values.s3.external }}
{{- if $external.url }}
COSPEECH_S3_URL: {{ $external.url | quote }}
COSPEECH_S3_ACCESS_KEY: {{ toJson $external.accessKey }}
COSPEECH_S3_SECRET_KEY: {{ toJson $external.secretKey }}
{{- else }}
COSPEECH_S3_URL: http://{{ include "cospeech.address" (list . "minio") }}
COSPEECH_S3_ACCESS_KEY: cospeech
COSPEECH_S3_SECRET_KEY: {{ include "cospeech.secret" (list . "minio-password") }}
{{- end }}
{{- end }}

{{- define "cospeech.settings.postgresql" -}}
{{- $external := .Values.postgresql.external }}
{{- if $external.url }}
COSPEECH_DATABASE_URL: {{ $external.url | quote }}
COSPEECH_DATABASE_PASSWORD: {{ toJson $external.password }}
{{- /* Only then: given a file, libpq verifies under sslmode=require too. */}}
{{- if contains "sslmode=verify" $external.url }}
PGSSLROOTCERT: {{ include "cospeech.caFile" . }}
{{- end }}
{{- else }}
COSPEECH_DATABASE_URL: postgresql://cospeech@{{ include "cospeech.address" (list . "postgresql") }}/cospeech
COSPEECH_DATABASE_PASSWORD: {{ include "cospeech.secret" (list . "postgresql-password") }}
{{- end }}
{{- end }}

{{- define "cospeech.settings.redis" -}}
{{- $external := .Values.redis.external }}
{{- if $external.url }}
COSPEECH_REDIS_URL: {{ $external.url | quote }}
{{- if $external.password.secret }}
COSPEECH_REDIS_PASSWORD: {{ toJson $external.password }}
{{- end }}
{{- else }}
COSPEECH_REDIS_URL: redis://{{ include "cospeech.address" (list . "redis") }}/0
COSPEECH_REDIS_PASSWORD: {{ include "cospeech.secret" (list . "redis-password") }}
{{- end }}
{{- end }}

{{- define "cospeech.settings.mlflow" -}}
{{- $external := .Values.mlflow.external }}
MLFLOW_TRACKING_URI: {{ $external.url | default (print "http://" (include "cospeech.address" (list . "mlflow"))) | quote }}
{{- if $external.user }}
MLFLOW_TRACKING_USERNAME: {{ $external.user | quote }}
MLFLOW_TRACKING_PASSWORD: {{ toJson $external.password }}
{{- else if $external.password.secret }}
MLFLOW_TRACKING_TOKEN: {{ toJson $external.password }}
{{- end }}
{{- end }}
