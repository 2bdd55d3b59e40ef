# yaml-language-server: $schema=values.schema.json
# Files merge as Helm merges them: mappings key by key, while a list or a scalar replaces. An unknown key is an error.
# `null` empties a free mapping such as `resources`, removes a key within one, and returns any other key to its default.

# Namespaces whose Spark resources are run: a list, or one string ("a" or "a,b"). "", [""] and [] mean all
# namespaces. A list needs no cluster-wide RBAC.
sparkJobNamespaces:
- default

# A label selector that adds namespaces to the list as they come and go. With it, an empty list means the selector
# alone. Needs cluster-wide RBAC.
sparkJobNamespaceSelector: ""

# The controllers to run; `history` is the fifth. CRDs and RBAC are rendered for these alone.
controllers:
- application
- schedule
- cluster
- connect

# Operator pods. One leads; the others are warm standbys.
replicas: 1

# The operator's image.
image:
  # The image's name, with its registry.
  repository: sparkwright
  # Empty means the version of sparkwright that made the chart.
  tag: ""
  # Pins the image. The tag, if set, is then only for the reader.
  digest: ""
  # When to pull it.
  pullPolicy: IfNotPresent

# Secrets to pull it with, as `- name: NAME`.
imagePullSecrets: []

# The probes of the reconciler container.
probes:
  # Asks /healthz, which fails only when a restart would help.
  liveness:
    # Wait before the first probe.
    initialDelaySeconds: 30
    # Time between probes.
    periodSeconds: 10
    # Time that an answer may take.
    timeoutSeconds: 1
    # Failures in a row that count as a failure.
    failureThreshold: 3
    # Kubernetes allows only 1.
    # successThreshold:
    # Time to stop after a failure.
    # terminationGracePeriodSeconds:
  # Asks /readyz, which passes once the watches have started.
  readiness:
    # Wait before the first probe.
    initialDelaySeconds: 0
    # Time between probes.
    periodSeconds: 10
    # Time that an answer may take.
    timeoutSeconds: 1
    # Failures in a row that count as a failure.
    failureThreshold: 3
    # Successes in a row that count as ready again.
    # successThreshold:
  # Asks /healthz, and holds the other probes back until it passes.
  startup:
    # Wait before the first probe.
    initialDelaySeconds: 0
    # Time between probes.
    periodSeconds: 10
    # Time that an answer may take.
    timeoutSeconds: 1
    # Failures in a row that count as a failure.
    failureThreshold: 30
    # Kubernetes allows only 1.
    # successThreshold:
    # Time to stop after a failure.
    # terminationGracePeriodSeconds:

# The CustomResourceDefinitions.
crds:
  # Render the enabled controllers' CRDs. One release per cluster may.
  install: true
  # Protect them from uninstall and pruning. Deleting a CRD deletes its objects.
  keep: true

# What jobs need in their namespaces. It survives uninstall and pruning.
spark:
  # The ServiceAccount that drivers run as.
  serviceAccount:
    # Render it in each named job namespace.
    create: true
    # What jobs give as `driver.serviceAccount`.
    name: spark-operator-spark
    # For example, a cloud identity.
    annotations: {}
    # A driver needs its token to make executors.
    automountServiceAccountToken: true
  # The permissions of that ServiceAccount.
  rbac:
    # Render the Role and RoleBinding that let a driver make its executors.
    create: true
    # More namespaces for the account and Role, for selector and all-namespace installs.
    namespaces: []
    # Annotations of the Role and RoleBinding.
    annotations: {}

# The operator's own ServiceAccount.
serviceAccount:
  # Render it. If not, one of that name must exist.
  create: true
  # Empty means the Deployment's name.
  name: ""
  # Its annotations.
  annotations: {}

# The operator's own RBAC.
rbac:
  # Render the operator's roles and bindings.
  create: true
  # Their annotations.
  annotations: {}

# Roles for the people who run jobs.
userRoles:
  # Render a viewer, an editor and a doctor role, with what the `sparkwright` commands need. A cluster-wide install
  # adds the first two to Kubernetes' view, edit and admin.
  create: false

