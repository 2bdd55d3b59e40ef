# A history server on a shared volume, and a job that logs there. Needs `history` among the value `controllers`.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: spark-events
  namespace: default
spec:
  # Drivers mount it too, on whichever node they run. Name a storageClassName that offers this mode.
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkHistoryServer
metadata:
  name: history
  namespace: default
spec:
  sparkVersion: 4.0.1
  claimName: spark-events
  retentionDays: 14
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi-logged
  namespace: default
spec:
  historyServer: history
  type: Python
  mode: cluster
  sparkVersion: "4.0.1"
  image: spark:4.0.1
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  arguments: ["10"]
  driver:
    cores: 1
    memory: 512m
    serviceAccount: spark-operator-spark
  executor:
    instances: 1
    cores: 1
    memory: 512m
