{{- $env := dict "COSPEECH_ADMIN_TOKEN" (include "cospeech.secret" (list . "admin-token") | fromYaml) }}
{{- include "cospeech.job" (dict "root" . "component" "migrate" "env" $env "command" (list "cospeech-server" "migrate")) }}