# The web console, which acts with each user's own token. It shares `image`, `imagePullSecrets`, the security
# contexts, `hostUsers` and `revisionHistoryLimit` with the operator.
console:
  # Render it as a Deployment, Service and ServiceAccount of its own.
  enabled: false
  # Console pods.
  replicas: 1
  # Hosts that it answers to beside its Service's and its Ingress's, such as a Gateway's.
  allowedHosts: []
  # Its Service.
  service:
    # Its type. The console speaks plain HTTP, so end TLS in front of it.
    type: ClusterIP
    # Its port.
    port: 80
    # The pod's port: 8080 for the console, or a login proxy's.
    targetPort: 8080
    # Its annotations.
    annotations: {}
  # Its Ingress.
  ingress:
    # Render an Ingress. Needs `host`.
    enabled: false
    # A host for the console alone: no Spark UI may be served from it.
    host: ""
    # Its ingressClassName.
    className: ""
    # Its annotations.
    annotations: {}
    # Its TLS entries. Without TLS, users' tokens cross the network in clear.
    tls: []
  # Resources of the console. Each job takes about 28 KiB, and 3 more for each further user.
  resources:
    requests:
      cpu: 50m
      memory: 192Mi
    limits:
      cpu: "1"
      memory: 1Gi
  # Labels of its pods.
  podLabels: {}
  # Annotations of its pods.
  podAnnotations: {}
  # Node selector of its pods.
  nodeSelector: {}
  # Tolerations of its pods.
  tolerations: []
  # Affinity of its pods.
  affinity: {}
  # Spread of its pods. One with no `labelSelector` selects them.
  topologySpreadConstraints: []
  # PriorityClass of its pods.
  priorityClassName: ""
  # Containers beside it, such as a login proxy.
  extraContainers: []
  # Volumes for those containers.
  volumes: []

# Objects that each controller reconciles at once. Of several namespaces, one gets at most half.
workers: 32

# The limit on the operator's requests to the API server.
kubeApi:
  # Requests a second, sustained.
  qps: 200
  # Requests that may go at once after a quiet spell. Of several namespaces, one gets at most half.
  burst: 400

# The operator's log.
logging:
  # The least that is logged.
  level: info
  # One JSON object a line, or plain text.
  format: json

# Election through a Lease named as the Deployment.
leaderElection:
  # Let one replica work while the others stand by.
  enabled: true
  # How long a dead leader keeps the Lease.
  leaseDurationSeconds: 15

# The health endpoints.
health:
  # Port of /healthz and /readyz.
  port: 8081

# The metrics endpoint.
metrics:
  # Serve Prometheus metrics.
  enabled: true
  # Port of /metrics.
  port: 8080
  # Labels of jobs and schedules to carry onto their metrics and alerts, such as `team`.
  labels: []
  # Series that jobs' names and labels may give a metric. The rest are folded together.
  maxSeries: 1000
  # How long a failed job has a series of its own, and so its alert.
  failureSeconds: 3600

# Scraping by the Prometheus operator.
podMonitor:
  # Render a PodMonitor. Needs the Prometheus operator's CRDs.
  enabled: false
  # Time between scrapes.
  interval: 30s
  # Labels by which your Prometheus selects it.
  labels: {}

# Alerts.
prometheusRule:
  # Render the alert rules. They read what the PodMonitor scrapes.
  enabled: false
  # Labels by which your Prometheus selects them.
  labels: {}
  # Labels added to every alert, for routing.
  alertLabels: {}

# A Grafana dashboard.
grafanaDashboard:
  # Render the dashboard as a ConfigMap.
  enabled: false
  # Labels by which Grafana's sidecar finds it.
  labels:
    grafana_dashboard: "1"
  # For example, the folder to put it in.
  annotations: {}

# Replaces `sparkwright` in names and labels. Set it at install.
nameOverride: ""

# Replaces the whole name of the Deployment and its kin.
fullnameOverride: ""

# Labels for every object and the operator's pods.
commonLabels: {}

# Annotations for every object.
commonAnnotations: {}

# Annotations of the Deployment.
deploymentAnnotations: {}

# Old ReplicaSets to keep.
revisionHistoryLimit: 10

# Labels of the operator's pods.
podLabels: {}

# Annotations of the operator's pods.
podAnnotations: {}

# Resources of the reconciler. It is one thread, so it cannot use more than one CPU.
resources:
  requests:
    cpu: 100m
    memory: 160Mi
  limits:
    cpu: "1"
    memory: 512Mi

# The pod's security context. It names no user, so that OpenShift can pick one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

# The reconciler's security context. The defaults pass the `restricted` Pod Security level.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop:
    - ALL

# Node selector of the operator's pods.
nodeSelector: {}

# Tolerations of the operator's pods.
tolerations: []

# Affinity of the operator's pods.
affinity: {}

# Replaces the default, which spreads two or more replicas over nodes and zones if it can. One with no
# `labelSelector` selects the operator's pods.
topologySpreadConstraints: []

# PriorityClass of the operator's pods.
priorityClassName: ""

# False runs the pods in a user namespace.
# hostUsers:

