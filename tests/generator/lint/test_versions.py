import pytest

from tests.support.objects import application
from tests.support.schedules import scheduled

ALLOWED = {"batchSchedulers": {"yunikorn": True}}
BY_DEFAULT = {"batchSchedulers": {"yunikorn": True, "default": "yunikorn"}}
NAMED = {"sparkConf": {"spark.kubernetes.scheduler.name": "yunikorn"}}


@pytest.mark.parametrize(
    ("manifest", "values", "is_noted"),
    [
        (application("pi", "default", batchScheduler="yunikorn"), ALLOWED, True),
        (application("pi", "default", driver={"schedulerName": "yunikorn"}), ALLOWED, True),
        (scheduled("pi", "default", "@daily", template=NAMED), ALLOWED, True),
        (application("pi", "default"), BY_DEFAULT, True),
        (application("pi", "default"), ALLOWED, False),
        (application("pi", "default", driver={"schedulerName": "other"}), BY_DEFAULT, False),
    ],
)
def test_a_job_on_yunikorn_is_told_the_oldest_version_and_still_passes(here, manifest, values, is_noted):
    here.write("job.yaml", manifest)
    here.write("values.yaml", values)
    result = here.run("lint", "--strict", "-f", "values.yaml", "job.yaml")
    assert (result.exit_code, "YuniKorn need 1.7 or later" in result.stderr) == (0, is_noted)
    assert sum("YuniKorn" in note for note in here.report("-f", "values.yaml", "job.yaml")["notes"]) == is_noted
