"""Properties that cannot work here, or that would turn the operator against its own files, credentials or cluster."""

import re

from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import DYNAMIC, ENV_PREFIX
from sparkwright_sidecar.spark.application.findings import Findings
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob
from sparkwright_sidecar.spark.names import DNS_SUBDOMAIN_RULE, is_dns_subdomain

NO_MAIN_FILE = "spark-internal"

_OWN_DISK = "names a file on the operator's disk, which a job may not read"
_USE_ACCOUNT = "the driver signs in as its ServiceAccount: remove it, and set spec.driver.serviceAccount"
_NO_JVM = "needs a JVM in the operator to load the classes"
# Files that spark-submit itself would read, and what takes the place of each.
_SUBMITTERS_FILES = {
    **{
        f"{K8S}{role}.podTemplateFile": (
            f"remove it, and put the template in spec.{role}.template",
            Difference.TEMPLATE_FILE,
        )
        for role in ROLES
    },
    f"{K8S}kerberos.krb5.path": (
        f"remove it, and name a ConfigMap in {K8S}kerberos.krb5.configMapName",
        Difference.OPERATOR_FILES,
    ),
    f"{K8S}scheduler.volcano.podGroupTemplateFile": (
        "remove it, and use spec.batchScheduler and spec.batchSchedulerOptions",
        Difference.FEATURE_STEPS,
    ),
    **{
        f"{K8S}authenticate.driver.{file}": (
            f"mount the file, and rename this to {K8S}authenticate.driver.mounted.{file}",
            Difference.OPERATOR_FILES,
        )
        for file in ("caCertFile", "clientKeyFile", "clientCertFile")
    },
}
_REFUSED = {
    "spark.master": ("a job runs in the operator's own cluster; remove it", Difference.OTHER_CLUSTER),
    "spark.driver.bindAddress": ("the driver binds to its pod's address; remove it", None),
    f"{K8S}driver.pod.featureSteps": (
        f"{_NO_JVM}; use spec.driver.template, or spec.batchScheduler for Volcano",
        Difference.FEATURE_STEPS,
    ),
    f"{K8S}driver.pod.excludedFeatureSteps": (
        "every step of the driver's pod is always built; remove it",
        Difference.FEATURE_STEPS,
    ),
    f"{K8S}driver.securityContext.allowPrivilegeEscalation": (
        "is not read; move it to spec.driver.securityContext.allowPrivilegeEscalation",
        Difference.STRICTER_VALUES,
    ),
    **{
        f"{K8S}authenticate.{who}oauthToken{ending}": (
            f"credentials may not be set here; {_USE_ACCOUNT}",
            Difference.TOKENS,
        )
        for who in ("", "driver.", "executor.", "submission.")
        for ending in ("", "File")
    },
}
REFUSED_PROPERTIES = frozenset({*_SUBMITTERS_FILES, *_REFUSED})
"""Whatever their values."""
_FOR_THE_SUBMITTER = (
    f"{K8S}authenticate.submission.",
    f"{K8S}submission.connectionTimeout",
    f"{K8S}submission.requestTimeout",
    f"{K8S}context",
    f"{K8S}file.upload.path",
    f"{K8S}report.interval",
)
_FILE_LISTS = ("spark.jars", "spark.files", "spark.submit.pyFiles", "spark.archives")
_SCHEME = re.compile(r"([A-Za-z][-+.A-Za-z0-9]*):")
_COORDINATE = re.compile(r"[^:/]+[:/][^:/]+[:/][^:/]+")
_WHITE_SPACE = re.compile(r"\s")
_SHELL_REFERENCE = re.compile(r"\$\([A-Za-z_]\w*\)")
# These become environment variables, in which the kubelet does fill in $(NAME).
_EXPANDED_BY_THE_KUBELET = (*ENV_PREFIX.values(), "spark.executor.extraJavaOptions")
_MOST_NAMED = 10
_PULL_POLICIES = ("Always", "IfNotPresent", "Never")
_MAX_HEAP_OPTION = re.compile(r"""(?:^|[\s"'])-Xmx""")


def check_conf(job: ParsedJob, conf: Conf) -> None:
    """Report what is wrong, and drop what Spark would."""
    for key, value in list(conf.values.items()):
        if key in _REFUSED:
            conf.refuse(key, *_REFUSED[key])
            conf.drop(key)
        elif key in _SUBMITTERS_FILES:
            remedy, difference = _SUBMITTERS_FILES[key]
            conf.refuse(key, f"{_why_not_read(value)}; {remedy}", difference)
            conf.drop(key)
        elif not key.startswith("spark."):
            conf.warn(key, 'has no effect: Spark reads only keys that start with "spark."; Hadoop\'s go in hadoopConf')
            conf.drop(key)
        elif key.startswith(_FOR_THE_SUBMITTER):
            message = "has no effect: it configures spark-submit, which the operator does not run; remove it"
            conf.warn(key, message, harmless=True)
        elif "$(" in value and not key.startswith(_EXPANDED_BY_THE_KUBELET) and _SHELL_REFERENCE.search(value):
            conf.warn(key, "$(NAME) reaches Spark as it is; for a value from a Secret, use spec.sparkConfSecretRefs")
    _check_placement(job, conf)
    _check_files(conf)
    _check_runtime(job, conf)
    _check_executor_count(conf)


