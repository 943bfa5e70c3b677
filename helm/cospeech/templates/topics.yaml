{{- include "cospeech.job" (dict "root" . "component" "topics" "command" (list "cospeech-server" "topics")) }}
