{{- define "sparkwright.partials.alerts" }}
{{- $ctx := . }}
{{- $target := print $ctx.release.namespace "/" $ctx.fullname }}
{{- $job := print "job=\"" $target "\"" }}
{{- $critical := mergeOverwrite (dict) (dict "severity" "critical" "job" $target) $ctx.values.prometheusRule.alertLabels }}
{{- $warning := mergeOverwrite (dict) (dict "severity" "warning" "job" $target) $ctx.values.prometheusRule.alertLabels }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ toJson $ctx.fullname }}
  namespace: {{ toJson $ctx.release.namespace }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $ctx.values.prometheusRule.labels) }}
{{- if $ctx.annotations }}
  annotations: {{ toJson $ctx.annotations }}
{{- end }}
spec:
  groups:
    - name: sparkwright
      rules:
        - alert: SparkwrightNoLeader
          expr: {{ toJson (replace "JOB" $job "absent(sparkwright_leader{JOB} == 1)") }}
          for: 5m
          labels: {{ toJson $critical }}
          annotations:
            summary: No replica is acting, so no job starts and no status moves.
            description: Look at the operator's pods, their log, and its Lease.
        - alert: SparkwrightNamespaceNotWatched
          expr: {{ toJson (replace "JOB" $job "max by (job_namespace) (sparkwright_namespace_watched{JOB}) == 0") }}
          for: 10m
          labels: {{ toJson $warning }}
          annotations:
            summary: {{ toJson "Jobs in namespace {{ $labels.job_namespace }} are not being run." }}
            description: It is missing, terminating or forbidden. The operator's log says which.
        - alert: SparkwrightWatchStale
          expr: {{ toJson (replace "JOB" $job "max by (resource) (sparkwright_watch_staleness_seconds{JOB}) > 300") }}
          for: 5m
          labels: {{ toJson $warning }}
          annotations:
            summary: {{ toJson "The watch on {{ $labels.resource }} has heard nothing from the API server for five minutes." }}
            description: Check the API server and the network between it and the operator.
        - alert: SparkwrightQueueBacklog
          expr: {{ toJson (replace "JOB" $job "max by (controller) (sparkwright_queue_depth{JOB} and on (instance) sparkwright_leader{JOB} == 1) > 100") }}
          for: 15m
          labels: {{ toJson $warning }}
          annotations:
            summary: {{ toJson "The {{ $labels.controller }} controller is not keeping up." }}
            description: Raise kubeApi.qps or the operator's CPU, or split the namespaces over two releases.
        - alert: SparkwrightApiErrors
          expr: {{ toJson (replace "JOB" $job (print "sum(rate(sparkwright_api_requests_total{JOB, code=~'0|401|429|5..'}[5m]))" " / sum(rate(sparkwright_api_requests_total{JOB}[5m])) > 0.1")) }}
          for: 10m
          labels: {{ toJson $warning }}
          annotations:
            summary: Over a tenth of the operator's requests to the API server fail.
            description: The `code` label of sparkwright_api_requests_total says how; 0 is no answer.
        - alert: SparkwrightSubmissionsRefused
          expr: {{ toJson (replace "JOB" $job "sum(increase(spark_application_failed_submission_count{JOB}[15m])) > 5") }}
          labels: {{ toJson $warning }}
          annotations:
            summary: More than five submissions were refused in 15 minutes.
            description: Each job's status has the reason. A common one is a missing ServiceAccount.
        - alert: SparkwrightScheduleTicksMissed
          expr: {{ toJson (replace "JOB" $job "sum(increase(sparkwright_schedule_missed_ticks_total{JOB}[1h])) > 0") }}
          labels: {{ toJson $warning }}
          annotations:
            summary: A schedule's tick started no run in the last hour.
            description: The events of the ScheduledSparkApplications say which, and why.
{{- $teams := mergeOverwrite (dict) $warning (dict "namespace" "{{ $labels.job_namespace }}") }}
{{- $theJob := "{{ $labels.job_namespace }}/{{ $labels.job_name }}" }}
{{- $theSchedule := "{{ $labels.job_namespace }}/{{ $labels.schedule_name }}" }}
{{- range $rule := list (dict "alert" "SparkwrightJobFailed" "of" "application" "series" "sparkwright_application_failed{JOB}" "name" "job_name" "by" (list "schedule_name" "cause") "summary" (print "Job " $theJob " has failed{{ with $labels.cause }}: {{ . }}{{ end }}.")) (dict "alert" "SparkwrightJobLate" "of" "application" "series" "sparkwright_application_late{JOB}" "name" "job_name" "by" (list "schedule_name") "summary" (print "Job " $theJob " has not ended within its expectedWithinSeconds.")) (dict "alert" "SparkwrightJobCrashLooping" "of" "application" "series" "sparkwright_application_crash_looping{JOB}" "name" "job_name" "by" (list "schedule_name") "summary" (print "Job " $theJob " keeps failing soon after it starts.")) (dict "alert" "SparkwrightScheduleFailed" "of" "schedule" "series" "sparkwright_schedule_last_result{JOB, result='FAILED', suspended='false'}" "name" "schedule_name" "by" (list) "summary" (print "The last run of " $theSchedule " has failed.")) (dict "alert" "SparkwrightScheduleLate" "of" "schedule" "series" "sparkwright_schedule_late{JOB}" "name" "schedule_name" "by" (list) "summary" (print "A tick of " $theSchedule " has no ended run within its expectedWithinSeconds.")) }}
{{- $by := print "max by (" (join ", " (concat (concat (list "job_namespace" $rule.name) $rule.by) $ctx.metricLabels)) ")" }}
{{- $firing := print "ALERTS{alertname='" $rule.alert "', alertstate='firing', job=" (toJson $warning.job) "}" }}
        - alert: {{ toJson $rule.alert }}
          expr: {{ toJson (replace "{JOB" (print "{" $job) (print $by " (" $rule.series ") or on (job_namespace, " $rule.name ") (" $by " (" $firing ") unless on () sparkwright_controller_ready{JOB, controller='" $rule.of "'} == 1)")) }}
          labels:
{{- range $key := sortAlpha (keys $teams) }}
{{- if and (has $key $ctx.metricLabels) (ne $key "namespace") }}
            {{ toJson $key }}: {{ toJson (print "{{ with $labels." $key " }}{{ . }}{{ else }}" (index $teams $key) "{{ end }}") }}
{{- else }}
            {{ toJson $key }}: {{ toJson (index $teams $key) }}
{{- end }}
{{- end }}
          annotations:
            summary: {{ toJson $rule.summary }}
            description: {{ toJson (print "Run: sparkwright why -n {{ $labels.job_namespace }}{{ if ne $labels." $rule.name " \"_overflow\" }} {{ $labels." $rule.name " }}{{ end }}") }}
{{- end }}
{{- end }}

