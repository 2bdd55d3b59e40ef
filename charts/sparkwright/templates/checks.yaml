{{- $ctx := include "sparkwright.context" $ | fromJson }}
{{- if and (has "" $ctx.listed) $ctx.jobNamespaces }}
{{ fail "sparkJobNamespaces: \"\" means all namespaces and cannot be listed beside names" }}
{{- end }}
{{- if and $ctx.values.metrics.enabled (eq $ctx.values.metrics.port $ctx.values.health.port) }}
{{ fail "metrics.port and health.port are the same; give each its own" }}
{{- end }}
{{- range $name := $ctx.metricLabels }}
{{- if has $name $ctx.reservedMetricLabels }}
{{ fail (print "metrics.labels: one would be the label " $name ", which the metrics or alerts have already; remove it") }}
{{- end }}
{{- end }}
{{- if ne (join "," (uniq $ctx.metricLabels)) (join "," $ctx.metricLabels) }}
{{ fail (print "metrics.labels: two would be the same label, of " (join ", " $ctx.metricLabels) "; remove one") }}
{{- end }}
{{- if and $ctx.values.podMonitor.enabled (not $ctx.values.metrics.enabled) }}
{{ fail "podMonitor.enabled: needs metrics; set metrics.enabled to true" }}
{{- end }}
{{- if and $ctx.values.prometheusRule.enabled (not $ctx.values.podMonitor.enabled) }}
{{ fail "prometheusRule.enabled: needs the PodMonitor; set podMonitor.enabled to true" }}
{{- end }}
{{- if and $ctx.values.ui.ingress.urlFormat (not $ctx.values.ui.service.enabled) }}
{{ fail "ui.ingress.urlFormat: needs the UI Service; set ui.service.enabled to true" }}
{{- end }}
{{- $schedulers := $ctx.values.batchSchedulers }}
{{- $allowed := list "" (ternary "volcano" "" (not (empty $schedulers.volcano))) (ternary "yunikorn" "" (not (empty $schedulers.yunikorn))) }}
{{- if not (has $schedulers.default (concat $allowed $schedulers.kubeSchedulerNames)) }}
{{ fail "batchSchedulers.default: is not an allowed scheduler; allow it in batchSchedulers" }}
{{- end }}
{{- $unserved := "jobDefaults.historyServer: would keep every job waiting; add history to controllers" }}
{{- if and $ctx.values.jobDefaults.historyServer (not (has "history" $ctx.controllers)) }}
{{ fail $unserved }}
{{- end }}
{{- $shorten := "; move long Spark properties to a ConfigMap that jobs name as sparkConfigMap" }}
{{- $tooLong := print ": makes an argument of more than " (toJson $ctx.largestArgument) " bytes" $shorten }}
{{- if gt (float64 (len (replace "$" "\\u0024" (toJson (pick $ctx.values "jobDefaults" "ui" "logUrlFormat" "historyUrlFormat" "batchSchedulers" "driverPodDisruptionBudget" "configChanges" "kueue" "ignoreEditsBy" "maxRunningApplicationsPerNamespace" "defaultTimeZone" "maxTrackedExecutors"))))) (float64 $ctx.largestArgument) }}
{{ fail (print "jobDefaults, with the other settings" $tooLong) }}
{{- end }}
{{- range $namespace := sortAlpha (keys $ctx.values.namespaceSettings) }}
{{- $at := print "namespaceSettings." $namespace }}
{{- $own := index $ctx.values.namespaceSettings $namespace }}
{{- if and (not $ctx.clusterWide) (not (has $namespace $ctx.jobNamespaces)) }}
{{ fail (print $at ": this release does not serve that namespace; add it to sparkJobNamespaces, or remove its settings") }}
{{- end }}
{{- if and (default (dict) (get (default (dict) (get $own "jobDefaults")) "historyServer")) (not (has "history" $ctx.controllers)) }}
{{ fail (print $at "." $unserved) }}
{{- end }}
{{- if default (dict) (get $own "serviceAccountAnnotations") }}
{{- $unused := print $at ".serviceAccountAnnotations: no ServiceAccount is rendered there; " }}
{{- if and (and (not (has "application" $ctx.controllers)) (not (has "schedule" $ctx.controllers))) (not (has "connect" $ctx.controllers)) }}
{{ fail (print $unused "none of the controllers runs a driver, so remove these") }}
{{- end }}
{{- if not $ctx.values.spark.serviceAccount.create }}
{{ fail (print $unused "set spark.serviceAccount.create to true, or annotate your own account") }}
{{- end }}
{{- if not (has $namespace (concat $ctx.jobNamespaces $ctx.values.spark.rbac.namespaces)) }}
{{ fail (print $unused "add " $namespace " to spark.rbac.namespaces") }}
{{- end }}
{{- end }}
{{- if gt (float64 (len (replace "$" "\\u0024" (toJson $own)))) (float64 $ctx.largestArgument) }}
{{ fail (print $at $tooLong) }}
{{- end }}
{{- end }}
{{- if gt (float64 (len (replace "$" "\\u0024" (toJson $ctx.values.namespaceSettings)))) (float64 $ctx.largestNamespaceSettings) }}
{{ fail (print "namespaceSettings: is more than " (toJson $ctx.largestNamespaceSettings) " bytes; move what the namespaces share to jobDefaults, or divide them between two releases") }}
{{- end }}
{{- if $ctx.values.console.enabled }}
{{- if and $ctx.values.console.ingress.enabled (not $ctx.values.console.ingress.host) }}
{{ fail "console.ingress.enabled: needs a host; set console.ingress.host" }}
{{- end }}
{{- range $namespace := concat (list "") (sortAlpha (keys $ctx.values.namespaceSettings)) }}
{{- $shared := dict "ui.ingress.urlFormat" $ctx.values.ui.ingress.urlFormat "historyUrlFormat" $ctx.values.historyUrlFormat }}
{{- $formats := $shared }}
{{- if $namespace }}
{{- $formats = dict (print "namespaceSettings." $namespace ".historyUrlFormat") (default (dict) (get (index $ctx.values.namespaceSettings $namespace) "historyUrlFormat")) }}
{{- end }}
{{- range $key := sortAlpha (keys $formats) }}
{{- if index $formats $key }}
{{- $pattern := mustRegexReplaceAllLiteral "[{}$]" (mustRegexReplaceAllLiteral "\\{\\{\\$[a-z]+\\}\\}" (replace "{{$appnamespace}}" "[^.]+" (replace "." "[.]" (mustRegexReplaceAllLiteral "[^-a-z0-9.{}$]" (mustRegexReplaceAllLiteral "(?s)[/:?#].*" (mustRegexReplaceAllLiteral "^([^/]*://)?([^/?#]*@)?|\\s" (lower (index $formats $key)) "") "") "_"))) ".+") "_" }}
{{- range $host := concat $ctx.consoleIngressHosts $ctx.values.console.allowedHosts }}
{{- if mustRegexMatch (print "^(?:" (or $pattern ".+") ")$") $host }}
{{ fail (print "console: " $key " can put a Spark UI on " $host ", where a job's scripts would act as whoever views " "them; give the console a host that the format cannot give") }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
