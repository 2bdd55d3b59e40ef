"""A Helm release on a real API server."""

import json

from sparkwright.documents.writing import dump_yaml
from tests.support.rendering import objects_in, run_tool


class Release:
    def __init__(self, helm, cluster, chart, name="spark", namespace=None):
        self.helm, self.cluster, self.chart, self.name = helm, cluster, chart, name
        self.namespace = namespace or cluster.new_namespace("operator")

    def run(self, *args, **options):
        return run_tool(self.helm, *args, "--namespace", self.namespace, kubeconfig=self.cluster.kubeconfig, **options)

    def upgrade(self, values, *flags, chart=None, check=True):
        arguments = ["upgrade", "--install", self.name, chart or self.chart, "-f", "-", *flags]
        return self.run(*arguments, stdin=dump_yaml(values), check=check)

    def live(self):
        declared = objects_in(self.run("get", "manifest", self.name).stdout)
        return {key: self.cluster.refresh(obj) for key, obj in declared.items()}

    def values(self):
        return json.loads(self.run("get", "values", self.name, "--output", "json").stdout) or {}

    def may(self, verb, resource, namespace, account=None):
        user = f"system:serviceaccount:{account or f'{self.namespace}:{self.name}-sparkwright'}"
        attributes = {"verb": verb, "resource": resource, "namespace": namespace}
        review = {"kind": "SubjectAccessReview", "spec": {"user": user, "resourceAttributes": attributes}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return self.cluster.client.request("POST", path, {"apiVersion": "authorization.k8s.io/v1", **review})["status"][
            "allowed"
        ]
