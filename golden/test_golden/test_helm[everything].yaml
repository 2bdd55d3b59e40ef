sparkJobNamespaces:
- "no"
- "123"
sparkJobNamespaceSelector: team in (a, b),!legacy
controllers:
- application
- schedule
- cluster
- connect
- history
replicas: 3
image:
  repository: registry.example.com:5000/data/sparkwright
  tag: "1.10"
  digest: sha256:0123abcd
  pullPolicy: Always
imagePullSecrets:
- name: pull
probes:
  liveness:
    initialDelaySeconds: 30
    periodSeconds: 10
    timeoutSeconds: 1
    failureThreshold: 3
  readiness:
    initialDelaySeconds: 0
    periodSeconds: 10
    timeoutSeconds: 1
    failureThreshold: 3
  startup:
    initialDelaySeconds: 0
    periodSeconds: 10
    timeoutSeconds: 1
    failureThreshold: 30
crds:
  install: false
  keep: true
spark:
  serviceAccount:
    create: true
    name: driver
    annotations:
      example.com/role: spark
    automountServiceAccountToken: false
  rbac:
    create: true
    namespaces:
    - "y"
    - "123"
    annotations:
      example.com/reviewed: "2024-01-02"
serviceAccount:
  create: true
  name: ""
  annotations:
    example.com/role: operator
rbac:
  create: true
  annotations:
    example.com/note: "on"
userRoles:
  create: true
console:
  enabled: false
  replicas: 1
  allowedHosts: []
  service:
    type: ClusterIP
    port: 80
    targetPort: 8080
    annotations: {}
  ingress:
    enabled: false
    host: ""
    className: ""
    annotations: {}
    tls: []
  resources:
    requests:
      cpu: 50m
      memory: 192Mi
    limits:
      cpu: "1"
      memory: 1Gi
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  extraContainers: []
  volumes: []
workers: 8
kubeApi:
  qps: 12.5
  burst: 25
logging:
  level: debug
  format: text
leaderElection:
  enabled: true
  leaseDurationSeconds: 30
health:
  port: 9001
metrics:
  enabled: true
  port: 9000
  labels:
  - example.com/cost-center
  - "no"
  - namespace
  maxSeries: 2000000
  failureSeconds: 60
podMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  alertLabels: {}
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
nameOverride: operator
fullnameOverride: ""
commonLabels:
  commit: "123456e7"
  empty: ""
commonAnnotations:
  example.com/owner: <no value> & {{ .Values }}
deploymentAnnotations:
  example.com/lines: |
    one
    ---
    two
revisionHistoryLimit: 10
podLabels:
  tier: "08"
podAnnotations:
  example.com/price: $$5 ${CURRENCY}
resources:
  requests:
    cpu: 100m
    memory: 160Mi
  limits:
    memory: 1Gi
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop:
    - ALL
nodeSelector:
  pool: "1e3"
tolerations:
- key: dedicated
  operator: Exists
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions:
        - key: arch
          operator: In
          values:
          - amd64
topologySpreadConstraints:
- topologyKey: rack
  maxSkew: 2
  whenUnsatisfiable: DoNotSchedule
priorityClassName: ""
podDisruptionBudget:
  enabled: true
  maxUnavailable: 2
env:
- name: TZ
  value: Europe/Oslo
envFrom:
- configMapRef:
    name: proxy
volumes:
- name: scratch
  emptyDir: {}
volumeMounts:
- name: scratch
  mountPath: /tmp
initContainers:
- name: first
  image: registry.example.com/first
extraContainers:
- name: beside
  image: registry.example.com/beside
jobDefaults:
  image: ""
  imagePullPolicy: ""
  imagePullSecrets: []
  serviceAccount: ""
  sparkConf:
    spark.hadoop.token: ${env:TOKEN} $(HOME)
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  timeToLiveSeconds: 0
  restartPolicy:
    rules:
    - causes:
      - Evicted
      action: RetryFree
      limit: 3
    - exitCodes:
      - 42
      action: Fail
  historyServer: history
  alsoFor: []
ui:
  service:
    enabled: true
  ingress:
    urlFormat: ""
    className: ""
    annotations: {}
    tls: []
logUrlFormat: https://logs.example.com/?q={pod="{{ $driverPod }}"}&to={{$endTimeMs}}
historyUrlFormat: https://history.example.com/history/{{$appId}}/
batchSchedulers:
  volcano: true
  yunikorn: false
  kubeSchedulerNames:
  - coscheduler
  default: volcano
driverPodDisruptionBudget:
  enabled: true
configChanges:
  configMaps: true
  secrets: true
kueue:
  enabled: true
ignoreEditsBy: []
maxRunningApplicationsPerNamespace: 0
namespaceSettings:
  "123":
    maxRunningApplications: 1000000
    jobDefaults:
      image: ""
      sparkConf:
        spark.hadoop.token: ${env:OWN} $(HOME) <é>
      historyServer: ""
      alsoFor:
      - SparkCluster
    logUrlFormat: http://{{$appNamespace}}.example.com/{{$appId}}
    historyUrlFormat: ""
  "no": {}
  patient:
    jobDefaults:
      restartPolicy:
        rules: []
  "y":
    serviceAccountAnnotations:
      example.com/role: ""
      example.com/team: '{{ y }}'
defaultTimeZone: UTC
maxTrackedExecutors: 1000
enabled: true
global: {}
