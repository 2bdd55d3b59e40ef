# sparkwright gitops argocd --only applications --repo https://git.example.com/platform/spark.git --format helm --path chart -f values/prod.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: spark-operator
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
    path: chart
    helm:
      releaseName: sparkwright
      valueFiles:
      - /values/prod.yaml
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
