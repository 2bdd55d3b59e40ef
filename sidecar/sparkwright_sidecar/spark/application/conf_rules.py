"""Properties that cannot work here, or that would turn the operator against its own files, credentials or cluster."""

import re

from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import DYNAMIC, ENV_PREFIX
from sparkwright_sidecar.spark.application.findings import Findings
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob
from sparkwright_sidecar.spark.names import DNS_SUBDOMAIN_RULE, is_dns_subdomain

NO_MAIN_FILE = "spark-internal"

_OWN_DISK = "names a file on the operator's disk, which a job may not read"
_USE_ACCOUNT = "the driver signs in as its ServiceAccount: set spec.driver.serviceAccount"
_NO_JVM = "needs a JVM in the operator to load the classes"
_REFUSED = {
    "spark.master": "a job runs in the operator's own cluster; remove it",
    "spark.driver.bindAddress": "the driver binds to its pod's address; remove it",
    f"{K8S}driver.podTemplateFile": f"{_OWN_DISK}; put the template in spec.driver.template",
    f"{K8S}executor.podTemplateFile": f"{_OWN_DISK}; put the template in spec.executor.template",
    f"{K8S}kerberos.krb5.path": f"{_OWN_DISK}; name a ConfigMap in {K8S}kerberos.krb5.configMapName",
    f"{K8S}driver.pod.featureSteps": f"{_NO_JVM}; use spec.driver.template, or spec.batchScheduler for Volcano",
    f"{K8S}driver.pod.excludedFeatureSteps": "every step of the driver's pod is always built; remove it",
    f"{K8S}driver.securityContext.allowPrivilegeEscalation": "set it in spec.driver.securityContext",
    f"{K8S}scheduler.volcano.podGroupTemplateFile": f"{_OWN_DISK}; use spec.batchSchedulerOptions",
    **{
        f"{K8S}authenticate.{who}oauthToken{ending}": f"credentials may not be set here; {_USE_ACCOUNT}"
        for who in ("", "driver.", "executor.", "submission.")
        for ending in ("", "File")
    },
    **{
        f"{K8S}authenticate.driver.{file}": f"{_OWN_DISK}; mount it and set {K8S}authenticate.driver.mounted.{file}"
        for file in ("caCertFile", "clientKeyFile", "clientCertFile")
    },
}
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
_WHITE_SPACE = re.compile(r"\s")
_SHELL_REFERENCE = re.compile(r"\$\([A-Za-z_]\w*\)")
# These become environment variables, in which the kubelet does fill in $(NAME).
_EXPANDED_BY_THE_KUBELET = (*ENV_PREFIX.values(), "spark.executor.extraJavaOptions")
_PULL_POLICIES = ("Always", "IfNotPresent", "Never")
_MAX_HEAP_OPTION = re.compile(r"""(?:^|[\s"'])-Xmx""")


def check_conf(job: ParsedJob, conf: Conf) -> None:
    """Report what is wrong, and drop what Spark would."""
    for key, value in list(conf.values.items()):
        if key in _REFUSED:
            conf.refuse(key, _REFUSED[key])
            conf.drop(key)
        elif not key.startswith("spark."):
            conf.warn(key, 'has no effect: Spark reads only keys that start with "spark."; Hadoop\'s go in hadoopConf')
            conf.drop(key)
        elif key.startswith(_FOR_THE_SUBMITTER):
            conf.warn(key, "has no effect: it configures spark-submit, which the operator does not run; remove it")
        elif "$(" in value and not key.startswith(_EXPANDED_BY_THE_KUBELET) and _SHELL_REFERENCE.search(value):
            conf.warn(key, "$(NAME) reaches Spark as it is; for a value from a Secret, use spec.sparkConfSecretRefs")
    _check_placement(job, conf)
    _check_files(conf)
    _check_runtime(job, conf)
    _check_executor_count(conf)


def check_uri(uri: str, path: FieldPath, findings: Findings) -> None:
    scheme = _SCHEME.match(uri)
    if not scheme or scheme[1].lower() == "file":
        in_image = "local:///" + uri[scheme.end() if scheme else 0 :][:200].lstrip("/")
        fix = f"write {in_image} for a file in the image, or a URI such as s3a:// or https://"
        findings.error(path, f"{_OWN_DISK}; {fix}")
    elif _WHITE_SPACE.search(uri):
        findings.error(path, "a URI may not hold white space; write %20 for a space")


def _check_placement(job: ParsedJob, conf: Conf) -> None:
    if conf.values.get(f"{K8S}namespace", job.namespace) != job.namespace:
        conf.refuse(f"{K8S}namespace", f"a job runs in its own namespace, {job.namespace}; remove it")
    if conf.values.get("spark.submit.deployMode", "cluster") != "cluster":
        conf.refuse("spark.submit.deployMode", "the driver always runs in its own pod; remove it")
    if conf.origin(f"{K8S}driver.master")[:2] in (("spec", "sparkConf"), ("spec", "sparkConfigMap")):
        conf.refuse(f"{K8S}driver.master", "a property may not change the master; use spec.driver.kubernetesMaster")
    if not is_dns_subdomain(conf.values.get(f"{K8S}driver.pod.name", "absent")):
        conf.refuse(f"{K8S}driver.pod.name", f"must be a pod's name: {DNS_SUBDOMAIN_RULE}")


def _check_files(conf: Conf) -> None:
    for key in _FILE_LISTS:
        for uri in conf.items(key):
            check_uri(uri, conf.origin(key), conf.findings)
    for key in ("spark.kerberos.keytab", "spark.yarn.keytab"):
        if key in conf and not conf.text(key).startswith("local:"):
            conf.refuse(key, f"{_OWN_DISK}; mount the keytab from a Secret and write local:///path/of/the/mount")
    for coordinate in conf.items("spark.jars.packages"):
        parts = coordinate.replace("/", ":").split(":")
        if len(parts) != 3 or not all(parts):
            conf.refuse("spark.jars.packages", f"{coordinate[:100]!r} must be group:artifact:version")


def _check_runtime(job: ParsedJob, conf: Conf) -> None:
    if conf.text(f"{K8S}pyspark.pythonVersion", "3") != "3":
        tell = conf.refuse if job.language == "python" else conf.warn
        tell(f"{K8S}pyspark.pythonVersion", 'Spark 3.1 dropped Python 2; write "3", or remove it')
    if conf.text(f"{K8S}container.image.pullPolicy", "Always") not in _PULL_POLICIES:
        conf.refuse(f"{K8S}container.image.pullPolicy", f"must be one of {', '.join(_PULL_POLICIES)}")
    for role in ROLES:
        key = f"spark.{role}.extraJavaOptions"
        if _MAX_HEAP_OPTION.search(conf.values.get(key, "")):
            conf.refuse(key, f"Spark refuses -Xmx here; set the heap in spec.{role}.memory")
    if "-Dspark" in conf.values.get("spark.executor.extraJavaOptions", ""):
        conf.refuse("spark.executor.extraJavaOptions", "Spark refuses -Dspark options here; put them in spec.sparkConf")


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