def _why_not_read(location: str) -> str:
    scheme = _SCHEME.match(location)
    if not scheme or scheme[1].lower() == "file":
        return _OWN_DISK
    if scheme[1].lower() == "local":
        return "names a file in the image, but is needed before there is a pod"
    return "is a URL, and the operator downloads nothing"


def check_uris(uris: list[str], path: FieldPath, findings: Findings) -> None:
    """One error for all of them, since they share a field."""
    on_disk, spaced = [], False
    for uri in uris:
        scheme = _SCHEME.match(uri)
        if not scheme or scheme[1].lower() == "file":
            on_disk.append(
                "local:///" + _WHITE_SPACE.sub("%20", uri[scheme.end() if scheme else 0 :][:200].lstrip("/"))
            )
        elif _WHITE_SPACE.search(uri):
            spaced = True
    faults = []
    if on_disk:
        fix = f"write {_some(on_disk)} for a file in the image, from its root, or a URI such as s3a:// or https://"
        faults.append(f"{_OWN_DISK}; {fix}")
    if spaced:
        faults.append("a URI may not hold white space; write %20 for a space")
    if faults:
        findings.error(path, "; and ".join(faults), Difference.OPERATOR_FILES if on_disk else None)


def _some(words: list[str]) -> str:
    more = len(words) - _MOST_NAMED
    return ", ".join(words[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _check_placement(job: ParsedJob, conf: Conf) -> None:
    if conf.values.get(f"{K8S}namespace", job.namespace) != job.namespace:
        message = f"a job runs in its own namespace, {job.namespace}; remove it, and set metadata.namespace"
        conf.refuse(f"{K8S}namespace", message, Difference.OTHER_CLUSTER)
    if conf.values.get("spark.submit.deployMode", "cluster") != "cluster":
        conf.refuse(
            "spark.submit.deployMode", "the driver always runs in its own pod; remove it", Difference.CLIENT_MODE
        )
    if conf.origin(f"{K8S}driver.master")[:2] in (("spec", "sparkConf"), ("spec", "sparkConfigMap")):
        message = "a property may not change the master; move it to spec.driver.kubernetesMaster"
        conf.refuse(f"{K8S}driver.master", message, Difference.OTHER_CLUSTER)
    if not is_dns_subdomain(conf.values.get(f"{K8S}driver.pod.name", "absent")):
        conf.refuse(f"{K8S}driver.pod.name", f"must be a pod's name: {DNS_SUBDOMAIN_RULE}")


def _check_files(conf: Conf) -> None:
    for key in _FILE_LISTS:
        if key in conf:
            check_uris(conf.items(key), conf.origin(key), conf.findings)
    for key in ("spark.kerberos.keytab", "spark.yarn.keytab"):
        if key in conf and not conf.text(key).startswith("local:"):
            fix = "mount the keytab from a Secret and write local:///path/of/the/mount"
            conf.refuse(key, f"{_why_not_read(conf.text(key))}; {fix}", Difference.OPERATOR_FILES)
    if wrong := [repr(each[:100]) for each in conf.items("spark.jars.packages") if not _COORDINATE.fullmatch(each)]:
        conf.refuse("spark.jars.packages", f"{_some(wrong)} must be group:artifact:version")


def _check_runtime(job: ParsedJob, conf: Conf) -> None:
    if conf.text(f"{K8S}pyspark.pythonVersion", "3") != "3":
        key, message = f"{K8S}pyspark.pythonVersion", 'Spark 3.1 dropped Python 2; write "3", or remove it'
        if job.language == "python":
            conf.refuse(key, message, Difference.SPARK_2)
        else:
            conf.warn(key, message, harmless=True)
    if conf.text(f"{K8S}container.image.pullPolicy", "Always") not in _PULL_POLICIES:
        conf.refuse(f"{K8S}container.image.pullPolicy", f"must be one of {', '.join(_PULL_POLICIES)}")
    for role in ROLES:
        key = f"spark.{role}.extraJavaOptions"
        options, faults = conf.values.get(key, ""), []
        if _MAX_HEAP_OPTION.search(options):
            faults.append(f"Spark refuses -Xmx here; set the heap in spec.{role}.memory")
        if role == "executor" and "-Dspark" in options:
            faults.append("Spark refuses -Dspark options here; put them in spec.sparkConf")
        if faults:
            conf.refuse(key, "; and ".join(faults))


def initial_executors(conf: Conf) -> int:
    """How many executors the driver asks for when it starts."""
    keys = ["spark.executor.instances"]
    if conf.flag(f"{DYNAMIC}enabled"):
        keys += [f"{DYNAMIC}initialExecutors", f"{DYNAMIC}minExecutors"]
    return max(conf.integer(key, 0) for key in keys)


def _check_executor_count(conf: Conf) -> None:
    initial_executors(conf)
    if f"{DYNAMIC}maxExecutors" in conf and conf.flag(f"{DYNAMIC}enabled"):
        most = conf.integer(f"{DYNAMIC}maxExecutors", 2**31 - 1, least=1)
        if conf.integer(f"{DYNAMIC}minExecutors", 0) > most:
            conf.refuse(f"{DYNAMIC}minExecutors", f"must not exceed maxExecutors, which is {most}")
        for key in (f"{DYNAMIC}initialExecutors", "spark.executor.instances"):
            if conf.integer(key, 0) > most:
                conf.warn(key, f"exceeds maxExecutors, which is {most}; lower it")
