# Runs for ticks that have passed, declared in Git. Each entry runs once, so a finished one may stay.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata:
  name: orders
spec:
  schedule: "0 5 * * *"
  timeZone: Europe/Berlin
  # Late, if a tick's run has not ended by 08:00.
  expectedWithinSeconds: 10800
  recentRunsLimit: 90
  backfills:
    # Both dates are included, and are in the schedule's zone.
    - from: 2025-03-01
      to: 2025-03-31
      parallel: 3
    # A name of its own lets it run a tick again.
    - name: corrected-prices
      tick: 2025-02-14T05:00:00+01:00
  template:
    type: Python
    mode: cluster
    sparkVersion: 4.0.4
    image: registry.example.com/data/orders:2.1.0
    mainApplicationFile: local:///opt/jobs/orders.py
    arguments: ["--date", "$(SPARKWRIGHT_SCHEDULED_DATE)"]
    driver:
      serviceAccount: spark-operator-spark
    executor:
      instances: 2
