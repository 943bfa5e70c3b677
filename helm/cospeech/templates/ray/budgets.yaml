{{- range $group, $workers := dict "cpu" .Values.ray.cpuWorkers "gpu" .Values.ray.gpuWorkers }}
{{- if gt (int $workers.minPods) 1 }}
{{- $labels := set (include "cospeech.selector" (list $ "serve") | fromYaml) "ray.io/group" $group }}
{{- /* Kubernetes cannot count a RayCluster's pods, which maxUnavailable would need. */}}
{{- include "cospeech.budget" (list $ (print "serve-" $group) $labels (dict "minAvailable" (sub $workers.minPods 1))) }}
{{- end }}
{{- end }}
