# Written by `sparkwright render`. Do not set `namespace:` over this tree: it would move the job namespaces'
# Roles and ServiceAccounts too. Render with --namespace instead.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- serviceaccount_123_driver.yaml
- serviceaccount_no_driver.yaml
- serviceaccount_spark-operator_sparkwright-operator.yaml
- serviceaccount_y_driver.yaml
- clusterrole_sparkwright-operator.spark-operator.yaml
- clusterrole_sparkwright-operator.spark-operator.doctor.yaml
- clusterrole_sparkwright-operator.spark-operator.editor.yaml
- clusterrole_sparkwright-operator.spark-operator.viewer.yaml
- clusterrolebinding_sparkwright-operator.spark-operator.yaml
- role_123_driver.yaml
- role_no_driver.yaml
- role_spark-operator_sparkwright-operator-leader-election.yaml
- role_y_driver.yaml
- rolebinding_123_driver.yaml
- rolebinding_no_driver.yaml
- rolebinding_spark-operator_sparkwright-operator-leader-election.yaml
- rolebinding_y_driver.yaml
- deployment_spark-operator_sparkwright-operator.yaml
- poddisruptionbudget_spark-operator_sparkwright-operator.yaml
