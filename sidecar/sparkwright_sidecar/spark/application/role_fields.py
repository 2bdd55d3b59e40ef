"""The fields that Kubeflow's webhook puts on a pod. Here they go on the driver's pod and the executors' template."""

import hashlib

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath, suggest
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.application.conf_merge import SCRATCH_PREFIX, scratch_as_properties
from sparkwright_sidecar.spark.application.conf_to_pod import fill_in
from sparkwright_sidecar.spark.application.draft import Fields, PodDraft
from sparkwright_sidecar.spark.application.job import SAMPLE_APPLICATION_ID, ParsedJob
from sparkwright_sidecar.spark.templates import without_repeats

SPARK_CONFIG_MAP_PATH = "/etc/spark/conf"
HADOOP_CONFIG_MAP_PATH = "/etc/hadoop/conf"

_MOUNTING_FIELDS = ("template", "volumeMounts", "sidecars", "initContainers")
_MOST_MISSING_VOLUMES_NAMED = 10


def apply_mounts(job: ParsedJob, draft: PodDraft) -> None:
    spec, fields = job.spec, job.role(draft.role)
    if spec.spark_config_map:
        volume = {"name": "spark-configmap-volume", "configMap": {"name": spec.spark_config_map}}
        draft.mount(volume, SPARK_CONFIG_MAP_PATH, ("spec", "sparkConfigMap"), readOnly=True)
    if spec.hadoop_config_map:
        volume = {"name": "hadoop-configmap-volume", "configMap": {"name": spec.hadoop_config_map}}
        draft.mount(volume, HADOOP_CONFIG_MAP_PATH, ("spec", "hadoopConfigMap"), readOnly=True)
        draft.env.put({"name": "HADOOP_CONF_DIR", "value": HADOOP_CONFIG_MAP_PATH}, ("spec", "hadoopConfigMap"))
    for index, config_map in enumerate(fields.config_maps or ()):
        volume = {"name": _config_map_volume_name(config_map.name), "configMap": {"name": config_map.name}}
        draft.mount(volume, config_map.path, ("spec", draft.role, "configMaps", index), readOnly=True)
    for index, mount in enumerate(fields.volume_mounts or ()):
        if scratch_as_properties(job, draft.role, mount) is None:
            draft.mounts.put(mount, ("spec", draft.role, "volumeMounts", index))


def _config_map_volume_name(name: str) -> str:
    if "." not in name and len(name) <= 59:
        return f"{name}-vol"
    return f"{name.replace('.', '-')[:50].rstrip('-')}-{hashlib.sha256(name.encode()).hexdigest()[:8]}-vol"


def apply_pod_fields(job: ParsedJob, draft: PodDraft) -> None:
    fields, spec, container = job.role(draft.role), draft.spec, draft.container
    at: FieldPath = ("spec", draft.role)
    draft.env.put_all(fields.env, (*at, "env"))
    draft.sidecars.put_all(fields.sidecars, (*at, "sidecars"))
    draft.init_containers.put_all(fields.init_containers, (*at, "initContainers"))
    if fields.ports:
        draft.ports.put_all([port.to_json() for port in fields.ports], (*at, "ports"))
    _extend(container, "envFrom", fields.env_from)
    _extend(spec, "tolerations", fields.tolerations)
    _extend(spec, "tolerations", job.settings.job_defaults.tolerations)
    _extend(spec, "hostAliases", fields.host_aliases)
    for target, field, value in (
        (container, "securityContext", fields.security_context),
        (container, "lifecycle", fields.lifecycle),
        (spec, "podSecurityContext", fields.pod_security_context),
        (spec, "affinity", fields.affinity),
        (spec, "runtimeClassName", fields.runtime_class_name or None),
        (spec, "dnsConfig", fields.dns_config),
        (spec, "terminationGracePeriodSeconds", fields.termination_grace_period_seconds),
        (spec, "shareProcessNamespace", fields.share_process_namespace),
        (spec, "hostNetwork", fields.host_network),
    ):
        if value is not None:
            target.put("securityContext" if field == "podSecurityContext" else field, value, (*at, field))
    if fields.host_network:
        spec.put("dnsPolicy", "ClusterFirstWithHostNet", (*at, "hostNetwork"))
    if fields.priority_class_name:
        spec.put("priorityClassName", fields.priority_class_name, (*at, "priorityClassName"))
        # The API server fills these in from the class, and refuses a pod that disagrees.
        for derived in ("priority", "preemptionPolicy"):
            if spec.values.pop(derived, None) is not None:
                draft.findings.overridden(spec.origin(derived), (*at, "priorityClassName"))


