{{- $faults := "" }}
{{- range list "release" "stages" "workers" "servers" "training" }}
{{- $faults = include (print "cospeech.check." .) $ | print $faults }}
{{- end }}
{{- if $faults }}
{{- fail $faults }}
{{- end }}
