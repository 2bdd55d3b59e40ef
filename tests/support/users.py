"""People who hold one role and nothing else."""

import base64
import json
import time

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from sparkwright.live.permissions import Account, missing_permissions, permissions_of_rules
from sparkwright.sandbox.control_plane import write_kubeconfig
from tests.support.command_line import CommandLine
from tests.support.objects import unique_name
from tests.support.waiting import eventually

RBAC = "rbac.authorization.k8s.io"
# For how many seconds the API server still takes a token that has expired.
_LEEWAY = 60


def _encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def user_role(operator, name, namespace=None):
    """The rendered viewer, editor or doctor role: that namespace's, or the cluster's."""
    return next(
        obj
        for obj in operator.objects
        if obj["metadata"]["name"].endswith(f".{name}") and obj["metadata"].get("namespace") == namespace
    )


class User:
    """With `role` in `namespace`, where its commands then work, or else everywhere."""

    def __init__(self, cluster, directory, role, namespace=None):
        self._client = client = cluster.client
        self._signing_key = cluster.files.key
        self.account = Account(namespace or "default", unique_name("user"))
        self.name = "system:serviceaccount:{}:{}".format(*self.account)
        stored = client.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": self.account._asdict()})
        self.token = client.request("POST", client.path_of(stored, "token"), {"spec": {}})["status"]["token"]
        file = write_kubeconfig(
            directory / self.account.name,
            server=client.server,
            authority=cluster.files.certificate,
            token=self.token,
            namespace=self.account.namespace,
        )
        self.cli = CommandLine(file)
        self.bind(role, namespace)

    def token_for(self, seconds):
        """Signed as the API server signs, which issues none for less than ten minutes."""
        header, claims, _ = self.token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(f"{claims}=="))
        claims |= {"exp": int(time.time()) + seconds - _LEEWAY, "iat": 0, "nbf": 0}
        signed = f"{header}.{_encoded(json.dumps(claims).encode())}"
        key = serialization.load_pem_private_key(self._signing_key.read_bytes(), None)
        return f"{signed}.{_encoded(key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"

    def bind(self, role, namespace):
        binding = {
            "apiVersion": f"{RBAC}/v1",
            "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
            "metadata": {"name": unique_name("user"), "namespace": namespace},
            "roleRef": {"apiGroup": RBAC, "kind": role["kind"], "name": role["metadata"]["name"]},
            "subjects": [{"kind": "ServiceAccount", **self.account._asdict()}],
        }
        self.binding = self._client.create(binding)
        first = permissions_of_rules(role["rules"])[:1]
        eventually(lambda: not missing_permissions(self._client, self.account, namespace or "", first))
