{{- $ctx := include "sparkwright.context" $ | fromJson }}
{{- if $ctx.values.enabled }}
{{- if $ctx.values.userRoles.create }}
{{- $kind := "Role" }}
{{- if $ctx.clusterWide }}
{{- $kind = "ClusterRole" }}
{{- end }}
{{- $toEdit := dict "rbac.authorization.k8s.io/aggregate-to-edit" "true" "rbac.authorization.k8s.io/aggregate-to-admin" "true" }}
{{- $aggregation := dict "editor" $toEdit "viewer" (mergeOverwrite (dict) $toEdit (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) }}
{{- range $namespace := ternary (list "") $ctx.jobNamespaces (not (empty $ctx.clusterWide)) }}
{{- range $role := list "viewer" "editor" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ toJson $kind }}
metadata:
  name: {{ toJson (print $ctx.globalName "." $role) }}
{{- if $ctx.clusterWide }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels (index $aggregation $role)) }}
{{- else }}
  namespace: {{ toJson $namespace }}
  labels: {{ toJson $ctx.labels }}
{{- end }}
{{- if $ctx.annotations }}
  annotations: {{ toJson $ctx.annotations }}
{{- end }}
rules:
{{- include "sparkwright.user-rules.viewer" $ctx }}
{{- if eq $role "editor" }}
{{- include "sparkwright.user-rules.editor" $ctx }}
{{- end }}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ toJson $kind }}
metadata:
  name: {{ toJson (print $ctx.globalName ".doctor") }}
{{- if not $ctx.clusterWide }}
  namespace: {{ toJson $ctx.release.namespace }}
{{- end }}
  labels: {{ toJson $ctx.labels }}
{{- if $ctx.annotations }}
  annotations: {{ toJson $ctx.annotations }}
{{- end }}
rules:
{{- include "sparkwright.user-rules.doctor" $ctx }}
{{- end }}
{{- end }}
