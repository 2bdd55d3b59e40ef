"""Whatever stands at any place in a manifest, `check` answers, and `preview` builds whatever `check` lets pass."""

import pytest
import yaml

from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster import offline as cluster
from sparkwright_sidecar.spark.connect import offline as connect
from sparkwright_sidecar.spark.history import offline as history
from tests.support.commands import CHECKOUT

VALUES = (None, "", "x y", -1, 1.5, True, [], [None], ["x"], [{}], {}, {"name": 1})


def places(value):
    for step in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, step
        yield from places(value[step])


@pytest.mark.parametrize(
    ("file", "offline"),
    [("clusters/production.yaml", cluster), ("clusters/connect.yaml", connect), ("history/s3.yaml", history)],
)
def test_no_value_anywhere_raises(file, offline):
    obj = yaml.safe_load((CHECKOUT / "examples" / file).read_text())
    outcomes = set()
    for holder, step in [(obj, "spec"), *places(obj["spec"])]:
        original = holder[step]
        for holder[step] in VALUES:
            refused = any(problem.severity == "error" for problem in offline.check(obj, Settings()))
            assert refused or offline.preview(obj, Settings())
            outcomes.add(refused)
        holder[step] = original
    assert outcomes == {True, False}
