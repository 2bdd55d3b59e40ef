"""A confirmation holds once, and only for what its question showed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.console import Reader, form_of
from tests.support.kueue import WORKLOAD_API, add_workload, queued_job
from tests.support.objects import application, open_crd
from tests.support.schedules import scheduled, utc
from tests.support.users import RBAC, User

EARLY_MARCH = "0 7 1-5 3 *"
OUTDATED = "This request did nothing"


@pytest.fixture(scope="module")
def reader(console):
    return Reader(console)


def confirm_at_once(reader, path, form):
    with ThreadPoolExecutor(4) as pool:
        return [each.text for each in pool.map(lambda _: reader.post(path, form), range(4))]


def test_of_several_confirmations_at_once_one_reruns(reader, jobs):
    driver = jobs.completed()
    path = f"/actions/app/{jobs.namespace}/{jobs.name}/rerun"

    pages = confirm_at_once(reader, path, form_of(reader, path))

    assert sorted(OUTDATED in page for page in pages) == [False, True, True, True]
    jobs.run_next(after=driver)
    assert len(jobs.releases()) == 2


@pytest.mark.parametrize("verb", ["rerun", "suspend"])
def test_a_driver_that_began_after_the_question_is_not_stopped(reader, jobs, verb):
    driver = jobs.running()
    form = form_of(reader, path := f"/actions/app/{jobs.namespace}/{jobs.name}/{verb}")
    jobs.annotate(rerun="by-another")
    jobs.let_go(driver)
    jobs.run_next(after=driver)

    assert OUTDATED in reader.post(path, form).text
    assert (jobs.get()["metadata"]["generation"], jobs.get()["status"]["run"]["rerunAnnotation"]) == (1, "by-another")


def test_a_successor_of_the_same_name_is_left_alone(reader, cluster, schedules, name):
    first = schedules.settled(cluster.client.create(scheduled(name, schedules.namespace, EARLY_MARCH)))
    form = form_of(reader, path := f"/actions/schedule/{schedules.namespace}/{name}/run-now")
    cluster.client.delete(first)
    second = schedules.seen(name, EARLY_MARCH)

    assert OUTDATED in reader.post(path, form).text
    assert "annotations" not in cluster.refresh(second)["metadata"]


def test_run_now_starts_one_run_and_says_which_it_replaces(reader, cluster, schedules, name):
    schedule = schedules.seen(name, EARLY_MARCH, concurrencyPolicy="Replace")
    path = f"/actions/schedule/{schedules.namespace}/{name}/run-now"

    pages = confirm_at_once(reader, path, form_of(reader, path))

    assert sum("extra run requested" in page for page in pages) == 1
    (live,) = cluster.wait_for(schedule, lambda each: each["status"]["activeRunNames"])["status"]["activeRunNames"]
    assert f"This run replaces {live}" in reader.text(path)


def test_the_form_of_a_backfill_is_spent_even_after_it_has_ended(reader, cluster, schedules, name):
    schedule = schedules.seen(name, EARLY_MARCH)
    path = f"/schedules/{schedules.namespace}/{name}/backfill"
    form = form_of(reader, f"{path}?from=2025-03-01&to=2025-03-01")

    assert sum("started, with 1 tick" in page for page in confirm_at_once(reader, path, form)) == 1
    schedules.finish(schedules.run_of(schedule, utc("2025-03-01T07:00")))
    cluster.wait_for(schedule, lambda live: live["status"]["backfills"][0]["state"] == "Completed")

    assert OUTDATED in reader.post(path, form).text
    assert len(cluster.refresh(schedule)["status"]["backfills"]) == 1


@pytest.mark.parametrize("in_git", [{}, {"suspend": False}, {"suspend": True}], ids=str)
def test_git_is_warned_of_just_when_a_sync_undoes_the_write(reader, client, jobs, in_git):
    tracked = {"labels": {"kustomize.toolkit.fluxcd.io/name": "jobs"}}
    manifest = application(jobs.name, jobs.namespace, metadata=tracked, **in_git)
    client.apply(manifest, manager="kustomize-controller")
    jobs.state("SUBMITTED", "SUSPENDED")
    path = f"/actions/app/{jobs.namespace}/{jobs.name}/{'resume' if in_git.get('suspend') else 'suspend'}"
    is_warned = "will undo this" in reader.text(path)
    assert ("only if Git has that field" in reader.text(path)) != is_warned

    assert OUTDATED not in reader.post(path, form_of(reader, path)).text
    written = jobs.get()["spec"].get("suspend")
    synced = client.apply(manifest, manager="kustomize-controller")["spec"].get("suspend")

    assert is_warned == (written != synced) == bool(in_git)


def test_a_queued_job_is_steered_by_who_may_patch_its_workload(cluster, client, shared, jobs, tmp_path):
    crd = client.apply(open_crd(WORKLOAD_API, "Workload"))
    cluster.wait_for(crd, lambda _: client.serves(f"{WORKLOAD_API}/Workload"))
    client.create(queued_job(jobs.name, jobs.namespace, "batch", suspend=True))
    jobs.state("SUSPENDED")
    workload, place = add_workload(jobs, "pending"), f"{jobs.namespace}/{jobs.name}"

    def with_verbs(*verbs):
        rules = [
            {"apiGroups": ["sparkoperator.k8s.io"], "resources": ["*"], "verbs": ["*"]},
            {"apiGroups": ["kueue.x-k8s.io"], "resources": ["workloads"], "verbs": verbs},
        ]
        metadata = {"generateName": jobs.name, "namespace": jobs.namespace}
        role = client.create({"apiVersion": f"{RBAC}/v1", "kind": "Role", "metadata": metadata, "rules": rules})
        return Reader(shared, User(cluster, tmp_path, role, jobs.namespace).token)

    other, editor = with_verbs("list"), with_verbs("list", "patch")
    form = form_of(editor, path := f"/actions/app/{place}/suspend")

    assert "action-suspend" not in other.text(f"/jobs/{place}")
    assert "the right to patch workloads" in other.post(path, form).text
    assert "out of the queue batch" in editor.post(path, form).text
    assert cluster.refresh(workload)["spec"]["active"] is False
    assert "action-resume" in editor.text(f"/jobs/{place}")


def test_an_outcome_is_shown_only_to_its_user_on_its_page(shared, user_with, schedules, name):
    first, second = (Reader(shared, user_with("editor").token) for _ in range(2))
    schedules.seen(name, EARLY_MARCH)
    path = f"/actions/schedule/{schedules.namespace}/{name}/suspend"
    page = first.post(path, form_of(first, path), allow_redirects=False).headers["Location"]

    assert 'id="outcome"' in first.text(page)
    assert 'id="outcome"' not in second.text(page)
    for other in (page.replace("outcome=W", "outcome=X"), f"/schedules?{page.partition('?')[2]}", f"{page}é"):
        assert 'id="outcome"' not in first.text(other)


def test_bad_parameters_get_a_clear_refusal(reader, schedules, name):
    schedules.seen(name, EARLY_MARCH)
    page = f"/schedules/{schedules.namespace}/{name}"
    dates = f"{page}/backfill?from=2025-03-01&to=2025-03-02"
    refusals = {
        "/schedules?page=0": "is a number",
        "/schedules?only=x": "is either",
        f"{page}?through=0001-01-01T00:00:00%2B09:00": "is a time",
        f"{page}?from=x": "are dates",
        f"{page}/backfill?from=2025-03-01": "give both dates",
        f"{page}/backfill?from=0001-01-01&to=9999-12-31": "out of range",
        f"{page}/backfill?tick=x": "is no time",
        f"{page}/backfills/x/cancel": "has no backfill",
        f"{dates}&parallel=21": "from 1 to 20",
        f"{dates}&only=x": "choose every tick",
        f"/actions/schedule/{schedules.namespace}/{name}/resume": "is not suspended",
    }
    for path, words in refusals.items():
        response = reader.get(path)
        assert (response.status_code, words in response.text) == (400, True), path
    assert reader.post(f"/actions/schedule/{schedules.namespace}/{name}/run-now").status_code == 400
    assert reader.get(f"/actions/schedule/{schedules.namespace}/{name}/rerun").status_code == 404


def test_run_now_waits_for_a_backfill_even_under_replace(reader, cluster, schedules, name):
    backfills = [{"from": "2025-03-01", "to": "2025-03-01"}]
    schedule = schedules.seen(name, EARLY_MARCH, concurrencyPolicy="Replace", backfills=backfills)
    (live,) = cluster.wait_for(schedule, lambda each: each["status"]["activeRunNames"])["status"]["activeRunNames"]
    path = f"/actions/schedule/{schedules.namespace}/{name}/run-now"
    assert f"It waits for {live}" in reader.text(path)

    reader.post(path, form_of(reader, path))

    assert live in schedules.event(schedule, "PreviousRunActive")["message"]
    assert "action-run-now" not in reader.text(f"/schedules/{schedules.namespace}/{name}")
