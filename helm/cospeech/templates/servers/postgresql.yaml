{{- define "cospeech.postgresql" }}
user: 999
env:
  PGDATA: /data/postgresql
  POSTGRES_USER: cospeech
  POSTGRES_DB: cospeech
  POSTGRES_PASSWORD: {{ include "cospeech.secret" (list . "postgresql-password") }}
container:
  # Every replica of every stage holds a few connections.
  args: [postgres, -c, max_connections=500]
  {{- /* By TCP, which the server that makes a new database does not open. */}}
  {{- include "cospeech.probes" (list "exec: {command: [pg_isready, --host=127.0.0.1, --username=cospeech]}") | nindent 2 }}
  volumeMounts:
    - {name: sockets, mountPath: /var/run/postgresql}
    - {name: shared-memory, mountPath: /dev/shm}
volumes:
  - {name: sockets, emptyDir: {}}
  - {name: shared-memory, emptyDir: {medium: Memory}}
{{- end }}

{{- if not .Values.postgresql.external.url }}
{{- include "cospeech.server" (list . "postgresql" .Values.postgresql.bundled) }}
{{- end }}
