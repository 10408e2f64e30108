{{- define "rollcall.name" -}}
{{- ternary .Release.Name (printf "%s-rollcall" .Release.Name) (contains "rollcall" .Release.Name) -}}
{{- end -}}

{{- define "rollcall.selector" -}}
app.kubernetes.io/name: rollcall
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "rollcall.labels" -}}
{{ include "rollcall.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of an object in the release's namespace. Takes the root context, and further labels. */}}
{{- define "rollcall.metadata" -}}
{{- $root := first . -}}
name: {{ include "rollcall.name" $root }}
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- merge (include "rollcall.labels" $root | fromYaml) (last .) | toYaml | nindent 2 }}
{{- end -}}

{{- define "rollcall.subjects" -}}
- kind: ServiceAccount
  name: {{ include "rollcall.name" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end -}}

{{/* The names of the parts that run, that write, and that are held by a takeover, as JSON. */}}
{{- define "rollcall.selection" -}}
{{- $parts := .Files.Get "generated/parts.yaml" | fromYaml -}}
{{- $running := .Values.only | default (keys $parts) | uniq | sortAlpha -}}
{{- $named := kindIs "slice" .Values.write | ternary .Values.write (list) -}}
{{- range $named -}}
  {{- if not (has . $running) -}}
    {{- fail (printf "Part %s is told to write but not to run. Add it to only." .) -}}
  {{- end -}}
{{- end -}}
{{- $writing := list -}}
{{- $held := list -}}
{{- range $running -}}
  {{- $part := get $parts . -}}
  {{- if or (has . $named) (and (eq (toString $.Values.write) "true") $part.rules.write (not $part.irreversible)) -}}
    {{- $writing = append $writing . -}}
    {{- if and $.Values.takeover $part.takeover -}}
      {{- $held = append $held . -}}
    {{- else if and $.Values.takeover $part.refusesTakeover (has . $named) -}}
      {{- fail (printf "%s cannot be taken over: %s. Leave it out of write." . $part.refusesTakeover) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- dict "running" $running "writing" $writing "held" $held | toJson -}}
{{- end -}}

{{/* Not empty if the pod runs without a volume. Values that are reused from an earlier chart lack the key. */}}
{{- define "rollcall.ephemeral" -}}
{{- if eq (toString .Values.persistence.enabled) "false" }}true{{ end -}}
{{- end -}}

{{/* Refuses a new claim that would stay Pending. Under `helm template` no lookup finds anything, not even kube-system. */}}
{{- define "rollcall.checkStorage" -}}
{{- $isNew := not (lookup "v1" "PersistentVolumeClaim" .Release.Namespace (include "rollcall.name" .)) -}}
{{- if and $isNew (not .Values.persistence.storageClass) (lookup "v1" "Namespace" "" "kube-system") -}}
  {{- $classes := list -}}
  {{- $binds := false -}}
  {{- range (lookup "storage.k8s.io/v1" "StorageClass" "" "").items -}}
    {{- $classes = append $classes .metadata.name -}}
    {{- $marks := pick (.metadata.annotations | default dict) "storageclass.kubernetes.io/is-default-class" "storageclass.beta.kubernetes.io/is-default-class" -}}
    {{- $binds = or $binds (has "true" (values $marks)) -}}
  {{- end -}}
  {{- if not $binds -}}
    {{- range (lookup "v1" "PersistentVolume" "" "").items -}}
      {{- $binds = or $binds (and (not .spec.storageClassName) (eq (dig "status" "phase" "" .) "Available")) -}}
    {{- end -}}
  {{- end -}}
  {{- if not $binds -}}
    {{- fail (printf "This cluster has no default StorageClass, so the pod would stay Pending. Set persistence.storageClass (it has %s) or persistence.existingClaim. To run without a volume, and lose the history with each pod, set persistence.enabled=false." (join ", " $classes | default "none")) -}}
  {{- end -}}
{{- end -}}
{{- end -}}
