{{- include "cospeech.claim" (list . "models" .Values.modelCache.accessMode .Values.modelCache.storage) }}

{{- /* What a dub and the gate need. With downloads forbidden, it checks that they are there. */}}
{{- $pull := splitList " " "cospeech models pull kokoro voices pose vad speaker watermark whisper-base mos" }}
{{- include "cospeech.job" (dict "root" . "component" "models" "models" true "command" (concat $pull .Values.translators)) }}
