{{- with .Values.rules }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "rollcall.name" $ }}-rules
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "rollcall.labels" $ | nindent 4 }}
data:
  rules.yaml: {{ toYaml . | quote }}
{{- end }}
