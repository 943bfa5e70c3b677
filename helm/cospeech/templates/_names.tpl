{{/* Every helper takes the root context, or a list that starts with it. */}}

{{/* Not app.kubernetes.io/name: KubeRay sets that on its pods, and finds the head by it. */}}
{{- define "cospeech.release" -}}
app.kubernetes.io/part-of: cospeech
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* (root, component). Pods get only these, so a new chart version alone restarts none. */}}
{{- define "cospeech.selector" -}}
{{ include "cospeech.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* (root, name). It ends with the labels, so that more can follow. */}}
{{- define "cospeech.metadata" -}}
{{- $root := first . -}}
name: {{ $root.Release.Name }}-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "cospeech.release" $root | nindent 2 }}
  app.kubernetes.io/name: cospeech
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{/* (root, cpu or cuda) */}}
{{- define "cospeech.image" -}}
{{- $root := first . -}}
{{ $root.Values.image.repository }}:{{ $root.Values.image.version | default $root.Chart.AppVersion }}-{{ last . }}
{{- end }}

{{- define "cospeech.secretName" -}}
{{ .Values.existingSecret | default (print .Release.Name "-secrets") }}
{{- end }}

{{/* Not empty if any stage runs on a GPU. */}}
{{- define "cospeech.usesGpus" -}}
{{ range .Values.stages }}{{ if .gpus }}yes{{ end }}{{ end }}
{{- end }}

{{- define "cospeech.ports" -}}
api: 8000
keeper: 9464
kafka: 9092
minio: 9000
postgresql: 5432
redis: 6379
mlflow: 5000
prometheus: 9090
grafana: 3000
{{- end }}

{{- define "cospeech.port" -}}
{{ get (include "cospeech.ports" . | fromYaml) . }}
{{- end }}

{{/* (root, component) */}}
{{- define "cospeech.address" -}}
{{ (first .).Release.Name }}-{{ last . }}:{{ include "cospeech.port" (last .) }}
{{- end }}
