{{/* Ray Serve's configuration: an application a stage, so that each is updated alone. */}}
{{- define "cospeech.serve" -}}
proxy_location: Disabled
applications:
  {{- range $name, $stage := .Values.stages }}
  - name: {{ $name }}
    import_path: cospeech_services.serve:build
    route_prefix: null
    args:
      stage: {{ $name }}
      {{- range $key, $value := $stage }}
      {{ snakecase $key }}: {{ toJson $value }}
      {{- end }}
      upscale_delay_s: {{ toJson $.Values.scaling.upSeconds }}
      downscale_delay_s: {{ toJson $.Values.scaling.downSeconds }}
      drain_s: {{ toJson $.Values.drainSeconds }}
  {{- end }}
{{- end }}
