{{- $ctx := include "sparkwright.context" $ | fromJson }}
{{- if $ctx.values.enabled }}
{{- if or (or (has "application" $ctx.controllers) (has "schedule" $ctx.controllers)) (has "connect" $ctx.controllers) }}
{{- $account := $ctx.values.spark.serviceAccount }}
{{- range $namespace := uniq (concat $ctx.jobNamespaces $ctx.values.spark.rbac.namespaces) }}
{{- if $account.create }}
{{- if and (and $ctx.values.serviceAccount.create (eq $account.name $ctx.serviceAccountName)) (eq $namespace $ctx.release.namespace) }}
{{ fail "spark.serviceAccount.name: is the name of the operator's own ServiceAccount; give drivers another" }}
{{- end }}
{{- $own := default (dict) (get (default (dict) (get $ctx.values.namespaceSettings $namespace)) "serviceAccountAnnotations") }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ toJson $account.name }}
  namespace: {{ toJson $namespace }}
  labels: {{ toJson $ctx.labels }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $ctx.kept $account.annotations $own) }}
automountServiceAccountToken: {{ toJson $account.automountServiceAccountToken }}
{{- end }}
{{- if $ctx.values.spark.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson $account.name }}
  namespace: {{ toJson $namespace }}
  labels: {{ toJson $ctx.labels }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $ctx.kept $ctx.values.spark.rbac.annotations) }}
rules:
  - apiGroups: [""]
    resources: [pods, configmaps, services, persistentvolumeclaims]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson $account.name }}
  namespace: {{ toJson $namespace }}
  labels: {{ toJson $ctx.labels }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $ctx.kept $ctx.values.spark.rbac.annotations) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson $account.name }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson $account.name }}
    namespace: {{ toJson $namespace }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