def _extend(target: Fields, field: str, entries: list[Json] | None) -> None:
    if entries:
        target.values[field] = without_repeats([*target.values.get(field, ()), *entries])


def _mounts_of(draft: PodDraft) -> list[tuple[str, FieldPath]]:
    """Each use of a volume by any container of the pod: its name, and where it is written."""
    uses = [(mount["name"], draft.mounts.origins[key]) for key, mount in draft.mounts.by_key.items()]
    for index, device in enumerate(draft.container.values.get("volumeDevices", ())):
        uses.append((device["name"], (*draft.container.origin("volumeDevices"), index)))
    for others in (draft.sidecars, draft.init_containers):
        for key, container in others.by_key.items():
            for field in ("volumeMounts", "volumeDevices"):
                for index, mount in enumerate(container.get(field, ())):
                    uses.append((mount["name"], (*others.origins[key], field, index)))
    return uses


def attach_volumes(job: ParsedJob, draft: PodDraft) -> set[str]:
    """Give the pod those of spec.volumes that it mounts. Returns the names that its containers ask for."""
    # A mount that comes with its own volume, as Spark's do, does not ask for one of spec.volumes that shares its name.
    uses = [(name, origin) for name, origin in _mounts_of(draft) if origin[2:3] and origin[2] in _MOUNTING_FIELDS]
    mounted = {name for name, _ in uses}
    in_properties = {
        mount["name"]
        for mount in job.role(draft.role).volume_mounts or ()
        if scratch_as_properties(job, draft.role, mount) is not None
    }
    for index, volume in enumerate(job.spec.volumes or ()):
        name = volume["name"]
        if name in mounted and name not in in_properties:
            if draft.volumes.origins.get(name) == ():
                message = f"{name} is Spark's own in the {draft.role}'s pod; choose another name, or mount it there"
                draft.findings.error(("spec", "volumes", index, "name"), message)
            draft.volumes.put(volume, ("spec", "volumes", index))
    missing = [(name, origin) for name, origin in uses if name not in draft.volumes.by_key]
    for name, origin in missing[:_MOST_MISSING_VOLUMES_NAMED]:
        hint = suggest(name[:70], [volume["name"][:70] for volume in job.spec.volumes or ()])
        message = f"no volume is named {name[:70]!r}{hint or '; add it to spec.volumes, or remove the mount'}"
        is_dropped_by_kubeflow = origin[2] == "volumeMounts" and not name.startswith(SCRATCH_PREFIX)
        difference = Difference.UNDECLARED_VOLUME if is_dropped_by_kubeflow else None
        draft.findings.error((*origin, "name"), message, difference)
    return mounted | in_properties


def check_pod(draft: PodDraft) -> None:
    """The API server's rules that are most often broken. An executor's breach would show only in the driver's log."""
    findings = draft.findings
    for fields in (draft.labels, draft.node_selector):
        for key, value in fields.values.items():
            if origin := fields.origin(key):
                executor_id = "1" if draft.role == "executor" else ""
                findings.check_label(origin, key, fill_in(value, SAMPLE_APPLICATION_ID, executor_id))
    for key in draft.annotations.values:
        findings.check_label(draft.annotations.origin(key), key)
    for name in draft.volumes.by_key:
        if (origin := draft.volumes.origins[name]) and not names.is_dns_label(name):
            findings.error(origin, f"{name[:70]!r} is not a valid name for a volume: {names.DNS_LABEL_RULE}")
    for key, port in draft.ports.by_key.items():
        if (origin := draft.ports.origins[key]) and port.get("name") and not names.is_port_name(port["name"]):
            findings.error(origin, f"{port['name'][:70]!r} is not a valid name for a port: {names.PORT_NAME_RULE}")
    taken = {draft.container.values["name"]}
    for others in (draft.sidecars, draft.init_containers):
        for name, container in others.by_key.items():
            origin = others.origins[name]
            if name in taken:
                findings.error((*origin, "name"), "is the name of another container of the pod; choose another")
            elif not names.is_dns_label(name):
                findings.error((*origin, "name"), f"must be {names.DNS_LABEL_RULE}")
            if not container.get("image"):
                findings.error((*origin, "image"), "is required; add it")
            taken.add(name)
