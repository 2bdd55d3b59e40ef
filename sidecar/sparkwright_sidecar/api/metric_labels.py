"""The labels of metrics that come from users' objects: those that `metrics.labels` carries over, and the cause."""

from collections.abc import Iterator, Mapping, Sequence

from sparkwright_sidecar.api.application_status import EndReason, FailureCause

MAX_SERIES = 1000
FAILURE_SECONDS = 3600

# Listed in `metrics.labels`, these two mean what they do to Kubeflow's operator, on the metrics under its names.
APP_TYPE, NAMESPACE = "app_type", "namespace"
RESERVED = [
    *("job_namespace", "job_name", "schedule_name", "cause", "result", "suspended", "le", "quantile"),
    # Prometheus would rename or overwrite these.
    *("job", "instance", "pod", "container", "endpoint", "alertname", "alertstate"),
]

# A kubelet, or whoever writes a status, may give any other reason, and each would be a series.
_CAUSES = frozenset({"", *EndReason, *FailureCause, "ContainerCannotRun", "StartError", "Terminated"})


def cause_label(cause: str) -> str:
    return cause if cause in _CAUSES else "Other"


def label_name(key: str) -> str:
    """Kubeflow's operator replaces only the dash; Prometheus takes neither of the others."""
    return key.replace("-", "_").replace(".", "_").replace("/", "_")


def clashes(keys: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each key that cannot be carried, and why. templates/_checks.j2 says the same."""
    taken: dict[str, str] = {}
    for key in keys:
        name = label_name(key)
        if name in RESERVED:
            yield key, f"{key} would be the label {name}, which the metrics or alerts have already"
        elif name in taken:
            yield key, f"{taken[name]} and {key} would both be the label {name}"
        taken.setdefault(name, key)


def carried(keys: Sequence[str], labels: Mapping[str, str]) -> dict[str, str]:
    """By the metric's label. As under Kubeflow, `cost_center` also finds `cost-center`."""
    by_name = {label_name(key): value for key, value in labels.items()} if keys else {}
    return {name: labels.get(key, by_name[name]) for key in keys if (name := label_name(key)) in by_name}
