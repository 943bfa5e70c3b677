{{/* (root, name, storage) */}}
{{- define "cospeech.claimName" -}}
{{ (last .).existingClaim | default (print (first .).Release.Name "-" (index . 1)) | quote }}
{{- end }}

{{/* (root, name, access mode, storage). Not a StatefulSet's template, whose size cannot change. */}}
{{- define "cospeech.claim" -}}
{{- $storage := last . }}
{{- if and $storage.existingClaim $storage.className }}
{{- fail (printf "The storage of %s has both an existingClaim and a className. Drop one." (index . 1)) }}
{{- end }}
{{- if not $storage.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "cospeech.metadata" (slice . 0 2) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ index . 2 }}]
  {{- with $storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $storage.size }}}
{{- end }}
{{- end }}
