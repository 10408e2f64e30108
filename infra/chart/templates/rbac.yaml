{{- $parts := .Files.Get "generated/parts.yaml" | fromYaml }}
{{- $selection := include "rollcall.selection" . | fromJson }}
{{- $rules := list }}
{{- range $selection.running }}
  {{- $own := (get $parts .).rules }}
  {{- $rules = concat $rules $own.read }}
  {{- if has . $selection.writing }}{{ $rules = concat $rules $own.write }}{{ end }}
  {{- if $.Values.pullSecrets }}{{ $rules = concat $rules $own.secrets }}{{ end }}
{{- end }}
{{- range .Values.kinds }}
  {{- if eq . "secrets" }}{{ fail "Whoever may list secrets may read their values, so they are not granted. Leave them out of kinds." }}{{ end }}
  {{- $words := splitList "." . }}
  {{- $rules = append $rules (dict "apiGroups" (list (rest $words | join ".")) "resources" (list (first $words)) "verbs" (list "get" "list" "watch")) }}
  {{- /* Only its CRD tells that a kind has no status. */}}
  {{- if gt (len $words) 2 }}
    {{- $rules = append $rules (dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") "resourceNames" (list .) "verbs" (list "get")) }}
  {{- end }}
{{- end }}
{{- $role := printf "%s:%s" .Release.Namespace (include "rollcall.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "rollcall.metadata" (list . (dict)) | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role | quote }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
rules: {{- uniq $rules | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role | quote }}
  labels: {{- include "rollcall.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role | quote }}
subjects: {{- include "rollcall.subjects" . | nindent 2 }}
