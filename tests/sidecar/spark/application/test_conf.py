import pytest

from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.findings import Findings


@pytest.mark.parametrize("add", [Conf.put, Conf.default, Conf.amend])
def test_a_search_by_prefix_sees_changes_since_the_last(add):
    conf = Conf(Findings())
    assert conf.under("spark.a.") == {}
    add(conf, "spark.a.b", "1")
    assert conf.under("spark.a.") == conf.copy(Findings()).under("spark.a.") == {"b": "1"}
    conf.drop("spark.a.b")
    assert conf.under("spark.a.") == {}


def test_many_references_to_one_long_value_are_refused():
    conf = Conf(Findings())
    conf.put("spark.long", "x" * 60_000)
    conf.put_all("spark.copy", dict.fromkeys(map(str, range(100)), "${spark.long}"), ("spec", "sparkConf"))
    assert 0 < sum(len(conf.text(f"spark.copy{number}")) for number in range(100)) <= 2**21
    assert "expand too far" in conf.findings.errors[0].message
