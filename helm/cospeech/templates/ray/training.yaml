{{- $training := .Values.training }}
{{- if $training.name }}
{{- $pod := dict "root" . "component" "training" }}
apiVersion: ray.io/v1
kind: RayJob
metadata: {{- include "cospeech.metadata" (list . (print "train-" $training.name)) | nindent 2 }}
spec:
  {{- /* Two shells read this, so the schema lets only plain words and numbers into it. */}}
  entrypoint: >-
    python -m cospeech_services.training {{ $training.model }} {{ $training.dataset }}
    --output=/var/cache/cospeech/trained/{{ $training.name }}.safetensors
    --workers={{ toJson $training.workers }}
    {{- range $option, $value := $training.options }}
    --{{ $option }}={{ toJson $value | trimAll `"` }}
    {{- end }}
  shutdownAfterJobFinishes: true
  {{- $resources := dict "requests" (dict "cpu" "50m" "memory" "256Mi") "limits" (dict "cpu" 1 "memory" "1Gi") }}
  {{- $submitter := dict "container" (dict "resources" $resources) "spec" (dict "restartPolicy" "Never") }}
  submitterPodTemplate: {{- include "cospeech.pod" (merge $submitter $pod) | nindent 4 }}
  rayClusterSpec:
    {{- include "cospeech.ray.cluster" . | nindent 4 }}
    {{- $size := dict "cpu" 2 "memory" $training.memory }}
    {{- $head := dict "models" true "resources" (dict "requests" $size "limits" $size) }}
    headGroupSpec: {{- include "cospeech.ray.head" (merge $head $pod) | nindent 6 }}
    {{- $workers := dict "minPods" $training.workers "maxPods" $training.workers }}
    workerGroupSpecs:
      - {{- include "cospeech.ray.workers" (merge $workers $pod $training) | nindent 8 }}
{{- end }}
