{{/* A map of root and component, and perhaps type and annotations. */}}
{{- define "cospeech.service" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cospeech.metadata" (list .root .component) | nindent 2 }}
    app.kubernetes.io/component: {{ .component }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .type | default "ClusterIP" }}
  selector: {{- include "cospeech.selector" (list .root .component) | nindent 4 }}
  ports:
    - {name: {{ .component }}, port: {{ include "cospeech.port" .component }}}
{{- end }}
