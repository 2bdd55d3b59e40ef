"""What Spark puts on a pod of either role because of a property: labels, placement, environment."""

import re
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.core import SecretKeyRef
from sparkwright_sidecar.api.labels import SPARK_ROLE
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import ENV_PREFIX, own_labels
from sparkwright_sidecar.spark.application.draft import Entries, Fields, PodDraft
from sparkwright_sidecar.spark.application.findings import OURS, is_written
from sparkwright_sidecar.spark.application.job import K8S, ParsedJob, Role
from sparkwright_sidecar.spark.inheritance import RESERVED_LABELS
from sparkwright_sidecar.spark.secret_refs import check_secret_key

_EXECUTOR_VARIABLE = re.compile(r"[-._a-zA-Z][-._a-zA-Z0-9]*")


class FromConf(NamedTuple):
    """An entry that Spark derives from these properties. On an executor it is the driver that adds it."""

    entries: Entries
    entry: Json
    keys: tuple[str, ...]


def start_draft(job: ParsedJob, conf: Conf, role: Role) -> PodDraft:
    """The role's template, with the image, account, labels and placement that the properties give."""
    container_name = conf.text(f"{K8S}{role}.podTemplateContainerName") or f"spark-kubernetes-{role}"
    draft = PodDraft(role, job.role(role).template, container_name, conf.findings)
    _apply_image(conf, draft)
    _apply_account(conf, draft)
    _apply_metadata(job, conf, draft)
    _apply_placement(job, conf, draft)
    draft.spec.put("restartPolicy", "Never")
    # Each Service of the namespace would add variables, and a few thousand keep any process from starting.
    draft.spec.default("enableServiceLinks", False)
    return draft


def _beats_template(conf: Conf, key: str, fields: Fields, field: str) -> bool:
    """A property beats the template, unless it is only a default."""
    return key in conf and (field not in fields.values or is_written(conf.origin(key)))


def _apply_image(conf: Conf, draft: PodDraft) -> None:
    role_key = f"{K8S}{draft.role}.container.image"
    key = conf.first_of(role_key, f"{K8S}container.image")
    container = draft.container
    if not container.values.get("image"):
        container.values.pop("image", None)
    if _beats_template(conf, key, container, "image"):
        container.put("image", conf.text(key).strip(), conf.origin(key))
    elif "image" in container.values:
        conf.put(role_key, container.values["image"], container.origin("image"))
    if not container.values.get("image") and not (key in conf and draft.findings.errors):
        draft.findings.error(
            ("spec", "image"), "is required, unless the operator's jobDefaults.image gives one; add it"
        )
    policy = f"{K8S}container.image.pullPolicy"
    chosen, origin = conf.text(policy, "IfNotPresent"), conf.origin(policy)
    if is_written(origin):
        container.put("imagePullPolicy", chosen, origin)
    else:
        container.impose("imagePullPolicy", chosen, origin, "move it to spec.imagePullPolicy")


def _apply_account(conf: Conf, draft: PodDraft) -> None:
    key = f"{K8S}authenticate.{draft.role}.serviceAccountName"
    spec = draft.spec
    if old_spelling := spec.values.pop("serviceAccount", None):
        spec.default("serviceAccountName", old_spelling, spec.origin("serviceAccount"))
    if _beats_template(conf, key, spec, "serviceAccountName"):
        spec.put("serviceAccountName", conf.text(key), conf.origin(key))
    elif account := spec.values.get("serviceAccountName"):
        # Or Spark would give the executors the driver's account, whatever their template says.
        conf.put(key, account, spec.origin("serviceAccountName"))
    if (account := spec.values.get("serviceAccountName")) and not names.is_dns_subdomain(account):
        message = f"must name a ServiceAccount in the job's namespace: {names.DNS_SUBDOMAIN_RULE}"
        draft.findings.error(spec.origin("serviceAccountName"), message)


def _lay_over(conf: Conf, prefix: str, fields: Fields) -> None:
    for name, value in conf.under(prefix).items():
        origin = conf.origin(prefix + name)
        if name in fields.values and origin[:1] == ("jobDefaults",) and is_written(fields.origin(name)):
            conf.put(prefix + name, fields.values[name], fields.origin(name))
        else:
            fields.put(name, value, origin)


