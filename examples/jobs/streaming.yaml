# Runs for ever, with logging settings from the ConfigMap `spark-files` and metrics for Prometheus.
# docs/streams.md says how an edit replaces it, and what a stop replays.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: streaming
  namespace: default
spec:
  type: Scala
  sparkVersion: "4.0.1"
  image: registry.example.com/clickstream:1.4.0
  mainClass: com.example.Clickstream
  mainApplicationFile: local:///opt/app/clickstream.jar
  arguments: [--checkpoint, /checkpoints/clicks]
  sparkConfigMap: spark-files
  restartPolicy:
    type: Always
  updateStrategy:
    preflight: true
    rollbackWithinSeconds: 300
  monitoring:
    exposeDriverMetrics: true
    exposeExecutorMetrics: true
    prometheus:
      jmxExporterJar: /opt/app/jmx_prometheus_javaagent.jar
  volumes:
    - name: checkpoints
      persistentVolumeClaim: {claimName: clickstream-checkpoints}
  driver:
    serviceAccount: spark-operator-spark
    terminationGracePeriodSeconds: 120  # Longer than a batch.
    lifecycle:
      preStop:  # SIGTERM would cut a batch short, so wait until the one in progress has committed.
        exec:
          command:
            - sh
            - -c
            - |
              cd /checkpoints/clicks || exit 0
              batch=$(ls offsets | sort -n | tail -n 1)
              until [ -e "commits/$batch" ]; do sleep 0.1; done
    volumeMounts:
      - {name: checkpoints, mountPath: /checkpoints}
  executor:
    instances: 3
    volumeMounts:
      - {name: checkpoints, mountPath: /checkpoints}
