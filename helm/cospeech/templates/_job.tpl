{{/*
A job that runs at each install and upgrade. It takes cospeech.pod's map, with the command.

It is no hook: before the install the servers do not exist, and after it `--wait` would wait for
services that wait for the job. A Job cannot change, so each has a new name.
*/}}
{{- define "cospeech.job" }}
{{- $resources := dict "requests" (dict "cpu" "50m" "memory" "256Mi") "limits" (dict "cpu" 1 "memory" "2Gi") }}
{{- $more := dict "settings" true "spec" (dict "restartPolicy" "OnFailure") "container" (dict "command" .command "resources" $resources) }}
{{- $pod := include "cospeech.pod" (merge . $more) }}
{{- $name := print $pod .root.Release.Revision | sha256sum | trunc 8 | print .component "-" }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "cospeech.metadata" (list .root $name) | nindent 2 }}
spec:
  backoffLimit: 10
  template: {{- $pod | nindent 4 }}
{{- end }}
