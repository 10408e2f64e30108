apiVersion: v1
kind: Service
metadata: {{- include "rollcall.metadata" (list . (dict)) | nindent 2 }}
spec:
  selector: {{- include "rollcall.selector" . | nindent 4 }}
  # The metrics matter most while the pod is not ready.
  publishNotReadyAddresses: true
  ports:
    - { name: http, port: 8080, targetPort: http }
    {{- if (.Values.serve).enabled }}
    - { name: page, port: 8081, targetPort: page }
    {{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "rollcall.metadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  # The alert rules look for the job "rollcall", whatever the release is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "rollcall.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ quote .Values.serviceMonitor.interval }}
      # Or the pod's namespace would displace that of each object.
      honorLabels: true
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "rollcall.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec: {{- .Files.Get "generated/rules.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "rollcall.metadata" (list . .Values.dashboard.labels) | nindent 2 }}
data:
  rollcall.json: {{ .Files.Get "generated/dashboard.json" | toJson }}
{{- end }}
