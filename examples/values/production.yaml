# To go over teams.yaml: a standby replica, monitoring, and limits on what jobs take.
replicas: 2
priorityClassName: system-cluster-critical
metrics:
  labels: [team]
podMonitor:
  enabled: true
  labels: {release: prometheus}
prometheusRule:
  enabled: true
  labels: {release: prometheus}
  alertLabels: {team: data-platform}
grafanaDashboard:
  enabled: true
maxRunningApplicationsPerNamespace: 50
jobDefaults:
  timeToLiveSeconds: 604800
ui:
  ingress:
    urlFormat: "spark.example.com/{{$appNamespace}}/{{$appName}}"
    className: nginx
