"""What the operator's values mean for a manifest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sparkwright.values.model import Values
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.problems import Problem, suggest
from sparkwright_sidecar.api.settings import Settings

DEFAULT_NAMESPACE = "default"


@dataclass(frozen=True)
class Operator:
    settings: Settings = field(default_factory=Settings)
    # None where anything may be watched: there are no values, they name all namespaces, or a selector decides.
    namespaces: frozenset[str] | None = None
    controllers: frozenset[str] | None = None

    @classmethod
    def of(cls, values: Values, others: Sequence[Values] = ()) -> "Operator":
        """`others` are further installs or environments; an object is watched if any of them watches it."""
        installs = (values, *others)
        lists = [install.job_namespaces() for install in installs]
        is_open = not all(lists) or any(install.spark_job_namespace_selector for install in installs)
        return cls(
            values.settings(),
            None if is_open else frozenset(name for names in lists for name in names),
            frozenset(name for install in installs for name in install.controllers),
        )

    def check_watched(self, kind: Kind, namespace: str | None) -> list[Problem]:
        if self.controllers is not None and kind.controller not in self.controllers:
            fix = f'add "{kind.controller}" to controllers, unless another operator runs this kind'
            return [Problem(("kind",), f"the values do not turn on its controller; {fix}", "warning")]
        if namespace is None or self.namespaces is None or namespace in self.namespaces:
            return []
        watched = ", ".join(sorted(self.namespaces)[:10]) + (", ..." if len(self.namespaces) > 10 else "")
        message = (
            f'the operator does not watch "{namespace}", so this would never run; '
            f"add it to sparkJobNamespaces, or use one of: {watched}{suggest(namespace, self.namespaces)}"
        )
        return [Problem(("metadata", "namespace"), message)]

    def namespace_notes(self, namespace: str | None) -> list[str]:
        """For a manifest that will go there; None if nothing says where."""
        if namespace is not None or self.settings.namespace_settings.keys() <= {DEFAULT_NAMESPACE}:
            return []
        return [
            f"A manifest with no namespace gets the settings of `{DEFAULT_NAMESPACE}`. "
            "To apply another entry of namespaceSettings, name its namespace with -n."
        ]
