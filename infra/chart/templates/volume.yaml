{{- if not (or .Values.persistence.existingClaim (include "rollcall.ephemeral" .)) }}
{{- include "rollcall.checkStorage" . }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "rollcall.metadata" (list . (dict)) | nindent 2 }}
  # It holds the record, so it outlives the release. A later one of the same name takes it up.
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ quote .Values.persistence.size }} }
{{- end }}
