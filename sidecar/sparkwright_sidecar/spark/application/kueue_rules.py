"""Where Kueue would count or place a job otherwise than it runs. Kueue reads the stored fields, and no default."""

from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.job import ROLES, ParsedJob


def check_for_kueue(job: ParsedJob, conf: Conf) -> None:
    if not job.is_in_kueue:
        return
    warn = conf.findings.warn
    for role in ROLES:
        fields = job.role(role)
        # Like the API server, Kueue takes a limit for a missing request.
        if not (fields.core_request or fields.core_limit):
            warn(("spec", role), "has no `coreRequest`, so Kueue reserves no CPU for it, whatever `cores` says; add it")
        if not fields.memory:
            warn(("spec", role), "has no `memory`, so Kueue reserves no memory for it; add it")
    if not job.spec.executor.instances and not conf.flag("spark.dynamicAllocation.enabled"):
        warn(("spec", "executor"), "has no `instances`, so Kueue reserves no quota for executors; add it")
    if job.spec.node_selector:
        message = "is not seen by Kueue when it picks a flavor, and is lost in a preemption; move it to the two roles"
        warn(("spec", "nodeSelector"), message)
