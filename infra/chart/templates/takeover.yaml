{{- /*
What `rollcall takeover` prints for the written parts, with its roles bound to the pod's account. The CRD can be a
template, which an upgrade installs too, because the release has no object of it: the pod creates the Holds.
*/}}
{{- if .Values.takeover }}
{{- $parts := .Files.Get "generated/parts.yaml" | fromYaml }}
{{- $selection := include "rollcall.selection" . | fromJson }}
{{- $policy := .Files.Get "generated/policy-api.yaml" | fromYaml }}
{{- $version := .Values.takeoverApiVersion }}
{{- range $policy.versions }}
  {{- if $.Capabilities.APIVersions.Has (printf "%s/%s/MutatingAdmissionPolicy" $policy.group .) }}
    {{- $version = $version | default . }}
  {{- end }}
{{- end }}
{{- if not $version }}
  {{- fail (printf "This server has no MutatingAdmissionPolicy, which takeover rests on. %s With helm template, set takeoverApiVersion." $policy.needs) }}
{{- end }}
{{- $objects := $policy.shared }}
{{- range $selection.held }}
  {{- $objects = concat $objects (get $parts .).takeover }}
{{- end }}
{{- range $objects }}
  {{- $_ := merge .metadata.labels (include "rollcall.labels" $ | fromYaml) }}
  {{- if hasPrefix $policy.group .apiVersion }}
    {{- $_ = set . "apiVersion" (printf "%s/%s" $policy.group $version) }}
  {{- else if .roleRef }}
    {{- $_ = set . "subjects" (include "rollcall.subjects" $ | fromYamlArray) }}
  {{- end }}
  {{- if eq .kind "MutatingAdmissionPolicyBinding" }}
    {{- $_ = set .metadata.annotations $policy.secondsAnnotation (int $.Values.takeoverLeaseSeconds | toString) }}
  {{- end }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
