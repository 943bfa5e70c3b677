{{- define "cospeech.mlflow" }}
{{- $port := include "cospeech.port" "mlflow" }}
env:
  MLFLOW_DISABLE_TELEMETRY: "true"
  # Or it would fetch a list of language models.
  MLFLOW_MODEL_CATALOG_URI: ""
  # Its jobs need more processes, for features that cospeech does not use.
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
  MLFLOW_SERVER_ALLOWED_HOSTS: {{ include "cospeech.address" (list . "mlflow") }},localhost:*,127.0.0.1:*
container:
  # A newer MLflow refuses an older one's database until it is upgraded.
  command:
    - bash
    - -ec
    - |
      [ ! -e /data/mlflow.db ] || mlflow db upgrade sqlite:////data/mlflow.db
      exec mlflow server --host 0.0.0.0 --port {{ $port }} --workers 1 --backend-store-uri sqlite:////data/mlflow.db --artifacts-destination /data/artifacts
  {{- include "cospeech.httpProbes" (list $port "/health") | nindent 2 }}
{{- end }}

{{- if not .Values.mlflow.external.url }}
{{- include "cospeech.server" (list . "mlflow" .Values.mlflow.bundled) }}
{{- end }}
