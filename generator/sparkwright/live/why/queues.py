"""Why Kueue holds a job, in the words of its Workload."""

from sparkwright.live.kueue import has_ended, is_deactivated
from sparkwright.live.objects import command_for, name_of, part
from sparkwright.live.why.cause import Cause
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.views.application import ApplicationView

# The conditions that explain a wait, each with the status in which it does.
_TELLING = (("QuotaReserved", "False"), ("Evicted", "True"), ("Finished", "True"))


def queue_cause(app: ApplicationView, workload: Json | None) -> Cause:
    queue, namespace = app.queue, app.namespace
    summary = f"Kueue has yet to admit it from the queue {queue}."
    if workload is None:
        advice = (
            f"ask someone who may run `kubectl get workloads -n {namespace}`. "
            "If it has no Workload, `sparkwright doctor` checks whether Kueue manages Spark jobs."
        )
        return Cause(WaitReason.QUEUED, summary, ["no Workload of it can be read"], advice)
    evidence = [
        f"{each['type']}: {each.get('message')}"
        for each in part(workload, "status").get("conditions") or ()
        if (each["type"], each["status"]) in _TELLING
    ]
    evidence += [
        f"admission check {check['name']} is {check['state']}: {check.get('message')}"
        for check in part(workload, "status").get("admissionChecks") or ()
        if check["state"] != "Ready"
    ]
    if is_deactivated(workload):
        summary = f"It is out of the queue {queue}: its Workload {name_of(workload)} is deactivated."
        return Cause("Suspended", summary, evidence, f"{command_for('resume', app)} puts it back.")
    if has_ended(workload):
        advice = (
            "if the message names a conflict, remove that key, left by an earlier admission, from both roles. "
            f"Then run `kubectl delete workload {name_of(workload)} -n {namespace}`."
        )
        return Cause("WorkloadFinished", "Kueue has closed its Workload, and will not admit it.", evidence, advice)
    advice = (
        "it starts by itself once the queue can admit it. "
        f"`kubectl describe localqueue {queue} -n {namespace}` shows the queue's state and use."
    )
    return Cause(WaitReason.QUEUED, summary, evidence, advice)