def _apply_metadata(job: ParsedJob, conf: Conf, draft: PodDraft) -> None:
    prefix, defaults = f"{K8S}{draft.role}.label.", job.settings.job_defaults
    _lay_over(conf, prefix, draft.labels)
    _lay_over(conf, f"{K8S}{draft.role}.annotation.", draft.annotations)
    for name, value in defaults.labels.items():
        draft.labels.default(name, value, ("jobDefaults", "labels", name))
    for name, value in defaults.annotations.items():
        draft.annotations.default(name, value, ("jobDefaults", "annotations", name))
    ours = {**own_labels(job), SPARK_ROLE: draft.role, "spark-version": job.spec.spark_version}
    for name in sorted(RESERVED_LABELS.intersection(draft.labels.values)):
        draft.findings.overridden(draft.labels.origin(name), OURS, harmless=ours.get(name) == draft.labels.values[name])
        del draft.labels.values[name]
        conf.drop(prefix + name)
    for name, value in own_labels(job).items():
        draft.labels.put(name, value)
        conf.put(prefix + name, value)


def _apply_placement(job: ParsedJob, conf: Conf, draft: PodDraft) -> None:
    _lay_over(conf, f"{K8S}{draft.role}.node.selector.", draft.node_selector)
    for name, value in conf.under(f"{K8S}node.selector.").items():
        role_key, key = f"{K8S}{draft.role}.node.selector.{name}", f"{K8S}node.selector.{name}"
        # A selector for both roles is meant to be refined by one role's.
        if role_key in conf and (is_written(conf.origin(role_key)) or not is_written(conf.origin(key))):
            continue
        if _beats_template(conf, key, draft.node_selector, name):
            draft.node_selector.put(name, value, conf.origin(key))
        if role_key in conf or draft.node_selector.values[name] != value:
            conf.amend(role_key, draft.node_selector.values[name])
    for name, value in job.settings.job_defaults.node_selector.items():
        draft.node_selector.default(name, value, ("jobDefaults", "nodeSelector", name))

    role_key = f"{K8S}{draft.role}.scheduler.name"
    key = conf.first_of(role_key, f"{K8S}scheduler.name")
    if _beats_template(conf, key, draft.spec, "schedulerName"):
        draft.spec.put("schedulerName", conf.text(key), conf.origin(key))
    elif key in conf:
        conf.put(role_key, draft.spec.values["schedulerName"], draft.spec.origin("schedulerName"))


def apply_plain_env(conf: Conf, draft: PodDraft) -> list[FromConf]:
    prefix = ENV_PREFIX[draft.role]
    added = []
    for name, value in conf.under(prefix).items():
        if draft.role == "executor" and not _EXECUTOR_VARIABLE.fullmatch(name):
            conf.refuse(prefix + name, "must be a variable's name: letters, digits, dashes, underscores and dots")
        added += _put_variable(conf, draft, prefix + name, {"name": name, "value": value})
    return added


def apply_secret_env(conf: Conf, draft: PodDraft) -> list[FromConf]:
    prefix = f"{K8S}{draft.role}.secretKeyRef."
    added = []
    for name, value in conf.under(prefix).items():
        secret, _, key = value.partition(":")
        if any(check_secret_key(SecretKeyRef.model_construct(name=secret, key=key), ())):
            conf.refuse(prefix + name, "must name a Secret in the job's namespace and one of its keys, as name:key")
        source = {"secretKeyRef": {"name": secret, "key": key}}
        added += _put_variable(conf, draft, prefix + name, {"name": name, "valueFrom": source})
    return added


def _put_variable(conf: Conf, draft: PodDraft, key: str, entry: Json) -> list[FromConf]:
    if not is_written(conf.origin(key)) and is_written(draft.env.origins.get(entry["name"], OURS)):
        conf.drop(key)
        return []
    draft.env.put(entry, conf.origin(key))
    return [FromConf(draft.env, entry, (key,))]


def fill_in(text: str, application_id: str, executor_id: str = "") -> str:
    """Spark's placeholders in a label or an annotation."""
    return text.replace("{{APP_ID}}", application_id).replace("{{EXECUTOR_ID}}", executor_id) if "{{" in text else text
