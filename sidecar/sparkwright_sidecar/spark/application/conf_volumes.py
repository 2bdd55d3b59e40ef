"""The volumes that Spark derives from properties: Secrets, `spark.kubernetes.<role>.volumes.*`, scratch space."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import SCRATCH_PREFIX
from sparkwright_sidecar.spark.application.conf_to_pod import FromConf
from sparkwright_sidecar.spark.application.draft import PodDraft
from sparkwright_sidecar.spark.application.job import K8S, ParsedJob

ON_DEMAND = "OnDemand"

# For each type, its required options and its optional ones.
_OPTIONS = {
    "hostPath": (("path",), ("type",)),
    "emptyDir": ((), ("medium", "sizeLimit")),
    "nfs": (("path", "server"), ()),
    "persistentVolumeClaim": (("claimName",), ()),
}


def apply_secret_volumes(conf: Conf, draft: PodDraft) -> list[FromConf]:
    prefix = f"{K8S}{draft.role}.secrets."
    added = []
    for secret, path in conf.under(prefix).items():
        key = prefix + secret
        if not names.is_dns_subdomain(secret):
            conf.refuse(key, f"must name a Secret in the job's namespace: {names.DNS_SUBDOMAIN_RULE}")
            continue
        usable = names.is_dns_label(f"{secret}-volume")
        name = f"{secret}-volume" if usable else names.service_name(secret, "volume")
        volume = {"name": name, "secret": {"secretName": secret}}
        mount = draft.mount(volume, path, conf.origin(key))
        if usable:
            added += [FromConf(draft.mounts, mount, (key,)), FromConf(draft.volumes, volume, (key,))]
        else:
            # Spark would name the volume invalidly, so the pod template carries this one.
            conf.drop(key)
    return added


def apply_conf_volumes(job: ParsedJob, conf: Conf, draft: PodDraft, stem: str) -> tuple[list[FromConf], list[Json]]:
    """Returns what it added to the pod, and the claims to create, without namespace or Spark's label."""
    prefix = f"{K8S}{draft.role}.volumes."
    groups: dict[tuple[str, str], dict[str, str]] = {}
    for rest, value in conf.under(prefix).items():
        kind, name, setting = [*rest.split(".", 2), "", ""][:3]
        groups.setdefault((kind, name), {})[setting] = value
    added, claims = [], []
    for index, ((kind, name), settings) in enumerate(sorted(groups.items())):
        own = f"{prefix}{kind}.{name}."
        keys = tuple((own + setting).rstrip(".") for setting in settings)
        if not _is_complete(conf, keys[0], own, kind, settings):
            continue
        required, optional = _OPTIONS[kind]
        source: Json = {
            option: settings[f"options.{option}"] for option in required + optional if f"options.{option}" in settings
        }
        conf.quantity(f"{own}options.sizeLimit")
        options: Json = {
            field: settings[f"mount.{field}"] for field in ("subPath", "subPathExpr") if f"mount.{field}" in settings
        }
        if conf.flag(f"{own}mount.readOnly"):
            options["readOnly"] = True
        if kind == "persistentVolumeClaim":
            source["claimName"] = source["claimName"].replace(ON_DEMAND, f"{stem}-pvc-{index}")
            if "readOnly" in options:
                source["readOnly"] = True
            if "options.storageClass" in settings and "options.sizeLimit" in settings:
                claims.append(_claim(job, conf, source["claimName"], settings))
        volume = {"name": name, kind: source}
        mount = draft.mount(volume, settings["mount.path"], conf.origin(f"{own}mount.path"), **options)
        added += [FromConf(draft.mounts, mount, keys), FromConf(draft.volumes, volume, keys)]
    return added, claims


def _is_complete(conf: Conf, key: str, own: str, kind: str, settings: dict[str, str]) -> bool:
    if kind not in _OPTIONS:
        conf.refuse(key, f"Spark knows only the volume types {', '.join(_OPTIONS)}; put others in spec.volumes")
        return False
    needed = ["mount.path", *(f"options.{option}" for option in _OPTIONS[kind][0])]
    what = "this volume"
    if ON_DEMAND in settings.get("options.claimName", ""):
        needed += ["options.storageClass", "options.sizeLimit"]
        key, what = f"{own}options.claimName", f"an {ON_DEMAND} claim"
    if missing := [own + setting for setting in needed if setting not in settings]:
        conf.refuse(key, f"{what} also needs {' and '.join(missing)}; add {'them' if missing[1:] else 'it'}")
    return not missing


def _claim(job: ParsedJob, conf: Conf, name: str, settings: dict[str, str]) -> Json:
    metadata: Json = {"name": name}
    for field, prefix in (("labels", "label."), ("annotations", "annotation.")):
        if entries := {key.removeprefix(prefix): value for key, value in settings.items() if key.startswith(prefix)}:
            metadata[field] = entries
    # Only CSI volumes have ReadWriteOncePod, and a job for Spark 3 never asked for it.
    legacy = conf.flag(f"{K8S}legacy.useReadWriteOnceAccessMode", job.version < (4, 0))
    spec = {
        "accessModes": ["ReadWriteOnce" if legacy else "ReadWriteOncePod"],
        "storageClassName": settings["options.storageClass"],
        "resources": {"requests": {"storage": settings["options.sizeLimit"]}},
    }
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}


def apply_scratch_space(conf: Conf, draft: PodDraft, default_directory: str) -> list[FromConf]:
    """Mounts named spark-local-dir-*, or else an emptyDir for each of spark.local.dir."""
    added = []
    paths = [mount["mountPath"] for mount in draft.mounts.by_key.values() if mount["name"].startswith(SCRATCH_PREFIX)]
    if not paths:
        paths = conf.items("spark.local.dir") or [default_directory]
        source = {"medium": "Memory"} if conf.flag(f"{K8S}local.dirs.tmpfs") else {}
        for number, path in enumerate(paths, 1):
            volume = {"name": f"{SCRATCH_PREFIX}{number}", "emptyDir": dict(source)}
            mount = {"name": volume["name"], "mountPath": path}
            fix = f"for scratch space, mount a volume whose name starts with {SCRATCH_PREFIX} in the Spark container"
            draft.volumes.reserve(volume, fix)
            draft.mounts.reserve(mount, fix)
            added += [FromConf(draft.mounts, mount, ()), FromConf(draft.volumes, volume, ())]
    variable = {"name": "SPARK_LOCAL_DIRS", "value": ",".join(paths)}
    draft.env.put(variable)
    return [*added, FromConf(draft.env, variable, ())]
