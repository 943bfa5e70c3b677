{{- range $cluster := list "serve" "training" }}
{{- $pods := include "cospeech.podsOf" (list $ (list $cluster)) }}
{{- with include "cospeech.policy" (list $ $cluster) }}
{{ . }}
spec:
  podSelector: {{ $pods }}
  policyTypes: [Ingress]
  ingress:
    # Ray's processes choose their ports as they start.
    - from: [{podSelector: {{ $pods }}}]
    - ports: [{port: 8265}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ $.Values.networkPolicy.operatorNamespace | quote }}}
          podSelector:
            matchLabels: {app.kubernetes.io/component: kuberay-operator}
{{- end }}
{{- end }}
