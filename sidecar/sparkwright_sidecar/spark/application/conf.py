"""Spark properties that remember which field each came from, so that a problem names that field."""

import math
import re

from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.limits import WRITTEN
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.application.findings import OURS, Findings
from sparkwright_sidecar.spark.sizes import parse_quantity, spark_mebibytes

_REFERENCE = re.compile(r"\$\{(?:(\w{1,20}):)?([^\s}]{1,300})\}")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_MOST_EXPANSIONS = 100
_LONGEST_EXPANSION = 65536
# Thousands of keys may each refer to one long value.
_MOST_EXPANDED = 32 * _LONGEST_EXPANSION


class Conf:
    """The readers report a bad value and return the default, so one reading finds every problem."""

    def __init__(self, findings: Findings, *, binary_units: bool = False) -> None:
        self.values: dict[str, str] = {}
        self.origins: dict[str, FieldPath] = {}
        self.findings = findings
        self._binary_units = binary_units
        self._joined_keys: str | None = None
        self._expanded = 0

    def copy(self, findings: Findings) -> "Conf":
        twin = Conf(findings, binary_units=self._binary_units)
        twin.values, twin.origins = self.values.copy(), self.origins.copy()
        return twin

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def origin(self, key: str) -> FieldPath:
        return self.origins.get(key, OURS)

    def first_of(self, *keys: str) -> str:
        """The first of the keys that is set, else the last."""
        for key in keys:
            if key in self.values:
                return key
        return keys[-1]

    def put(self, key: str, value: str, origin: FieldPath = OURS, *, harmless: bool = False) -> None:
        """Set a property over any earlier source, and say so if that source loses."""
        if key not in self.values:
            self._joined_keys = None
        elif self.values[key] != value:
            self.findings.overridden(self.origins[key], origin, harmless=harmless)
        self.values[key] = value
        self.origins[key] = origin

    def put_field(self, key: str, value: str | int | list[str] | None, origin: FieldPath) -> None:
        """`put` for a field of the spec, which counts only if it is written."""
        if value is None or value in ("", []):
            return
        if isinstance(value, list):
            value = ",".join(value)
        self.put(key, value if isinstance(value, str) else str(value).lower(), origin)

    def put_all(self, prefix: str, values: dict[str, str] | None, origin: FieldPath) -> None:
        if values:
            for name, value in values.items():
                self.put(prefix + name, value, (*origin, name))

    def default(self, key: str, value: str, origin: FieldPath = OURS) -> None:
        if key not in self.values:
            self.put(key, value, origin)

    def amend(self, key: str, value: str) -> None:
        """Change a value to one that includes it: its source does not lose."""
        self._joined_keys = None
        self.values[key] = value
        self.origins.setdefault(key, OURS)

    def drop(self, key: str) -> None:
        self.values.pop(key, None)
        self.origins.pop(key, None)

    def refuse(self, key: str, message: str, difference: Difference | None = None) -> None:
        self.findings.error(self.origin(key) or ("spec",), message, difference)

    def warn(self, key: str, message: str, *, harmless: bool = False) -> None:
        self.findings.warn(self.origin(key) or ("spec",), message, harmless=harmless)

    def under(self, prefix: str) -> dict[str, str]:
        """The properties with that prefix, by the rest of their keys."""
        # Most prefixes are unused, and one search of the joined keys is far cheaper than a loop over them.
        if self._joined_keys is None:
            self._joined_keys = "".join(self.values)
        if prefix not in self._joined_keys:
            return {}
        start = len(prefix)
        return {key[start:]: value for key, value in self.values.items() if key.startswith(prefix)}

    def text(self, key: str, default: str = "") -> str:
        """A value as Spark reads it, with `${other.key}` filled in."""
        value = self.values.get(key, default)
        return self._expand(key, value) if "${" in value else value

    def _expand(self, key: str, value: str) -> str:
        position = 0
        for _ in range(_MOST_EXPANSIONS):
            if not (match := _REFERENCE.search(value, position)):
                return value
            if match[1]:
                message = f"{match[0]} would be read in the operator's process; write the value itself"
                self.refuse(key, message, Difference.OPERATOR_FILES)
                return ""
            if match[2] in self.values:
                value = value[: match.start()] + self.values[match[2]] + value[match.end() :]
                self._expanded += len(self.values[match[2]])
            else:
                position = match.end()
            if len(value) > _LONGEST_EXPANSION or self._expanded > _MOST_EXPANDED:
                break
        self.refuse(key, "has ${...} references that go round in a circle or expand too far; write the value itself")
        return ""

    def items(self, key: str) -> list[str]:
        """A comma-separated list."""
        text = self.text(key) if key in self.values else ""
        if text.count(",") >= WRITTEN.values:
            self.refuse(key, f"lists more than the limit of {WRITTEN.values:,} items; shorten it", Difference.SIZE)
            return []
        return [item for part in text.split(",") if (item := part.strip())]

    def flag(self, key: str, default: bool = False) -> bool:
        if key not in self.values:
            return default
        text = self.text(key).strip().lower()
        if text not in ("true", "false"):
            self.refuse(key, f'must be "true" or "false", not {text[:40]!r}')
        return text == "true"

    def integer(self, key: str, default: int, *, least: int = 0, most: int = 2**31 - 1) -> int:
        if key not in self.values:
            return default
        text = self.text(key).strip()
        if _INTEGER.fullmatch(text) and least <= int(text) <= most:
            return int(text)
        self.refuse(key, f"must be a whole number from {least} to {most}, not {text[:40]!r}")
        return default

    def port(self, key: str, default: int) -> int:
        return self.integer(key, default, least=1, most=65535)

    def factor(self, key: str, default: float) -> float:
        if key not in self.values:
            return default
        try:
            number = float(self.text(key))
        except ValueError:
            number = math.nan
        if 0 <= number <= 1000:
            return number
        self.refuse(key, f'must be a share of the heap, such as "0.2", not {self.text(key)[:40]!r}')
        return default

    def mebibytes(self, key: str, default: int, *, default_unit: str = "m") -> int:
        if key not in self.values:
            return default
        try:
            return spark_mebibytes(self.text(key), default_unit=default_unit, binary_units=self._binary_units)
        except ValueError as error:
            self.refuse(key, str(error))
            return default

    def quantity(self, key: str) -> str | None:
        """A Kubernetes quantity, as it is written."""
        if key not in self.values:
            return None
        text = self.text(key).strip()
        try:
            if parse_quantity(text) >= 0:
                return text
            self.refuse(key, "must not be negative")
        except ValueError as error:
            self.refuse(key, str(error))
        return None
