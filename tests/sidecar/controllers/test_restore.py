"""How long a restored job is left alone. tests/cluster/gitops/test_restore.py has the race itself."""

from datetime import timedelta

import pytest

from sparkwright_sidecar.controllers.application.decide import decide
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.restore import status_awaited_until
from tests.sidecar.controllers.application.world import tracked
from tests.support.objects import application
from tests.support.schedules import utc

CREATED = utc("2026-03-01T00:00:00")
DUE = CREATED + timedelta(seconds=30)
MARKED = {"velero.io/restore-name": "after-the-fire"}
BY_VELERO = MARKED | {"velero.io/backup-name": "nightly"}


def restored(labels=BY_VELERO, generation=1, **spec):
    metadata = {"uid": "1", "resourceVersion": "1", "creationTimestamp": "2026-03-01T00:00:00Z"}
    app = application("pi", "jobs", metadata=metadata | {"labels": labels, "generation": generation}, **spec)
    app["status"] = {"observedGeneration": -1, "applicationState": {}}
    return app


@pytest.mark.parametrize("spec", [{}, {"suspend": True}, {"mainApplicationFile": None}])
def test_nothing_is_written_while_the_status_may_follow(spec):
    assert status_awaited_until(restored(**spec), DUE - timedelta(seconds=1)) == DUE


@pytest.mark.parametrize(
    ("now", "app"), [(DUE, restored()), (CREATED, restored(generation=2)), (CREATED, restored(MARKED))]
)
def test_the_hold_is_written_once_no_status_can_follow(now, app):
    assert status_awaited_until(app, now) is None
    assert decide(Observed(tracked(app), now)).status.waiting.reason == "RestoredFromBackup"
