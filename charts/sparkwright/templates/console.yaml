{{- $ctx := include "sparkwright.context" $ | fromJson }}
{{- if $ctx.values.enabled }}
{{- if $ctx.values.console.enabled }}
{{- $console := $ctx.values.console }}
{{- range $taken := list $ctx.serviceAccountName $ctx.values.spark.serviceAccount.name }}
{{- if eq $taken $ctx.consoleName }}
{{ fail (print "console.enabled: the console's ServiceAccount must have no rights, but serviceAccount.name or " "spark.serviceAccount.name is " $ctx.consoleName " too; give that another name") }}
{{- end }}
{{- end }}
{{- $selector := mergeOverwrite (dict) $ctx.selectorLabels (dict "app.kubernetes.io/component" "console") }}
{{- $inNamespace := print $ctx.consoleName "." $ctx.release.namespace }}
{{- $serviceHosts := list $ctx.consoleName $inNamespace (print $inNamespace ".svc") (print $inNamespace ".svc.cluster.local") }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ toJson $ctx.consoleName }}
  namespace: {{ toJson $ctx.release.namespace }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $selector) }}
{{- if $ctx.annotations }}
  annotations: {{ toJson $ctx.annotations }}
{{- end }}
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson $ctx.consoleName }}
  namespace: {{ toJson $ctx.release.namespace }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $selector) }}
{{- if $ctx.annotations }}
  annotations: {{ toJson $ctx.annotations }}
{{- end }}
spec:
  replicas: {{ toJson $console.replicas }}
  revisionHistoryLimit: {{ toJson $ctx.values.revisionHistoryLimit }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $console.podLabels $selector) }}
{{- if $console.podAnnotations }}
      annotations: {{ toJson $console.podAnnotations }}
{{- end }}
    spec:
      serviceAccountName: {{ toJson $ctx.consoleName }}
      automountServiceAccountToken: false
      enableServiceLinks: false
{{- if $ctx.values.imagePullSecrets }}
      imagePullSecrets: {{ toJson $ctx.values.imagePullSecrets }}
{{- end }}
{{- range $key := list "priorityClassName" "nodeSelector" "affinity" "tolerations" }}
{{- if index $console $key }}
      {{ toJson $key }}: {{ toJson (index $console $key) }}
{{- end }}
{{- end }}
{{- if $console.topologySpreadConstraints }}
      topologySpreadConstraints:
{{- range $constraint := $console.topologySpreadConstraints }}
{{- if hasKey $constraint "labelSelector" }}
        - {{ toJson $constraint }}
{{- else }}
        - {{ toJson (mergeOverwrite (dict) $constraint (dict "labelSelector" (dict "matchLabels" $selector))) }}
{{- end }}
{{- end }}
{{- end }}
{{- if hasKey $ctx.values "hostUsers" }}
      hostUsers: {{ toJson $ctx.values.hostUsers }}
{{- end }}
{{- if $ctx.values.podSecurityContext }}
      securityContext: {{ toJson $ctx.values.podSecurityContext }}
{{- end }}
      volumes:
        - name: cluster-ca
          configMap: {name: kube-root-ca.crt}
        - name: console-tmp
          emptyDir: {sizeLimit: 1Gi}
{{- range $volume := $console.volumes }}
        - {{ toJson $volume }}
{{- end }}
      containers:
        - name: console
          image: {{ toJson $ctx.imageName }}
          imagePullPolicy: {{ toJson $ctx.values.image.pullPolicy }}
          command: [/opt/venv/bin/python, -m, sparkwright.console]
          args:
            - --bind-address=*
            - --port=8080
            - --certificate-authority=/etc/cluster-ca/ca.crt
            - {{ toJson (print "--operator-namespace=" $ctx.release.namespace) }}
{{- range $namespace := uniq (concat $ctx.jobNamespaces (ternary $ctx.values.spark.rbac.namespaces (list) (not (empty $ctx.clusterWide)))) }}
            - {{ toJson (print "--job-namespace=" $namespace) }}
{{- end }}
{{- range $host := uniq (concat (concat $serviceHosts $ctx.consoleIngressHosts) $console.allowedHosts) }}
            - {{ toJson (print "--allowed-host=" $host) }}
{{- end }}
          ports:
            - {name: console, containerPort: 8080, protocol: TCP}
{{- $health := dict "httpGet" (dict "path" "/healthz" "port" "console") "timeoutSeconds" 5 }}
          startupProbe: {{ toJson (mergeOverwrite (dict) $health (dict "periodSeconds" 2 "failureThreshold" 60)) }}
          livenessProbe: {{ toJson (mergeOverwrite (dict) $health (dict "failureThreshold" 6)) }}
          readinessProbe: {{ toJson $health }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: cluster-ca, mountPath: /etc/cluster-ca, readOnly: true}
            - {name: console-tmp, mountPath: /tmp}
{{- if $console.resources }}
          resources: {{ toJson $console.resources }}
{{- end }}
{{- if $ctx.values.securityContext }}
          securityContext: {{ toJson $ctx.values.securityContext }}
{{- end }}
{{- range $container := $console.extraContainers }}
        - {{ toJson $container }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson $ctx.consoleName }}
  namespace: {{ toJson $ctx.release.namespace }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $selector) }}
{{- if or $ctx.annotations $console.service.annotations }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $console.service.annotations) }}
{{- end }}
spec:
  type: {{ toJson $console.service.type }}
  selector: {{ toJson $selector }}
  ports:
    - {name: http, port: {{ toJson $console.service.port }}, targetPort: {{ toJson $console.service.targetPort }}, protocol: TCP}
{{- if $console.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ toJson $ctx.consoleName }}
  namespace: {{ toJson $ctx.release.namespace }}
  labels: {{ toJson (mergeOverwrite (dict) $ctx.labels $selector) }}
{{- if or $ctx.annotations $console.ingress.annotations }}
  annotations: {{ toJson (mergeOverwrite (dict) $ctx.annotations $console.ingress.annotations) }}
{{- end }}
spec:
{{- if $console.ingress.className }}
  ingressClassName: {{ toJson $console.ingress.className }}
{{- end }}
{{- if $console.ingress.tls }}
  tls: {{ toJson $console.ingress.tls }}
{{- end }}
  rules:
    - host: {{ toJson $console.ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ toJson $ctx.consoleName }}, port: {name: http}}
{{- end }}
{{- end }}
{{- end }}
