{{- with and .Values.monitoring.bundled (include "cospeech.policy" (list . "monitoring")) }}
{{ . }}
spec:
  podSelector: {{ include "cospeech.podsOf" (list $ (list "prometheus" "grafana")) }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {{ include "cospeech.podsOf" (list $ (list "grafana")) }}}]
      ports: [{port: {{ include "cospeech.port" "prometheus" }}}]
  egress:
    - to: [{podSelector: {{ include "cospeech.podsOf" (list $ (list "prometheus" "keeper")) }}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
