"""Spark properties whose values are in Secrets.

The kubelet puts each value in an environment variable, and the container's shell hands it to Spark. So no object
holds it, and the operator needs no permission to read Secrets.
"""

import re
import shlex
from collections.abc import Container, Iterator, Mapping

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.core import SecretKeyRef
from sparkwright_sidecar.api.problems import FieldPath, Problem
from sparkwright_sidecar.spark.names import DNS_SUBDOMAIN_RULE, is_dns_subdomain

SecretRefs = Mapping[str, SecretKeyRef]

REDACTION = "spark.redaction.regex"
SPARK_ENV_FILE = "spark-env.sh"

_VARIABLE = "SPARKWRIGHT_SECRET_"
_SPARKS_REDACTION = "(?i)secret|password|token|access[.]?key"
_PROPERTY = re.compile(r"spark\.[^\s=\x00]+")
_SECRET_KEY = re.compile(r"[-._a-zA-Z0-9]{1,253}")


def secret_variables(refs: SecretRefs | None) -> dict[str, str]:
    """For each property, the environment variable that holds its value."""
    return {key: f"{_VARIABLE}{index}" for index, key in enumerate(sorted(refs or ()))}


def has_secret_env(container: Json) -> bool:
    return any(variable["name"].startswith(_VARIABLE) for variable in container.get("env", ()))


def secret_env(refs: SecretRefs | None) -> list[Json]:
    """Those variables, as entries of a container's `env`."""
    return [
        {"name": variable, "valueFrom": {"secretKeyRef": {"name": refs[key].name, "key": refs[key].key}}}
        for key, variable in secret_variables(refs).items()
        if refs
    ]


def secret_conf_words(refs: SecretRefs | None) -> str:
    """Shell words that pass the properties to spark-submit: `--conf 'key='"$VARIABLE" ...`."""
    return " ".join(f'--conf {shlex.quote(f"{key}=")}"${name}"' for key, name in secret_variables(refs).items())


def spark_env_script(refs: SecretRefs) -> str:
    """Lines for spark-env.sh that add the properties to any spark-submit in the container.

    bin/spark-class sources that file before it reads its arguments. The container's own `args` would do, but the
    entry point of Spark's stock image echoes them to the log.
    """
    return before_spark_submit(f'set -- "$1" {secret_conf_words(refs)} "${{@:2}}"')


def before_spark_submit(command: str) -> str:
    """Lines for spark-env.sh, which Spark's other scripts source too."""
    return f'if [ "$1" = org.apache.spark.deploy.SparkSubmit ]; then\n  {command}\nfi\n'


def redaction_regex(refs: SecretRefs, current: str | None = None) -> str:
    """A value for `spark.redaction.regex` that also hides these properties in the UI and the event log."""
    return "|".join([current or _SPARKS_REDACTION, *(re.escape(key) for key in sorted(refs))])


def check_secret_refs(refs: SecretRefs, shaping: Container[str] = ()) -> Iterator[Problem]:
    """What is wrong with any kind's `sparkConfSecretRefs`. `shaping` are the properties that the operator must read."""
    for key, ref in refs.items():
        path = ("spec", "sparkConfSecretRefs", key)
        if not _PROPERTY.fullmatch(key):
            yield Problem(path, 'must be a Spark property: "spark." and a name without spaces or "="')
        elif key in shaping:
            yield Problem(path, "shapes the pods, so it must be in spec.sparkConf")
        yield from check_secret_key(ref, path)


def check_secret_key(ref: SecretKeyRef, path: FieldPath) -> Iterator[Problem]:
    if not is_dns_subdomain(ref.name):
        yield Problem((*path, "name"), f"must name a Secret in this namespace: {DNS_SUBDOMAIN_RULE}")
    if not _SECRET_KEY.fullmatch(ref.key):
        yield Problem((*path, "key"), "must be a key of a Secret: letters, digits, dashes, underscores, dots")
