# Kubeflow's chart under Flux. Convert it with: sparkwright import flux-release.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: spark-operator
  namespace: spark-operator
spec:
  interval: 30m
  chart:
    spec:
      chart: spark-operator
      version: "2.5.2"
      sourceRef: {kind: HelmRepository, name: charts}
  values:
    # One namespace for each team.
    spark:
      jobNamespaces: [etl, analytics]

    controller:
      replicas: 2 # One stands by.
      env:
        # Reports are due at six, local time.
        - name: TZ
          value: America/Chicago
    webhook:
      replicas: 2
