{{- $faults := "" }}
{{- range list "release" "stages" "workers" "requests" "servers" "training" }}
{{- $faults = include (print "cospeech.check." .) $ | print $faults }}
{{- end }}
{{- if $faults }}
{{- fail $faults }}
{{- end }}
