# What the demo shows. Every team, job and figure is made up.

values:
  controllers: [application, schedule, cluster, connect, history]
  sparkJobNamespaces: [ingest, analytics, ml, finance]
  logUrlFormat: https://logs.example.com/?namespace={{$appNamespace}}&pod={{$driverPod}}
  historyUrlFormat: https://history.example.com/history/{{$appId}}/
  ui:
    ingress: {urlFormat: "https://spark.example.com/{{$appNamespace}}/{{$appName}}"}

# By namespace.
teams: {ingest: data-platform, analytics: analytics, ml: machine-learning, finance: finance}

# Beneath the spec of each job and the template of each schedule. The image and the main file follow from their names.
defaults:
  type: Python
  mode: cluster
  sparkVersion: 4.0.1
  driver: {cores: 1, memory: 2g, serviceAccount: spark-operator-spark}
  executor: {instances: 2, cores: 2, memory: 4g}

# `ticks` have passed, and each run took some time within `minutes`. `attempts` has the endings, from endings.yaml, of
# the ticks that did not simply complete. The key counts back from 0, the last tick that has had the time to end.
# A second ending is a retry under a restartPolicy, and else a rerun, which Forbid would hold behind a live run.
schedules:
  - name: ingest/orders-cdc
    ticks: 60
    minutes: [4, 8]
    attempts: {9: [evicted, completed], 31: [database-down, completed]}
    argoCD: true
    spec:
      schedule: "*/30 * * * *"
      expectedWithinSeconds: 3600
      template:
        arguments: [--until, $(SPARKWRIGHT_SCHEDULED_TIME)]
        restartPolicy: {type: OnFailure, onFailureRetries: 2, onFailureRetryInterval: 1}
  - name: ingest/clickstream-compact
    ticks: 48
    minutes: [11, 24]
    attempts: {5: [executors-oom], 6: [executors-oom], 19: [executors-oom, completed]}
    argoCD: true
    spec:
      schedule: "10 * * * *"
      template:
        arguments: [--hour, $(SPARKWRIGHT_SCHEDULED_TIME)]
        executor: {instances: 3, cores: 4, memory: 8g}
  - name: analytics/sessions-hourly
    ticks: 48
    minutes: [7, 15]
    attempts: {11: [missing-partition, completed]}
    spec:
      schedule: "40 * * * *"
      template:
        arguments: [--hour, $(SPARKWRIGHT_SCHEDULED_TIME)]
        executor: {cores: 4, memory: 8g}
  - name: analytics/revenue-daily
    ticks: 21
    minutes: [32, 48]
    attempts: {0: [missing-column], 8: [missing-partition, completed]}
    argoCD: true
    spec:
      schedule: "30 2 * * *"
      timeZone: Europe/Berlin
      template:
        arguments: [--date, $(SPARKWRIGHT_SCHEDULED_DATE)]
        historyServer: history
        executor: {instances: 4, cores: 4, memory: 16g}
  - name: ml/feature-refresh
    ticks: 24
    minutes: [18, 34]
    spec:
      schedule: "20 */2 * * *"
      template:
        executor: {instances: 3, cores: 4, memory: 12g}
  - name: ml/recommendations-nightly
    ticks: 14
    minutes: [70, 110]
    attempts: {0: [executors-oom]}
    spec:
      schedule: "0 1 * * *"
      concurrencyPolicy: Forbid
      template:
        arguments: [--date, $(SPARKWRIGHT_SCHEDULED_DATE)]
        executor: {instances: 4, cores: 8, memory: 24g}
  - name: finance/ledger-reconcile
    ticks: 14
    minutes: [20, 28]
    spec:
      schedule: "0 5 * * *"
      timeZone: America/New_York
      concurrencyPolicy: Forbid
      template:
        arguments: [--date, $(SPARKWRIGHT_SCHEDULED_DATE)]
  - name: finance/fx-rates-legacy
    ticks: 12
    minutes: [2, 4]
    hoursAgo: 15 # When it was suspended.
    spec:
      schedule: "5 */6 * * *"
      suspend: true
      template:
        executor: {instances: 1, cores: 1, memory: 2g}

# Each was created `hoursAgo`. An attempt takes `minutes`; with none, the last one does not end.
jobs:
  - name: ingest/clickstream-live
    hoursAgo: 53
    attempts: [streaming]
    argoCD: true
    spec:
      type: Scala
      mainClass: com.example.Clickstream
      mainApplicationFile: local:///opt/jobs/clickstream.jar
      arguments: [--topic, clicks, --checkpoint, "s3a://lake/checkpoints/clicks"]
      restartPolicy: {type: Always}
      executor: {instances: 3, cores: 1}
  - name: ingest/crm-import
    hoursAgo: 8.2
    minutes: 14
    spec:
      sparkConf:
        spark.crm.jdbc.url: jdbc:postgresql://crm.example.com/crm
        spark.crm.jdbc.password: not-a-real-password
  - {name: analytics/campaign-attribution, hoursAgo: 1.4, minutes: 6, attempts: [missing-column]}
  - {name: analytics/cohort-retention-q3, hoursAgo: 5.5, minutes: 27, spec: {historyServer: history}}
  - {name: analytics/funnel-export, hoursAgo: 21, minutes: 9}
  - name: ml/embeddings-rebuild
    hoursAgo: 3.1
    attempts: [running]
    spec:
      expectedWithinSeconds: 7200
      executor: {instances: 4, cores: 4, memory: 16g}
  - name: ml/churn-model-train
    hoursAgo: 0.7
    attempts: [image-pull]
    spec: {image: "registry.example.com/ml/jobs:2.15.0-rc1"}
  - {name: ml/ranker-evaluation, hoursAgo: 12.6, minutes: 41, spec: {executor: {cores: 8, memory: 16g}}}
  - {name: finance/vat-report-restated, hoursAgo: 4.3, minutes: 12}
  - {name: finance/audit-extract, hoursAgo: 26, attempts: [], spec: {suspend: true}}

servers:
  - name: analytics/history
    kind: SparkHistoryServer
    spec:
      sparkVersion: 4.0.1
      image: registry.example.com/spark-s3:4.0.1
      logDirectory: s3a://lake/spark-events
      retentionDays: 30
      ingress: {host: history.analytics.example.com}
  - name: analytics/shared
    kind: SparkCluster
    spec:
      sparkVersion: 4.0.1
      sparkConf: {spark.deploy.defaultCores: "4"}
      workerGroups:
        - name: general
          replicas: 3
          template: {spec: {containers: [{name: spark-worker, resources: {limits: {cpu: 4, memory: 16Gi}}}]}}
        - name: high-memory
          replicas: 1
          template: {spec: {containers: [{name: spark-worker, resources: {limits: {cpu: 8, memory: 64Gi}}}]}}
  - name: ml/notebooks
    kind: SparkConnect
    spec:
      sparkVersion: 4.0.1
      server: {memory: 4g, template: {spec: {serviceAccountName: spark-operator-spark}}}
      executor: {cores: 2, memory: 8g}
      dynamicAllocation: {enabled: true, minExecutors: 0, maxExecutors: 8}
