# Each team has settings of its own, and its people get roles. docs/teams.md explains them.
sparkJobNamespaces: [analytics, ml]
userRoles:
  create: true
maxRunningApplicationsPerNamespace: 50
jobDefaults:
  image: registry.example.com/spark:4.0.1
  serviceAccount: spark-operator-spark
  nodeSelector: {pool: spark}
namespaceSettings:
  ml:
    maxRunningApplications: 20
    jobDefaults:
      image: registry.example.com/spark-ml:4.0.1
      nodeSelector: {pool: gpu}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      alsoFor: [SparkCluster, SparkConnect]
    serviceAccountAnnotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ml
