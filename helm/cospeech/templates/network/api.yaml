{{- with include "cospeech.policy" (list . "api") }}
{{ . }}
spec:
  podSelector: {{ include "cospeech.podsOf" (list $ (list "api")) }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ include "cospeech.port" "api" }}}]
      {{- with $.Values.networkPolicy.apiFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
