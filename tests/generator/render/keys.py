"""Every key of the values, for tests that must not miss a new one."""

from sparkwright.values.model import NamespaceValues, Values
from sparkwright.values.schema import values_schema
from sparkwright.values.shape import fields_of
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.api.problems import InvalidSpec


def _paths(model, prefix):
    yield (*prefix, "misspelt")
    for key, _, section in fields_of(model):
        yield (*prefix, key)
        if section:
            yield from _paths(section, (*prefix, key))


SCHEMA = values_schema()
# With a key called "misspelt" in each section.
PATHS = list(_paths(Values, ()))
NAMESPACE_PATHS = list(_paths(NamespaceValues, ("namespaceSettings", "default")))
# `global` is Helm's own.
LEAVES = [path for path in PATHS if not any(other[:-1] == path for other in PATHS) and path != ("global",)]


def problems_of(values):
    try:
        validate_values(values)
    except InvalidSpec as invalid:
        return invalid.problems
    return []
