"""What a past release offered is still there. tests/cluster/test_upgrade.py holds its metrics."""

import pytest

from tests.support.commands import CHECKOUT
from tests.support.past_releases import RELEASES, Source

# One of each, so that a probe which finds nothing cannot record an empty promise.
LANDMARKS = {
    "commands": {"sparkwright gitops flux --help", "sparkwright status --output=json", "sparkwright-sidecar --qps"},
    "variables": {"sparkwright $SPARKWRIGHT_CACHE", "sparkwright-sidecar $SPARKWRIGHT_QPS"},
    "values": {"values.jobDefaults.sparkConf.*: string"},
    "crds": {"v1beta2/SparkApplication.status.run.specHash: string", "SparkApplication as sparkapp"},
    "api": {"render_objects(0: values)", "DriverSpec.memory"},
}


@pytest.fixture(scope="module")
def today():
    return Source(CHECKOUT).interface()


@pytest.mark.parametrize("section", LANDMARKS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.version)
def test_nothing_is_taken_away(today, release, section):
    offered = set(release.recorded("interface")[section])
    assert offered >= LANDMARKS[section]
    assert sorted(offered - set(today[section])) == []
