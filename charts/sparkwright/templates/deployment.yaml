{{- $ctx := include "sparkwright.context" $ | fromJson }}
{{- if $ctx.values.enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson $ctx.fullname }}
  namespace: {{ toJson $ctx.release.namespace }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $ctx.selectorLabels) }}
{{- if or $ctx.annotations $ctx.values.deploymentAnnotations }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $ctx.values.deploymentAnnotations) }}
{{- end }}
spec:
  replicas: {{ toJson $ctx.values.replicas }}
  revisionHistoryLimit: {{ toJson $ctx.values.revisionHistoryLimit }}
  selector:
    matchLabels: {{ toJson $ctx.selectorLabels }}
  template:
    metadata:
      labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $ctx.values.podLabels $ctx.selectorLabels) }}
{{- if $ctx.values.podAnnotations }}
      annotations: {{ toJson $ctx.values.podAnnotations }}
{{- end }}
    spec:
      serviceAccountName: {{ toJson $ctx.serviceAccountName }}
      enableServiceLinks: false
{{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "affinity" "tolerations" "volumes" "initContainers" }}
{{- if index $ctx.values $key }}
      {{ toJson $key }}: {{ toJson (index $ctx.values $key) }}
{{- end }}
{{- end }}
{{- $loose := dict "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway" }}
{{- $usual := list (mergeOverwrite (dict) $loose (dict "topologyKey" "kubernetes.io/hostname")) (mergeOverwrite (dict) $loose (dict "topologyKey" "topology.kubernetes.io/zone")) }}
{{- if or $ctx.values.topologySpreadConstraints (gt (float64 $ctx.values.replicas) (float64 1)) }}
      topologySpreadConstraints:
{{- range $constraint := or $ctx.values.topologySpreadConstraints $usual }}
{{- if hasKey $constraint "labelSelector" }}
        - {{ toJson $constraint }}
{{- else }}
        - {{ toJson (mergeOverwrite (dict) $constraint (dict "labelSelector" (dict "matchLabels" $ctx.selectorLabels))) }}
{{- end }}
{{- end }}
{{- end }}
{{- if hasKey $ctx.values "hostUsers" }}
      hostUsers: {{ toJson $ctx.values.hostUsers }}
{{- end }}
{{- if $ctx.values.podSecurityContext }}
      securityContext: {{ toJson $ctx.values.podSecurityContext }}
{{- end }}
      containers:
        - name: reconciler
          image: {{ toJson $ctx.imageName }}
          imagePullPolicy: {{ toJson $ctx.values.image.pullPolicy }}
          args:
{{- if $ctx.jobNamespaces }}
            - {{ toJson (print "--namespaces=" (join "," $ctx.jobNamespaces)) }}
{{- end }}
{{- if $ctx.values.sparkJobNamespaceSelector }}
            - {{ toJson (print "--namespace-selector=" $ctx.values.sparkJobNamespaceSelector) }}
{{- end }}
            - {{ toJson (print "--controllers=" (join "," $ctx.controllers)) }}
            - {{ toJson (print "--health-port=" (toJson $ctx.values.health.port)) }}
            - {{ toJson (print "--metrics-port=" (toJson (ternary $ctx.values.metrics.port 0 (not (empty $ctx.values.metrics.enabled))))) }}
{{- if $ctx.values.metrics.labels }}
            - {{ toJson (print "--metrics-labels=" (join "," $ctx.values.metrics.labels)) }}
{{- end }}
            - {{ toJson (print "--metrics-max-series=" (toJson $ctx.values.metrics.maxSeries)) }}
            - {{ toJson (print "--metrics-failure-seconds=" (toJson $ctx.values.metrics.failureSeconds)) }}
{{- if $ctx.values.leaderElection.enabled }}
            - {{ toJson (print "--lease-name=" $ctx.fullname) }}
            - {{ toJson (print "--lease-duration=" (toJson $ctx.values.leaderElection.leaseDurationSeconds)) }}
{{- else }}
            - --no-leader-election
{{- end }}
            - {{ toJson (print "--workers=" (toJson $ctx.values.workers)) }}
            - {{ toJson (print "--qps=" (toJson $ctx.values.kubeApi.qps)) }}
            - {{ toJson (print "--burst=" (toJson $ctx.values.kubeApi.burst)) }}
            - {{ toJson (print "--log-level=" $ctx.values.logging.level) }}
            - {{ toJson (print "--log-format=" $ctx.values.logging.format) }}
            - {{ toJson (print "--settings=" (replace "$" "\\u0024" (toJson (pick $ctx.values "jobDefaults" "ui" "logUrlFormat" "historyUrlFormat" "batchSchedulers" "driverPodDisruptionBudget" "configChanges" "kueue" "ignoreEditsBy" "maxRunningApplicationsPerNamespace" "defaultTimeZone" "maxTrackedExecutors")))) }}
{{- range $namespace := sortAlpha (keys $ctx.values.namespaceSettings) }}
{{- $own := omit (index $ctx.values.namespaceSettings $namespace) "serviceAccountAnnotations" }}
{{- if $own }}
            - {{ toJson (print "--namespace-settings=" (replace "$" "\\u0024" (toJson (dict $namespace $own)))) }}
{{- end }}
{{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}
{{- range $variable := $ctx.values.env }}
            - {{ toJson $variable }}
{{- end }}
          ports:
            - {name: health, containerPort: {{ toJson $ctx.values.health.port }}, protocol: TCP}
{{- if $ctx.values.metrics.enabled }}
            - {name: metrics, containerPort: {{ toJson $ctx.values.metrics.port }}, protocol: TCP}
{{- end }}
          startupProbe: {{ toJson (mergeOverwrite (dict) $ctx.values.probes.startup (dict "httpGet" (dict "path" "/healthz" "port" "health"))) }}
          livenessProbe: {{ toJson (mergeOverwrite (dict) $ctx.values.probes.liveness (dict "httpGet" (dict "path" "/healthz" "port" "health"))) }}
          readinessProbe: {{ toJson (mergeOverwrite (dict) $ctx.values.probes.readiness (dict "httpGet" (dict "path" "/readyz" "port" "health"))) }}
          terminationMessagePolicy: FallbackToLogsOnError
{{- range $key := list "envFrom" "volumeMounts" "resources" "securityContext" }}
{{- if index $ctx.values $key }}
          {{ toJson $key }}: {{ toJson (index $ctx.values $key) }}
{{- end }}
{{- end }}
{{- range $container := $ctx.values.extraContainers }}
        - {{ toJson $container }}
{{- end }}
{{- end }}
