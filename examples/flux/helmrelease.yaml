# sparkwright gitops flux --format helm --path chart -f values/prod.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: spark-operator
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: sparkwright
  namespace: flux-system
spec:
  interval: 10m
  releaseName: sparkwright
  targetNamespace: spark-operator
  storageNamespace: spark-operator
  chart:
    spec:
      chart: ./chart
      sourceRef:
        kind: GitRepository
        name: flux-system
      reconcileStrategy: Revision
      valuesFiles:
      - ./chart/values.yaml
      - ./values/prod.yaml
  install:
    strategy:
      name: RetryOnFailure
  upgrade:
    strategy:
      name: RetryOnFailure
  driftDetection:
    mode: enabled
  timeout: 5m
  healthCheckExprs:
  - apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    inProgress: has(metadata.deletionTimestamp) || has(status.observedGeneration) && has(metadata.annotations) && 'sparkoperator.k8s.io/rerun' in metadata.annotations && metadata.annotations['sparkoperator.k8s.io/rerun'] != '' && !(has(status.run) && has(status.run.rerunAnnotation) && status.run.rerunAnnotation == metadata.annotations['sparkoperator.k8s.io/rerun']) && !(has(status.conditions) && status.conditions.exists(c, has(c.reason) && c.reason == 'InvalidSpec'))
    failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True') || !has(status.observedGeneration) && has(status.applicationState) && has(status.applicationState.state) && status.applicationState.state in ['FAILED'] || has(status.conditions) && status.conditions.exists(c, c.type == 'CrashLooping' && c.status == 'True')
    current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') || !has(status.observedGeneration) && has(status.applicationState) && has(status.applicationState.state) && status.applicationState.state in ['RUNNING', 'COMPLETED', 'SUSPENDED']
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
