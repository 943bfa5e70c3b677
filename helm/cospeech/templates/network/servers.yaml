{{- $servers := list "kafka" "minio" "postgresql" "redis" "mlflow" }}
{{- $clients := concat (list "api" "keeper" "migrate" "topics" "serve" "training") (keys .Values.consumers | sortAlpha) }}
{{- with include "cospeech.policy" (list . "servers") }}
{{ . }}
spec:
  podSelector: {{ include "cospeech.podsOf" (list $ $servers) }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {{ include "cospeech.podsOf" (list $ $clients) }}}]
      ports:
        {{- range $servers }}
        - port: {{ include "cospeech.port" . }}
        {{- end }}
  # They have no one to call, so none can report to its makers.
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
