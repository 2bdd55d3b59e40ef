"""Which SparkHistoryServer a manifest logs to."""

from collections.abc import Iterator

from sparkwright.lint.neighbours import Neighbours
from sparkwright.lint.operator import Operator
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CONNECT, HISTORY, SCHEDULE, Kind
from sparkwright_sidecar.api.problems import FieldPath, Problem, suggest
from sparkwright_sidecar.spark.application.raw_spec import mapping
from sparkwright_sidecar.spark.history.event_log import needs_server, server_name

_FIELDS: dict[Kind, FieldPath] = {
    APPLICATION: ("spec", "historyServer"),
    SCHEDULE: ("spec", "template", "historyServer"),
    CONNECT: ("spec", "historyServer"),
}


def server_of(obj: Json, kind: Kind, operator: Operator, namespace: str) -> str:
    """The name, from its spec or from the operator's defaults; else empty."""
    return server_name(_written(obj, kind), operator.settings.for_namespace(namespace)) if kind in _FIELDS else ""


def awaited_server(obj: Json, kind: Kind, operator: Operator, namespace: str) -> str:
    """Like `server_of`, but empty where its sparkConf lets it start without the server."""
    if not (name := server_of(obj, kind, operator, namespace)):
        return ""
    own = {key: str(value) for key, value in mapping(_spec(obj, kind).get("sparkConf")).items()}
    return name if needs_server(own, is_named=bool(_written(obj, kind))) else ""


class Servers(Neighbours):
    """The SparkHistoryServers among the files."""

    def wanted_by(self, obj: Json, kind: Kind, operator: Operator) -> tuple[str, str]:
        """The namespace and the name, which is empty if it logs to none."""
        namespace = self._place(obj)
        return namespace, server_of(obj, kind, operator, namespace)

    def find(self, obj: Json, kind: Kind, operator: Operator, folder: str = "") -> Json | None:
        """The one that it logs to."""
        return self.named_by(obj, self.wanted_by(obj, kind, operator)[1], folder)

    def check_name(self, obj: Json, kind: Kind) -> Iterator[Problem]:
        """A name that is like none of them is taken for a server that is defined elsewhere."""
        name, known = kind in _FIELDS and _written(obj, kind), self._by_namespace.get(self._place(obj), {})
        if isinstance(name, str) and name not in known and (hint := suggest(name, known)):
            message = f"names no {HISTORY.name} among the files, and this waits unless the cluster has it{hint}"
            yield Problem(_FIELDS[kind], message, "warning")


def check_controller(obj: Json, kind: Kind, operator: Operator) -> Iterator[Problem]:
    is_off = operator.controllers is not None and HISTORY.controller not in operator.controllers
    if is_off and kind in _FIELDS and _written(obj, kind):
        fix = f'add "{HISTORY.controller}" to controllers'
        yield Problem(_FIELDS[kind], f"the values run no history server, so this would wait; {fix}", "warning")


def _written(obj: Json, kind: Kind) -> object:
    return _spec(obj, kind).get("historyServer")


def _spec(obj: Json, kind: Kind) -> Json:
    for step in _FIELDS[kind][:-1]:
        obj = mapping(obj.get(str(step)))
    return obj
