{{/* (root, kind). The start of an object for the Prometheus operator, or nothing if it has no use. */}}
{{- define "cospeech.monitor" -}}
{{- $root := first . }}
{{- if and (not $root.Values.monitoring.bundled) ($root.Capabilities.APIVersions.Has (print "monitoring.coreos.com/v1/" (last .))) -}}
apiVersion: monitoring.coreos.com/v1
kind: {{ last . }}
{{- $metadata := include "cospeech.metadata" (list $root "keeper") | fromYaml }}
metadata: {{- mergeOverwrite $metadata (dict "labels" $root.Values.monitoring.labels) | toYaml | nindent 2 }}
{{- end }}
{{- end }}