# The operator's disruption budget.
podDisruptionBudget:
  # Keep a replica up through a drain. Rendered only for two or more.
  enabled: true
  # Replicas that may be evicted at once.
  maxUnavailable: 1

# More environment variables for the reconciler.
env: []

# Sources of environment variables for the reconciler.
envFrom: []

# Volumes of the operator's pods.
volumes: []

# Volume mounts of the reconciler.
volumeMounts: []

# Init containers of the operator's pods.
initContainers: []

# Containers beside the reconciler.
extraContainers: []

# Defaults for every SparkApplication. They are never written into a job, and a change reruns none.
jobDefaults:
  # Image for a job that names none.
  image: ""
  # Pull policy for a job that names none.
  imagePullPolicy: ""
  # Names of pull Secrets for a job that names none.
  imagePullSecrets: []
  # ServiceAccount for a driver that names none.
  serviceAccount: ""
  # Spark properties. A job's own win, key by key.
  sparkConf: {}
  # Labels for driver and executor pods. A job's own win.
  labels: {}
  # Annotations for driver and executor pods. A job's own win.
  annotations: {}
  # Node selector for both roles. A job's own keys win.
  nodeSelector: {}
  # Tolerations added to driver and executor pods.
  tolerations: []
  # TTL for a finished job that sets none; 0 keeps it. A job that Git manages is spared.
  timeToLiveSeconds: 0
  # What follows a failure, by its cause.
  restartPolicy:
    # Retry rules that follow a job's own. A job whose restartPolicy is Never gets none.
    rules: []
  # SparkHistoryServer for a job or a Connect server that names none. Each namespace needs its own. A change
  # restarts nothing.
  historyServer: ""
  # Kinds that take the image, its pull settings, the node selector and the tolerations too. A change of those then
  # restarts their pods.
  alsoFor: []

# How a running job's Spark UI is reached.
ui:
  # The Spark UI's Service.
  service:
    # Give each running job a Service for its Spark UI.
    enabled: true
  # The Spark UI's Ingress.
  ingress:
    # Give each running job an Ingress at this URL, such as spark.example.com/{{$appNamespace}}/{{$appName}}. Empty
    # makes none. Needs the UI Service.
    urlFormat: ""
    # ingressClassName of the jobs' Ingresses.
    className: ""
    # Ingress annotations for a job that sets none.
    annotations: {}
    # Ingress TLS entries for a job that sets none.
    tls: []

# A link to a driver's log in your own log system, kept with each attempt that ends, such as
# https://logs.example.com/?pod={{$driverPod}}&from={{$startTimeMs}}&to={{$endTimeMs}}. Empty keeps none.
logUrlFormat: ""

# A link to an attempt in a history server that you run yourself, such as
# https://history.example.com/history/{{$appId}}/. For jobs with no `historyServer`. Empty keeps none.
historyUrlFormat: ""

# Gang scheduling.
batchSchedulers:
  # Allow `batchScheduler: volcano`. Adds permissions on its PodGroups.
  volcano: false
  # Allow `batchScheduler: yunikorn`.
  yunikorn: false
  # Schedulers that run the scheduler-plugins coscheduler. Adds permissions on its PodGroups.
  kubeSchedulerNames: []
  # Batch scheduler for a job that names none. It must be allowed above.
  default: ""

# Protection of drivers from voluntary eviction.
driverPodDisruptionBudget:
  # Honour a job's `driverPodDisruptionBudget`. Adds permissions on budgets.
  enabled: false

# What the operator may watch to restart a job on a change.
configChanges:
  # Watch ConfigMaps for jobs that set `restartOnConfigChange`. Adds permission to list them.
  configMaps: false
  # Watch Secrets for jobs that set `restartOnConfigChange`. Adds permission to read Secrets.
  secrets: false

# Jobs in Kueue's queues.
kueue:
  # Send a Kueue job that must run again back to its queue, by deleting its finished Workload. Adds permission to
  # list and delete Workloads.
  enabled: false

# Field managers of controllers that write to jobs' specs. Neither their write nor a sync that undoes it starts a
# run. Kueue is known without this.
ignoreEditsBy: []

# Applications that may run at once in a namespace; the rest wait. 0 sets no limit.
maxRunningApplicationsPerNamespace: 0

# What differs in a namespace, by its name. A change reruns no job.
namespaceSettings: {}

# IANA zone of a schedule whose `timeZone` is empty or `Local`.
defaultTimeZone: UTC

# Entries in a job's `status.executorState`. Live executors come first.
maxTrackedExecutors: 1000

# False renders nothing. A parent chart's `condition` may name it.
enabled: true

# Helm passes it down from a parent chart. It is not read.
global: {}
