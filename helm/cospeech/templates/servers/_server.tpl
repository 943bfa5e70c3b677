{{/*
(root, component, its values): a single-node server with a volume at /data. The template named
"cospeech.COMPONENT" gives the rest of cospeech.pod's map.
*/}}
{{- define "cospeech.server" }}
{{- $root := first . }}
{{- $component := index . 1 }}
{{- $values := last . }}
{{- $pod := merge (include (print "cospeech." $component) $root | fromYaml) (dict "root" $root "component" $component) }}
{{- $claim := dict "claimName" (include "cospeech.claimName" (list $root $component $values.storage) | trimAll `"`) }}
{{- $_ := set $pod "volumes" (append ($pod.volumes | default list) (dict "name" "data" "persistentVolumeClaim" $claim)) }}
{{- $_ = set $pod.container "volumeMounts" (append ($pod.container.volumeMounts | default list) (dict "name" "data" "mountPath" "/data")) }}
{{- $_ = set $pod.container "ports" (list (dict "containerPort" (include "cospeech.port" $component | int))) }}
{{- $_ = merge $pod.container (pick $values "image" "resources") }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "cospeech.metadata" (list $root $component) | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ $root.Release.Name }}-{{ $component }}
  # Otherwise a pod that never became ready would block the upgrade that mends it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "cospeech.selector" (list $root $component) | nindent 6 }}
  template: {{- include "cospeech.pod" $pod | nindent 4 }}
{{- include "cospeech.service" $pod }}
{{- include "cospeech.claim" (list $root $component "ReadWriteOnce" $values.storage) }}
{{- end }}
