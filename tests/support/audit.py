"""The API server's audit log."""

import json
from contextlib import contextmanager

from sparkwright.sandbox.process import scratch_directory

AUDIT_LOG = "audit.log"
"""In the control plane's directory."""
OF_SERVICE_ACCOUNTS = {"level": "Metadata", "userGroups": ["system:serviceaccounts"]}


@contextmanager
def audit_flags(rule):
    """The API server's flags for logging the requests that `rule` matches. Without a rule there are none."""
    with scratch_directory() as directory:
        policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [rule]}
        (file := directory / "policy.json").write_text(json.dumps(policy))
        # The size is in MB. By default the log moves to a new file at 100, and readers lose it.
        flags = [f"--audit-policy-file={file}", f"--audit-log-path={AUDIT_LOG}", "--audit-log-maxsize=100000"]
        yield flags if rule else []
