# A Connect server that starts executor pods of its own. Clients use the URL in status.server.url.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata:
  name: notebooks
  namespace: default
spec:
  sparkVersion: 4.0.1
  # Stops after half an hour without a session. `sparkwright connect notebooks` wakes it.
  idleTimeoutSeconds: 1800
  sparkConf:
    # How long the session of a silent client lasts, before that half hour begins.
    spark.connect.session.manager.defaultSessionTimeout: 30m
  restartPolicy:
    restartPolicyType: OnFailure
    onFailureRetries: 5
  server:
    memory: 2g
    template:
      spec:
        serviceAccountName: spark-operator-spark
        containers:
          - name: spark-kubernetes-driver
            resources:
              limits: {cpu: 1, memory: 3Gi}
  executor:
    cores: 2
    memory: 4g
  dynamicAllocation:
    enabled: true
    minExecutors: 0
    maxExecutors: 8
