# sparkwright gitops argocd --only applications --repo https://git.example.com/platform/spark.git --jobs-path jobs --recurse --job-namespace etl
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
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: sparkwright
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/spark.git
    targetRevision: main
    path: deploy
  destination:
    server: https://kubernetes.default.svc
    namespace: spark-operator
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
    - ServerSideApply=true
    retry:
      limit: 10
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 3m
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: sparkwright-jobs
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/spark.git
    targetRevision: main
    path: jobs
    directory:
      recurse: true
  destination:
    server: https://kubernetes.default.svc
    namespace: etl
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
      allowEmpty: true
    syncOptions:
    - ServerSideApply=true
    retry:
      limit: 10
      backoff:
        duration: 10s
        factor: 2
        maxDuration: 3m
