"""A sync that undoes the spelling of Kubeflow's real webhook is no edit."""

import pytest

from sparkwright_sidecar.spark.application.run_hash import field_hashes
from sparkwright_sidecar.spark.respelling import respelt
from tests.sidecar.controllers.application.test_decide import new_job, settled, with_status
from tests.sidecar.controllers.application.world import tracked
from tests.support.objects import merged
from tests.support.recordings import recorded

WRITTEN, STORED = (recorded("kubeflow-webhook")[key] for key in ("written", "stored"))
WRITTEN_V1 = "v1:ca5d9797cc7b88092883e97ff6c74432"


def test_quantities_are_spelt_as_the_webhook_spells_them():
    sizes = [[each.get("emptyDir") for each in spec["volumes"]] for spec in (respelt(WRITTEN), STORED)]
    assert sizes[0] == sizes[1]
    assert respelt(STORED) == STORED


def test_no_field_counts_as_changed():
    assert field_hashes(WRITTEN) == field_hashes(STORED)


@pytest.mark.parametrize(("memory", "run"), [("4096Mi", 1), ("4097Mi", 2)], ids=["the same", "a real edit"])
def test_a_finished_job_runs_again_only_for_another_amount(memory, run):
    theirs = tracked(new_job().obj | {"spec": STORED})
    job, _ = settled(with_status(theirs, {"applicationState": {"state": "COMPLETED"}}))
    synced = merged(WRITTEN, {"batchSchedulerOptions": {"resources": {"memory": memory}}})
    job, _ = settled(tracked(merged(job.obj | {"spec": synced}, {"metadata": {"generation": 2}})))
    assert (job.invalid, job.run.number) == (None, run)


@pytest.mark.parametrize("recorded", [{}, {"specHash": WRITTEN_V1}], ids=["ours", "release 0.1.0's"])
def test_a_go_clients_write_runs_no_job_again(recorded):
    job, _ = settled(with_status(tracked(new_job().obj | {"spec": WRITTEN}), {"applicationState": {"state": "FAILED"}}))
    job, _ = settled(tracked(merged(job.obj, {"status": {"run": recorded}})))
    job, _ = settled(tracked(merged(job.obj | {"spec": STORED}, {"metadata": {"generation": 2}})))
    assert (job.invalid, job.run.number) == (None, 1)


@pytest.mark.parametrize("value", ["lots", None, True, [], {"a": 1}])
def test_what_is_no_quantity_stays(value):
    spec = {
        "volumes": [{"emptyDir": {"sizeLimit": value}}],
        "overhead": {"cpu": value},
        "sparkConf": {"divisor": "1.0"},
    }
    assert respelt(spec) == spec
