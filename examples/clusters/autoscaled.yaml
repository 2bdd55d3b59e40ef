# A cluster that runs only its master until an application asks for cores.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkCluster
metadata:
  name: elastic
  namespace: default
spec:
  sparkVersion: 4.0.1
  sparkConf:
    # Packs executors onto few workers, so that the others become idle.
    spark.deploy.spreadOutApps: "false"
    # An application without spark.cores.max would otherwise take maxReplicas workers.
    spark.deploy.defaultCores: "16"
  master:
    template:
      spec:
        containers:
          - name: spark-master
            resources:
              requests: {cpu: 250m, memory: 1Gi}
              limits: {memory: 1Gi}
  workerGroups:
    - name: general
      autoscaling:
        minReplicas: 0
        maxReplicas: 10
        idleSeconds: 300
      template:
        spec:
          containers:
            - name: spark-worker
              resources:
                limits: {cpu: 4, memory: 8Gi}