{{- define "sparkwright.partials.rbac-metadata" }}
{{- $ctx := . }}
  labels: {{ toJson $ctx.labels }}
{{- if or $ctx.annotations $ctx.values.rbac.annotations }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $ctx.values.rbac.annotations) }}
{{- end }}
{{- end }}

{{- define "sparkwright.partials.rules" }}
{{- $ctx := . }}
{{- if has "application" $ctx.controllers }}
{{- include "sparkwright.rules.application" $ctx }}
{{- end }}
{{- if has "schedule" $ctx.controllers }}
{{- include "sparkwright.rules.schedule" $ctx }}
{{- end }}
{{- if has "cluster" $ctx.controllers }}
{{- include "sparkwright.rules.cluster" $ctx }}
{{- end }}
{{- if has "connect" $ctx.controllers }}
{{- include "sparkwright.rules.connect" $ctx }}
{{- end }}
{{- if has "history" $ctx.controllers }}
{{- include "sparkwright.rules.history" $ctx }}
{{- end }}
{{- end }}

{{- define "sparkwright.rules.application" }}
{{- $ctx := . }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications], verbs: [get, list, watch, delete]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications/status], verbs: [update]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, delete]}
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, create, delete]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, create, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create, list]}
{{- if $ctx.values.driverPodDisruptionBudget.enabled }}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, create, delete]}
{{- end }}
{{- if $ctx.values.batchSchedulers.volcano }}
  - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [get, create, delete]}
{{- end }}
{{- if $ctx.values.batchSchedulers.kubeSchedulerNames }}
  - {apiGroups: [scheduling.x-k8s.io], resources: [podgroups], verbs: [get, create, delete]}
{{- end }}
{{- if $ctx.values.kueue.enabled }}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list, delete]}
{{- end }}
{{- if $ctx.values.configChanges.configMaps }}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
{{- end }}
{{- if $ctx.values.configChanges.secrets }}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
{{- end }}
{{- end }}

