# Keeps the console's host for its own Ingress. Set the host, namespace and name. Needs Kubernetes 1.30 or later.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: spark-console-host
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: not-the-consoles
      expression: request.namespace != "spark-operator" || request.name != "sparkwright-console"
  validations:
    - expression: object.spec.?rules.orValue([]).all(rule, rule.?host.orValue("") != "spark-console.example.com")
      message: that host is the console's; choose another
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: spark-console-host
spec:
  policyName: spark-console-host
  validationActions: [Deny]
