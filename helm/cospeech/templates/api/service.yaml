{{- include "cospeech.service" (merge (dict "root" . "component" "api") .Values.api.service) }}
