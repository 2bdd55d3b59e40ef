# sparkwright gitops flux --repo https://git.example.com/platform/spark.git --jobs-path jobs --job-namespace etl --wait-for completed
apiVersion: v1
kind: Namespace
metadata:
  name: spark-operator
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: v1
kind: Namespace
metadata:
  name: etl
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: sparkwright
  namespace: flux-system
spec:
  interval: 1m
  url: https://git.example.com/platform/spark.git
  ref:
    branch: main
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sparkwright
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: sparkwright
  path: ./deploy
  prune: true
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sparkwright-jobs
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: sparkwright
  path: ./jobs
  prune: true
  wait: true
  dependsOn:
  - name: sparkwright
  deletionPolicy: Orphan
  timeout: 1h
  healthCheckExprs:
  - apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    inProgress: has(metadata.deletionTimestamp) || has(status.observedGeneration) && has(metadata.annotations) && 'sparkoperator.k8s.io/rerun' in metadata.annotations && metadata.annotations['sparkoperator.k8s.io/rerun'] != '' && !(has(status.run) && has(status.run.rerunAnnotation) && status.run.rerunAnnotation == metadata.annotations['sparkoperator.k8s.io/rerun']) && !(has(status.conditions) && status.conditions.exists(c, has(c.reason) && c.reason == 'InvalidSpec'))
    failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True') || !has(status.observedGeneration) && has(status.applicationState) && has(status.applicationState.state) && status.applicationState.state in ['FAILED'] || has(status.conditions) && status.conditions.exists(c, c.type == 'CrashLooping' && c.status == 'True')
    current: (has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') || !has(status.observedGeneration) && has(status.applicationState) && has(status.applicationState.state) && status.applicationState.state in ['RUNNING', 'COMPLETED', 'SUSPENDED']) && has(status.applicationState) && has(status.applicationState.state) && status.applicationState.state in ['COMPLETED']
  - apiVersion: sparkoperator.k8s.io/v1beta2
    kind: ScheduledSparkApplication
    inProgress: has(metadata.deletionTimestamp)
    failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True') || !has(status.observedGeneration) && has(status.scheduleState) && status.scheduleState in ['FailedValidation']
    current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') || !has(status.observedGeneration) && has(status.scheduleState) && status.scheduleState in ['Scheduled']
  - apiVersion: sparkoperator.k8s.io/v1alpha1
    kind: SparkCluster
    inProgress: has(metadata.deletionTimestamp)
    failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  - apiVersion: sparkoperator.k8s.io/v1alpha1
    kind: SparkConnect
    inProgress: has(metadata.deletionTimestamp)
    failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True') || !has(status.observedGeneration) && has(status.state) && status.state in ['Failed']
    current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') || !has(status.observedGeneration) && has(status.state) && status.state in ['Ready']
  - apiVersion: sparkoperator.k8s.io/v1alpha1
    kind: SparkHistoryServer
    inProgress: has(metadata.deletionTimestamp)
    failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
