# Written by `sparkwright render`. Do not set `namespace:` over this tree: it would move the job namespaces'
# Roles and ServiceAccounts too. Render with --namespace instead.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- customresourcedefinition_scheduledsparkapplications.sparkoperator.k8s.io.yaml
- customresourcedefinition_sparkapplications.sparkoperator.k8s.io.yaml
- customresourcedefinition_sparkclusters.sparkoperator.k8s.io.yaml
- customresourcedefinition_sparkconnects.sparkoperator.k8s.io.yaml
- serviceaccount_etl_spark-operator-spark.yaml
- serviceaccount_ml_spark-operator-spark.yaml
- serviceaccount_spark-operator_sparkwright.yaml
- serviceaccount_spark-operator_sparkwright-console.yaml
- role_etl_spark-operator-spark.yaml
- role_etl_sparkwright.spark-operator.yaml
- role_etl_sparkwright.spark-operator.editor.yaml
- role_etl_sparkwright.spark-operator.viewer.yaml
- role_ml_spark-operator-spark.yaml
- role_ml_sparkwright.spark-operator.yaml
- role_ml_sparkwright.spark-operator.editor.yaml
- role_ml_sparkwright.spark-operator.viewer.yaml
- role_spark-operator_sparkwright-leader-election.yaml
- role_spark-operator_sparkwright.spark-operator.doctor.yaml
- rolebinding_etl_spark-operator-spark.yaml
- rolebinding_etl_sparkwright.spark-operator.yaml
- rolebinding_ml_spark-operator-spark.yaml
- rolebinding_ml_sparkwright.spark-operator.yaml
- rolebinding_spark-operator_sparkwright-leader-election.yaml
- deployment_spark-operator_sparkwright.yaml
- deployment_spark-operator_sparkwright-console.yaml
- ingress_spark-operator_sparkwright-console.yaml
- service_spark-operator_sparkwright-console.yaml
