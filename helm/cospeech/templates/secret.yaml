{{- if not .Values.existingSecret }}
{{- $earlier := (lookup "v1" "Secret" .Release.Namespace (include "cospeech.secretName" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "cospeech.metadata" (list . "secrets") | nindent 2 }}
  annotations:
    # The volumes outlive the release, and the database in them knows only this password.
    helm.sh/resource-policy: keep
data:
  {{- range list "admin-token" "kafka-password" "minio-password" "postgresql-password" "redis-password" "grafana-password" }}
  {{ . }}: {{ get $earlier . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
