"""An admission webhook on loopback, for one namespace of a real API server."""

import base64
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sparkwright.sandbox.process import LOOPBACK
from tests.support.objects import unique_name
from tests.support.waiting import eventually

ALLOW = {"allowed": True}
DENY = {"allowed": False, "status": {"code": 400, "message": "policy says no"}}
DOWN = None


def patching(*steps):
    return ALLOW | {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(steps).encode()).decode()}


@contextmanager
def webhook(cluster, namespace, resources, answer, *, timeout_seconds=10):
    """`answer` gets each request that creates, updates or deletes one of `resources`, and returns the response."""
    trials = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            if request["resource"]["resource"] == "podtemplates":
                trials.append(request)
            response = ALLOW if request in trials else answer(request)
            self.send_response(500 if response is DOWN else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(review | {"response": {"uid": request["uid"], **(response or {})}}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cluster.files.certificate, cluster.files.key)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        authority = base64.b64encode(cluster.files.certificate.read_bytes()).decode()
        rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE", "DELETE"]}
        hook = {
            "name": "test.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": timeout_seconds,
            "clientConfig": {"url": f"https://{LOOPBACK}:{server.server_port}", "caBundle": authority},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "rules": [rule | {"resources": [*resources, "podtemplates"]}],
        }
        kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
        registered = cluster.client.create(kind | {"metadata": {"name": unique_name("hook")}, "webhooks": [hook]})
        # The API server takes a moment to start calling it. Nothing else here makes a PodTemplate.
        trial = {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "trial", "namespace": namespace}}
        trial["template"] = {"spec": {"containers": [{"name": "a", "image": "a"}]}}
        try:
            eventually(lambda: cluster.client.create(trial, query={"dryRun": "All"}) and trials)
            yield
        finally:
            cluster.client.delete(registered)
            server.shutdown()
