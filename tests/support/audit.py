"""The API server's audit log."""

import json
import os
from contextlib import contextmanager

from sparkwright.sandbox.process import scratch_directory

AUDIT_LOG = "audit.log"
"""In the control plane's directory."""
OF_SERVICE_ACCOUNTS = {"level": "Metadata", "userGroups": ["system:serviceaccounts"]}
_READS = ("get", "list", "watch")


@contextmanager
def audit_flags(rule):
    """The API server's flags for logging the requests that `rule` matches. Without a rule there are none."""
    with scratch_directory() as directory:
        policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [rule]}
        (file := directory / "policy.json").write_text(json.dumps(policy))
        # The size is in MB. By default the log moves to a new file at 100, and readers lose it.
        flags = [f"--audit-policy-file={file}", f"--audit-log-path={AUDIT_LOG}", "--audit-log-maxsize=100000"]
        yield flags if rule else []


@contextmanager
def audited_writes(cluster):
    """The audit events of the writes made during the block. The list is filled once it has ended."""
    writes = []
    with (cluster.files.directory / AUDIT_LOG).open() as log:
        log.seek(0, os.SEEK_END)
        yield writes
        requests = (json.loads(line) for line in log if line.endswith("\n"))
        writes += (request for request in requests if request["verb"] not in _READS)
