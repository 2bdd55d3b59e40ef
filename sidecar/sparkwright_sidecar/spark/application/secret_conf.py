"""`sparkConfSecretRefs` of an application. See `spark.secret_refs` for how a value reaches Spark."""

import re

from sparkwright_sidecar.api.core import SecretKeyRef
from sparkwright_sidecar.spark import secret_refs
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import ENV_PREFIX
from sparkwright_sidecar.spark.application.job import K8S, ParsedJob

_SHAPES_THE_PODS = re.compile(
    r"spark\.(kubernetes\..*|master|app\..*|submit\..*|local\.dir|dynamicAllocation\..*|memory\.offHeap\..*"
    r"|redaction\.regex|(ui|blockManager)\.port"
    r"|(driver|executor)\.(cores|instances|host|bindAddress|(min)?[mM]emory.*|pyspark\.memory|resource\..*|.*port))"
)
# The driver writes these into the environment of each executor pod.
_COPIED_TO_EXECUTOR_PODS = re.compile(
    r"spark\.(executor\.extra(JavaOptions|ClassPath)|(auth(?!enticate\.secret$)|rpc|network|ssl(?!.*Password)).*)"
)


def resolve_secret_refs(job: ParsedJob, conf: Conf) -> dict[str, SecretKeyRef]:
    """Returns the references that the driver reads at start. One to a variable becomes that pod's own reference."""
    refs = job.spec.spark_conf_secret_refs
    if not refs:
        return {}
    findings = conf.findings
    findings.add(secret_refs.check_secret_refs(refs))
    at_start = {}
    for key, ref in refs.items():
        at = ("spec", "sparkConfSecretRefs", key)
        if key in conf:
            findings.overridden(conf.origin(key), at)
            conf.drop(key)
        if role := next((role for role, prefix in ENV_PREFIX.items() if key.startswith(prefix)), None):
            conf.put(f"{K8S}{role}.secretKeyRef.{key.removeprefix(ENV_PREFIX[role])}", f"{ref.name}:{ref.key}", at)
        elif _SHAPES_THE_PODS.fullmatch(key):
            findings.error(at, "shapes the pods, so the operator has to read it; put it in spec.sparkConf")
        else:
            at_start[key] = ref
            if _COPIED_TO_EXECUTOR_PODS.fullmatch(key):
                fix = (
                    "write $(NAME) in spec.executor.javaOptions and set NAME in spec.executor.env"
                    if key.endswith("JavaOptions")
                    else "unless it is secret, move it to spec.sparkConf"
                )
                findings.warn(at, f"Spark copies this value into each executor's pod, where it can be read; {fix}")
    if at_start:
        conf.amend(secret_refs.REDACTION, secret_refs.redaction_regex(at_start, conf.values.get(secret_refs.REDACTION)))
    return at_start
