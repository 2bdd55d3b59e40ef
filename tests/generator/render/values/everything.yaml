sparkJobNamespaces: ["no", "123"]
sparkJobNamespaceSelector: "team in (a, b),!legacy"
controllers: [application, schedule, cluster, connect, history]
nameOverride: operator
replicas: 3
image: {repository: "registry.example.com:5000/data/sparkwright", tag: "1.10", digest: "sha256:0123abcd", pullPolicy: Always}
imagePullSecrets: [{name: pull}]
crds: {install: false}
spark:
  serviceAccount: {name: driver, annotations: {example.com/role: spark}, automountServiceAccountToken: false}
  rbac: {namespaces: ["y", "123"], annotations: {example.com/reviewed: "2024-01-02"}}
serviceAccount: {annotations: {example.com/role: operator}}
rbac: {annotations: {example.com/note: "on"}}
workers: 8
kubeApi: {qps: 12.5, burst: 25}
logging: {level: debug, format: text}
leaderElection: {leaseDurationSeconds: 30}
health: {port: 9001}
metrics: {port: 9000, labels: [example.com/cost-center, "no", namespace], maxSeries: 2000000, failureSeconds: 60}
commonLabels: {commit: "123456e7", empty: ""}
commonAnnotations: {example.com/owner: "<no value> & {{ .Values }}"}
deploymentAnnotations: {example.com/lines: "one\n---\ntwo\n"}
podLabels: {tier: "08"}
podAnnotations: {example.com/price: "$$5 ${CURRENCY}"}
resources: {limits: {cpu: null, memory: 1Gi}}
nodeSelector: {pool: "1e3"}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: arch, operator: In, values: [amd64]}]}]
topologySpreadConstraints: [{topologyKey: rack, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}]
podDisruptionBudget: {maxUnavailable: 2}
env: [{name: TZ, value: Europe/Oslo}]
envFrom: [{configMapRef: {name: proxy}}]
volumes: [{name: scratch, emptyDir: {}}]
volumeMounts: [{name: scratch, mountPath: /tmp}]
initContainers: [{name: first, image: registry.example.com/first}]
extraContainers: [{name: beside, image: registry.example.com/beside}]
jobDefaults:
  historyServer: history
  restartPolicy: {rules: [{causes: [Evicted], action: RetryFree, limit: 3}, {exitCodes: [42], action: Fail}]}
  sparkConf: {spark.hadoop.token: "${env:TOKEN} $(HOME)"}
namespaceSettings:
  "123":
    maxRunningApplications: 1000000
    logUrlFormat: http://{{$appNamespace}}.example.com/{{$appId}}
    historyUrlFormat: ""
    jobDefaults: {image: "", historyServer: "", sparkConf: {spark.hadoop.token: "${env:OWN} $(HOME) <é>"}, alsoFor: [SparkCluster]}
  "no": {}
  patient: {jobDefaults: {restartPolicy: {rules: []}}}
  "y":
    serviceAccountAnnotations: {example.com/role: "", example.com/team: "{{ y }}"}
logUrlFormat: 'https://logs.example.com/?q={pod="{{ $driverPod }}"}&to={{$endTimeMs}}'
historyUrlFormat: https://history.example.com/history/{{$appId}}/
userRoles: {create: true}
kueue: {enabled: true}
batchSchedulers: {volcano: true, kubeSchedulerNames: [coscheduler], default: volcano}
driverPodDisruptionBudget: {enabled: true}
configChanges: {configMaps: true, secrets: true}
