# A valid job that sets every field of the CRD, for the operator's settings in submissions.py.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: all, namespace: jobs, uid: 11111111-1111-1111-1111-111111111111}
spec:
  type: Java
  sparkVersion: 4.0.4
  mode: cluster
  mainApplicationFile: local:///opt/job.jar
  mainClass: Job
  arguments: [one]
  proxyUser: alice
  image: example.com/spark:1
  imagePullPolicy: Always
  imagePullSecrets: [pull]
  sparkConf: {spark.sql.shuffle.partitions: "8"}
  sparkConfSecretRefs: {spark.db.pin: {name: db, key: pin}}
  hadoopConf: {fs.defaultFS: "hdfs://example.com"}
  historyServer: history
  sparkConfigMap: spark-files
  hadoopConfigMap: hadoop-files
  volumes:
    - {name: driver-work, emptyDir: {}}
    - {name: executor-work, emptyDir: {}}
    - {name: spark-local-dir-spill, emptyDir: {sizeLimit: 1Gi}}
  deps:
    jars: ["local:///opt/a.jar"]
    files: ["https://example.com/a.csv"]
    pyFiles: ["local:///opt/a.zip"]
    archives: ["https://example.com/a.tgz"]
    packages: ["org.example:a:1"]
    excludePackages: ["org.example:b"]
    repositories: ["https://example.com/maven"]
  nodeSelector: {pool: batch}
  pythonVersion: "3"
  memoryOverheadFactor: "0.25"
  dynamicAllocation:
    enabled: true
    initialExecutors: 2
    minExecutors: 1
    maxExecutors: 9
    shuffleTrackingEnabled: false
    shuffleTrackingTimeout: 1000
  monitoring:
    exposeDriverMetrics: true
    exposeExecutorMetrics: true
    metricsProperties: "*.sink.jmx.class=Sink"
    metricsPropertiesFile: /opt/metrics.properties
    prometheus: {jmxExporterJar: /opt/agent.jar, port: 9100, portName: metrics, configFile: /opt/rules.yaml, configuration: "{}"}
  batchScheduler: volcano
  batchSchedulerOptions: {queue: batch, priorityClassName: high, resources: {cpu: 9}}
  sparkUIOptions:
    servicePort: 80
    servicePortName: ui
    serviceType: NodePort
    serviceLabels: {mesh: ui}
    serviceAnnotations: {example.com/service: ui}
    ingressAnnotations: {example.com/ingress: ui}
    ingressTLS: [{hosts: [spark.example.com], secretName: ui-tls}]
  driverIngressOptions:
    - servicePort: 10000
      servicePortName: thrift
      serviceType: LoadBalancer
      serviceLabels: {mesh: thrift}
      serviceAnnotations: {example.com/service: thrift}
      ingressAnnotations: {example.com/ingress: thrift}
      ingressTLS: [{hosts: [all.example.com], secretName: thrift-tls}]
      ingressURLFormat: "{{$appName}}.example.com"
  driverPodDisruptionBudget: true
  restartPolicy:
    type: OnFailure
    onFailureRetries: 1
    onFailureRetryInterval: 10
    onSubmissionFailureRetries: 1
    onSubmissionFailureRetryInterval: 10
    rules:
      - {causes: [Evicted], exitCodes: [137], action: RetryFree, limit: 3}
    memoryGrowth: {factor: 1.5, limit: 64g}
  updateStrategy: {preflight: true, rollbackWithinSeconds: 60}
  suspend: true
  timeToLiveSeconds: 60
  rerunToken: a
  pendingDeadlineSeconds: 60
  runningDeadlineSeconds: 60
  expectedWithinSeconds: 60
  priority: 1
  restartOnConfigChange: true
  labels: {from: airflow}
  failureRetries: 1
  retryInterval: 1
  driver:
    podName: conductor
    kubernetesMaster: https://api.example.com
    serviceLabels: {mesh: driver}
    serviceAnnotations: {example.com/service: driver}
    template: {spec: {subdomain: drivers}}
    cores: 2
    coreRequest: 1500m
    coreLimit: "3"
    memory: 2g
    memoryOverhead: 500m
    memoryLimit: 4g
    gpu: {name: example.com/gpu, quantity: 1}
    image: example.com/driver:1
    javaOptions: -Drole=driver
    serviceAccount: runner
    labels: {tier: driver}
    annotations: {example.com/role: driver}
    env: [{name: ROLE, value: driver}]
    envFrom: [{configMapRef: {name: driver-env}}]
    envVars: {PLAIN: driver}
    envSecretKeyRefs: {TOKEN: {name: driver-token, key: token}}
    secrets: [{name: driver-cloud, path: /mnt/cloud, secretType: GCPServiceAccount}]
    configMaps: [{name: driver-settings, path: /mnt/settings}]
    volumeMounts: [{name: driver-work, mountPath: /work}]
    ports: [{name: driver-debug, protocol: UDP, containerPort: 5005}]
    securityContext: {runAsUser: 1001}
    podSecurityContext: {fsGroup: 1001}
    lifecycle: {preStop: {exec: {command: [stop-driver]}}}
    affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: driver-zone}]}}
    tolerations: [{key: driver, operator: Exists}]
    nodeSelector: {for: driver}
    schedulerName: driver-scheduler
    runtimeClassName: driver-runtime
    priorityClassName: system-cluster-critical
    sidecars: [{name: driver-proxy, image: "example.com/proxy:1"}]
    initContainers: [{name: driver-init, image: "example.com/tools:1"}]
    hostNetwork: true
    hostAliases: [{ip: 192.0.2.1, hostnames: [driver-db]}]
    dnsConfig: {searches: [driver.example.com]}
    shareProcessNamespace: true
    terminationGracePeriodSeconds: 61
  executor:
    instances: 3
    deleteOnTermination: false
    template: {spec: {subdomain: executors}}
    cores: 4
    coreRequest: 3500m
    coreLimit: "5"
    memory: 3g
    memoryOverhead: 600m
    memoryLimit: 5g
    gpu: {name: example.com/gpu, quantity: 2}
    image: example.com/executor:1
    javaOptions: -Drole=executor
    serviceAccount: default
    labels: {tier: executor}
    annotations: {example.com/role: executor}
    env: [{name: ROLE, value: executor}]
    envFrom: [{configMapRef: {name: executor-env}}]
    envVars: {PLAIN: executor}
    envSecretKeyRefs: {TOKEN: {name: executor-token, key: token}}
    secrets: [{name: executor-cloud, path: /mnt/cloud, secretType: GCPServiceAccount}]
    configMaps: [{name: executor-settings, path: /mnt/settings}]
    volumeMounts: [{name: executor-work, mountPath: /work}, {name: spark-local-dir-spill, mountPath: /spill}]
    ports: [{name: executor-debug, protocol: UDP, containerPort: 5006}]
    securityContext: {runAsUser: 1002}
    podSecurityContext: {fsGroup: 1002}
    lifecycle: {preStop: {exec: {command: [stop-executor]}}}
    affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: executor-zone}]}}
    tolerations: [{key: executor, operator: Exists}]
    nodeSelector: {for: executor}
    schedulerName: executor-scheduler
    runtimeClassName: executor-runtime
    priorityClassName: system-node-critical
    sidecars: [{name: executor-proxy, image: "example.com/proxy:1"}]
    initContainers: [{name: executor-init, image: "example.com/tools:1"}]
    hostNetwork: true
    hostAliases: [{ip: 192.0.2.2, hostnames: [executor-db]}]
    dnsConfig: {searches: [executor.example.com]}
    shareProcessNamespace: true
    terminationGracePeriodSeconds: 62
