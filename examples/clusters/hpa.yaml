# A group without `replicas` is left to an HPA or KEDA. Its Deployment is <cluster>-worker-<group>.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkCluster
metadata:
  name: burst
  namespace: default
spec:
  sparkVersion: 4.0.1
  workerGroups:
    - name: main
      template:
        spec:
          containers:
            - name: spark-worker
              resources:
                requests: {cpu: 4, memory: 8Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: burst-main
  namespace: default
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: burst-worker-main}
  minReplicas: 1
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
