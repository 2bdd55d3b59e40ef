"""What the old operator's environment and mounts did to schedules and jobs. Here they would do nothing."""

import posixpath
import re

from sparkwright.importers.notes import Verdict
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule
from sparkwright_sidecar.spark.schedule.zones import find_zone

_LOCAL_TIME = "/etc/localtime"
_SPARK_CONF = re.compile(r"/opt/spark/conf(?:/|$)")
_ZONE_FOLDER = re.compile(r"^(?:/.*/zoneinfo/)?(?:posix/)?")
_SET_THE_ZONE = "set defaultTimeZone to that zone, or schedules that name none move to UTC"
_SPARK_FILES = (
    "gave every job its spark-defaults.conf and other files; use jobDefaults.sparkConf or spec.sparkConfigMap"
)
# Spark reads these in the process that submits a job.
_READ_BY_SPARK = {
    "SPARK_CONF_DIR": _SPARK_FILES,
    "HADOOP_CONF_DIR": "gave every job its Hadoop files; put them in a ConfigMap, and name it in spec.hadoopConfigMap",
    "PYSPARK_PYTHON": "chose every job's Python; set spark.pyspark.python in jobDefaults.sparkConf",
    "PYSPARK_DRIVER_PYTHON": "chose every driver's Python; set spark.pyspark.driver.python in jobDefaults.sparkConf",
    "SPARK_USER": "was every driver's user; set spark.kubernetes.driverEnv.SPARK_USER in jobDefaults.sparkConf",
}


def carry_time_zone(source: Source, target: Target) -> None:
    """Kubeflow reads a schedule that names no zone as Go does: by TZ, else by /etc/localtime, else in UTC."""
    variables = [(at, entry) for at, entry in _entries(target, "env") if entry.get("name") == "TZ"]
    mounts = [(at, entry) for at, entry in _entries(target, "volumeMounts") if _mounted_at(entry) == _LOCAL_TIME]
    at, variable = variables[-1] if variables else ((), {})
    text = str(variable.get("value") or "").removeprefix(":")
    if variables and text != _LOCAL_TIME:
        if variable.get("valueFrom") or "$(" in text:
            source.lose(at, f"TZ gets its value in the cluster; {_SET_THE_ZONE}")
        elif text:
            _put_zone(source, target, at, text)
        return
    if target.get("envFrom"):
        target.note("envFrom", Verdict.CHECK, f"is not read; if it holds TZ, {_SET_THE_ZONE}")
    for at, mount in mounts:
        if "/zoneinfo/" in (file := _file_of(mount, target)):
            _put_zone(source, target, at, file)
        else:
            source.lose(at, f"{_LOCAL_TIME} gave the schedules their zone; {_SET_THE_ZONE}")


def drop_what_jobs_inherited(source: Source, target: Target) -> None:
    for at, mount in _entries(target, "volumeMounts"):
        if _SPARK_CONF.match(_mounted_at(mount)):
            source.lose(at, f"/opt/spark/conf {_SPARK_FILES}")
    for at, variable in _entries(target, "env"):
        name = str(variable.get("name"))
        # A driver's user is spark here too.
        if name in _READ_BY_SPARK and variable != {"name": "SPARK_USER", "value": "spark"}:
            source.lose(at, f"{name} {_READ_BY_SPARK[name]}")
    for key in ("env", "volumeMounts"):
        _remove_moved(source, target, key)
    for key in ("env", "envFrom", "volumeMounts"):
        if target.get(key):
            target.note(key, Verdict.CHECK, "reaches no job: the operator runs no spark-submit and downloads nothing")


def _put_zone(source: Source, target: Target, at: FieldPath, text: str) -> None:
    name = _ZONE_FOLDER.sub("", text)
    try:
        find_zone(name)
    except InvalidSchedule as unknown:
        if source.is_template(name):
            target.put("defaultTimeZone", name, source.origin(at))
            return
        if text.startswith("/"):
            source.lose(at, f"the file {text[:100]} gave the schedules their zone; {_SET_THE_ZONE}")
            return
        # Go reads no POSIX rule such as CET-1CEST.
        message = f"the old operator fell back to UTC, where schedules stay unless you set defaultTimeZone: {unknown}"
        source.lose(at, message)
    else:
        target.put("defaultTimeZone", name, source.origin(at))


def _entries(target: Target, key: str) -> list[tuple[FieldPath, Json]]:
    """Each with its path in the source."""
    at = target.origin(key).path or ()
    return [((*at, index), entry) for index, entry in enumerate(target.get(key) or ()) if isinstance(entry, dict)]


def _remove_moved(source: Source, target: Target, key: str) -> None:
    """The entries that became defaultTimeZone, or were listed as not carried."""
    gone = {note.origin.path for note in source.notes if note.verdict is Verdict.NOT_CARRIED}
    gone.add(target.origin("defaultTimeZone").path)
    at = target.origin(key).path or ()
    if entries := target.get(key):
        entries[:] = [entry for index, entry in enumerate(entries) if (*at, index) not in gone]
        if not entries:
            target.remove(key)


def _mounted_at(mount: Json) -> str:
    return posixpath.normpath(str(mount.get("mountPath")))


def _file_of(mount: Json, target: Target) -> str:
    """The node's file that is mounted, if it is one."""
    for _, volume in _entries(target, "volumes"):
        if volume.get("name") == mount.get("name") and isinstance(host := volume.get("hostPath"), dict):
            return posixpath.normpath(posixpath.join(str(host.get("path")), str(mount.get("subPath") or "")))
    return ""
