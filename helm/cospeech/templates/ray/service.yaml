apiVersion: ray.io/v1
kind: RayService
metadata: {{- include "cospeech.metadata" (list . "serve") | nindent 2 }}
spec:
  serveConfigV2: | {{- include "cospeech.serve" . | nindent 4 }}
  excludeHeadPodFromServeSvc: true
  rayClusterConfig:
    {{- include "cospeech.ray.cluster" . | nindent 4 }}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      version: v2
      idleTimeoutSeconds: {{ toJson .Values.scaling.idleSeconds }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {cpu: 500m, memory: 512Mi}
      securityContext: {{- include "cospeech.confinement" . | nindent 8 }}
      volumeMounts: [{name: tmp, mountPath: /tmp}]
    {{- /* The autoscaler asks Kubernetes for pods, with a role that KubeRay makes. */}}
    {{- $head := dict "root" . "component" "serve" "resources" .Values.ray.head.resources "spec" (dict "automountServiceAccountToken" true) }}
    headGroupSpec: {{- include "cospeech.ray.head" $head | nindent 6 }}
    workerGroupSpecs:
      - {{- include "cospeech.ray.workers" (merge (dict "root" . "component" "serve" "gpu" false) .Values.ray.cpuWorkers) | nindent 8 }}
      {{- if include "cospeech.usesGpus" . }}
      - {{- include "cospeech.ray.workers" (merge (dict "root" . "component" "serve" "gpu" true) .Values.ray.gpuWorkers) | nindent 8 }}
      {{- end }}