{{- define "sparkwright.rules.cluster" }}
{{- $ctx := . }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkclusters], verbs: [get, list, watch]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkclusters/status], verbs: [update]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkclusters/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [statefulsets, deployments], verbs: [get, list, watch, create, update, delete]}
  - apiGroups: [""]
    resources: [services, configmaps, persistentvolumeclaims]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list, watch, create, update, delete]
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, create, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}

{{- define "sparkwright.rules.connect" }}
{{- $ctx := . }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkconnects], verbs: [get, list, watch]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkconnects/status], verbs: [update]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkconnects/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [services, configmaps, pods], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}

{{- define "sparkwright.rules.history" }}
{{- $ctx := . }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkhistoryservers], verbs: [get, list, watch]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkhistoryservers/status], verbs: [update]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkhistoryservers/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [""], resources: [services, configmaps], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, create]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}

{{- define "sparkwright.rules.schedule" }}
{{- $ctx := . }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [scheduledsparkapplications], verbs: [get, list, watch]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [scheduledsparkapplications/status], verbs: [update]}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}

{{- define "sparkwright.user-rules.doctor" }}
{{- $ctx := . }}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
{{- if $ctx.clusterWide }}
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications, scheduledsparkapplications, sparkclusters, sparkconnects]
    verbs: [list]
{{- if has "history" $ctx.controllers }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkhistoryservers], verbs: [list]}
{{- end }}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [""], resources: [nodes, serviceaccounts], verbs: [list]}
  - {apiGroups: [""], resources: [services], verbs: [get]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
{{- end }}
{{- end }}

{{- define "sparkwright.user-rules.editor" }}
{{- $ctx := . }}
{{- if has "application" $ctx.controllers }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications], verbs: [create, update, patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create, patch]}
{{- end }}
{{- if has "schedule" $ctx.controllers }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [scheduledsparkapplications], verbs: [patch]}
{{- end }}
{{- if has "cluster" $ctx.controllers }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkclusters], verbs: [patch]}
{{- end }}
{{- if has "connect" $ctx.controllers }}
  - {apiGroups: [sparkoperator.k8s.io], resources: [sparkconnects], verbs: [patch]}
{{- end }}
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
{{- if $ctx.values.kueue.enabled }}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [patch, delete]}
{{- end }}
{{- end }}

{{- define "sparkwright.user-rules.viewer" }}
{{- $ctx := . }}
{{- range $controller := uniq (concat $ctx.controllers (ternary (list "application") (list) (not (empty (has "schedule" $ctx.controllers))))) }}
  - {apiGroups: [sparkoperator.k8s.io], resources: {{ toJson (list (index $ctx.plurals $controller)) }}, verbs: [get, list, watch]}
{{- end }}
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events, resourcequotas], verbs: [list]}
{{- if $ctx.values.kueue.enabled }}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list]}
{{- end }}
{{- end }}
