import pytest

from tests.support.kueue import queued_job
from tests.support.submissions import Built, findings

MISTAKES = {
    "no CPU": ({"driver": {"cores": 2, "coreRequest": None}}, "spec.driver"),
    "no memory": ({"executor": {"memory": None}}, "spec.executor"),
    "no quota for executors": (
        {"executor": {"instances": None}, "sparkConf": {"spark.executor.instances": "9"}},
        "spec.executor",
    ),
    "lost in a preemption": ({"nodeSelector": {"zone": "a"}}, "spec.nodeSelector"),
    "every sync would fight": ({"suspend": False}, "spec.suspend"),
}


def manifest(**spec):
    return queued_job("job", "jobs", "batch", **{"nodeSelector": None} | spec)


@pytest.mark.parametrize(("words", "spec", "field"), [(key, *case) for key, case in MISTAKES.items()], ids=MISTAKES)
def test_what_kueue_would_miscount_is_reported_only_in_a_queue(words, spec, field):
    queued = manifest(**spec)
    ((found, message),) = findings(queued).items()
    assert (found, words in message) == (field, True)
    del queued["metadata"]["labels"]
    assert findings(queued) == {}


def test_a_limit_counts_as_a_request_and_kueues_own_suspension_is_not_reported():
    assert findings(manifest(driver={"coreRequest": None, "coreLimit": "1"})) == {}
    assert Built(manifest(suspend=False)).warnings == {}


def test_the_zero_that_an_eviction_writes_changes_no_count():
    assert Built(manifest(executor={"instances": 0})).conf["spark.executor.instances"] == "1"
