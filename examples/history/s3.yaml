# A history server on an S3 store other than Amazon's. Its jobs get the endpoint, the keys and the package too.
# First: kubectl create secret generic spark-events --from-literal=access-key=... --from-literal=secret-key=...
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkHistoryServer
metadata:
  name: history-s3
  namespace: default
spec:
  sparkVersion: 4.0.1
  logDirectory: s3a://spark/events
  retentionDays: 30
  sparkConf:
    # Fetched at each start. An image that has the jars starts sooner.
    spark.jars.packages: org.apache.hadoop:hadoop-aws:3.4.1
    spark.hadoop.fs.s3a.endpoint: https://s3.example.com
    spark.hadoop.fs.s3a.path.style.access: "true"
  sparkConfSecretRefs:
    spark.hadoop.fs.s3a.access.key: {name: spark-events, key: access-key}
    spark.hadoop.fs.s3a.secret.key: {name: spark-events, key: secret-key}
  template:
    spec:
      containers:
        - name: history-server
          resources:
            requests: {cpu: 200m}
            limits: {memory: 4Gi}
