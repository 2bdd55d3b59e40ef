import copy

import pytest
import yaml

from sparkwright.errors import InputError
from sparkwright.importers.convert import import_text
from sparkwright.importers.manifests import Given
from tests.support.commands import CHECKOUT
from tests.support.gitops import sparkwright

EXAMPLES = sorted((CHECKOUT / "examples/moving-in").iterdir())


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_imports_to_something_that_lints_clean_and_renders(path):
    result = sparkwright("import", path)
    assert ": not carried: " in result.stderr
    sparkwright("lint", "--strict", "-", stdin=result.stdout)
    if "release" not in path.name:
        sparkwright(*(("render", "-f") if "values" in path.name else ("preview",)), "-", stdin=result.stdout)
    as_saved_on_windows = path.read_text().replace("\n", "\r\n").encode("utf-16")
    assert sparkwright("import", "-", stdin=as_saved_on_windows).stdout == result.stdout


def _paths(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in children:
        yield (*path, step)
        yield from _paths(child, (*path, step))


@pytest.mark.parametrize("path", [path for path in EXAMPLES if path.suffix == ".yaml"], ids=lambda path: path.name)
def test_a_wrong_type_anywhere_gives_a_result_or_a_located_error(path):
    original = yaml.safe_load(path.read_text())
    for *parents, last in _paths(original):
        for wrong in (None, 1.5, "text", [["a"]], {"a": {"b": 1}}):
            data = holder = copy.deepcopy(original)
            for step in parents:
                holder = holder[step]
            holder[last] = wrong
            try:
                result = import_text(yaml.dump(data, Dumper=yaml.CSafeDumper), "input", Given())
                errors = result.errors
                assert result.documents or errors
            except InputError as error:
                errors = [str(error)]
            assert all(error.startswith("input:") for error in errors)
