apiVersion: 1
providers:
  - name: cospeech
    folder: cospeech
    type: file
    options:
      path: /etc/dashboards
