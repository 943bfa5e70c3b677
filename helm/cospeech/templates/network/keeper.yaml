{{- with include "cospeech.policy" (list . "keeper") }}
{{ . }}
spec:
  podSelector: {{ include "cospeech.podsOf" (list $ (list "keeper")) }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ include "cospeech.port" "keeper" }}}]
      from:
        {{- if $.Values.monitoring.bundled }}
        - podSelector: {{ include "cospeech.podsOf" (list $ (list "prometheus")) }}
        {{- else }}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ $.Values.networkPolicy.monitoringNamespace | quote }}}
        {{- end }}
{{- end }}
