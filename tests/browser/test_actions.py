"""Rerun, run now, backfill, suspend and resume, against the real operator."""

import pytest

from tests.support.long_running import group, spark_cluster, spark_connect
from tests.support.objects import application, state_of
from tests.support.schedules import utc

# Few ticks of its own, so that none comes while a test runs.
EARLY_MARCH = "0 7 1-5 3 *"


@pytest.fixture
def editor(browser, shared, user_with):
    return browser.enter(shared, user_with("editor").token)


def actions(browser):
    return [each.text for each in browser.all("[id^=action-]")]


def fill(browser, **fields):
    for field, value in fields.items():
        browser.run("arguments[0].value = arguments[1]", browser.find(f"#backfill [name={field.strip('_')}]"), value)


def test_a_running_job_is_rerun_once_though_its_form_is_sent_twice(editor, jobs):
    driver = jobs.running()
    editor.open(f"/jobs/{jobs.namespace}/{jobs.name}")
    assert actions(editor) == ["Rerun", "Suspend"]
    editor.click("Rerun")
    question = editor.shows(f"This stops its driver {driver['metadata']['name']}", "#question")
    assert f"sparkwright rerun app/{jobs.name} -n {jobs.namespace}" in question
    resend = "return fetch(arguments[0], {method: 'POST', body: new URLSearchParams(arguments[1])}).then(r => r.text())"
    form = editor.driver.current_url, {"seen": editor.find("[name=seen]").get_attribute("value")}

    editor.click("Rerun")

    editor.shows("run 2 requested", "#outcome")
    jobs.let_go(driver)
    jobs.run_next(after=driver)
    assert "This request did nothing" in editor.run(resend, *form)
    assert (jobs.get()["status"]["run"]["number"], len(jobs.releases())) == (2, 2)


def test_a_job_is_suspended_and_resumed_without_script_and_git_is_warned_of(browser, console, client, jobs):
    client.apply(application(jobs.name, jobs.namespace, suspend=False), manager="argocd-controller")
    driver = jobs.run_next()
    browser.emulate(script=False)
    browser.enter(console).open(f"/jobs/{jobs.namespace}/{jobs.name}").click("Suspend")
    browser.shows("Argo CD sets suspend: false from its manifest. The next sync will undo this", "#undone")
    browser.click("Suspend")
    browser.shows("will undo this", "#outcome")
    jobs.let_go(driver)
    jobs.state("SUSPENDED")

    assert actions(browser.open(f"/jobs/{jobs.namespace}/{jobs.name}")) == ["Resume"]
    browser.click("Resume")
    assert not browser.all("#undone")
    browser.click("Resume")

    browser.shows("resumed", "#outcome")
    jobs.driver(after=driver)


@pytest.mark.parametrize(("word", "warning"), [("cluster", "lose their executors"), ("connect", "sessions end")])
def test_a_server_is_suspended_and_resumed(editor, cluster, namespace, name, word, warning):
    manifests = {
        "cluster": spark_cluster(name, namespace, workerGroups=[group("a")]),
        "connect": spark_connect(name, namespace),
    }
    server = cluster.client.create(manifests[word])
    editor.open(f"/servers/{word}/{namespace}/{name}").click("Suspend")
    editor.shows(warning, "#question")
    editor.click("Suspend")
    assert cluster.refresh(server)["spec"]["suspend"] is True

    editor.click("Resume")
    editor.click("Resume")

    editor.shows(f"{word}/{name} resumed", "#outcome")
    assert "suspend" not in cluster.refresh(server)["spec"]


def test_a_schedule_is_suspended_run_now_and_its_run_rerun_with_either_spec(editor, cluster, schedules, name):
    schedule = schedules.seen(name, EARLY_MARCH, concurrencyPolicy="Forbid")
    editor.open(f"/schedules/{schedules.namespace}/{name}").click("Suspend")
    editor.click("Suspend")
    editor.click("Run now")
    assert "does not hold back an extra run" in editor.shows("concurrencyPolicy: Forbid", "#question")
    editor.click("Run now")
    editor.shows("extra run requested", "#outcome")
    editor.shows("run-now", "#runs")
    (run,) = schedules.runs(schedule)
    schedules.edit(schedule, template={"arguments": ["mended"]})

    driver = None
    for choice, arguments in (("keep", None), ("template", ["mended"])):
        driver = cluster.kubelet.fail(cluster.kubelet.run(cluster.wait_for_driver(run, after=driver)))
        cluster.wait_for(run, lambda live: state_of(live) == "FAILED")
        editor.open(f"/jobs/{schedules.namespace}/{run['metadata']['name']}").click("Rerun")
        editor.shows("which changes spec.arguments", "#question")
        editor.find(f"[value={choice}]").click()
        editor.click("Rerun")
        assert ("spec.arguments" in editor.shows("requested", "#outcome")) == bool(arguments)
        assert cluster.refresh(run)["spec"].get("arguments") == arguments


def test_a_backfill_is_refused_previewed_started_and_cancelled(editor, schedules, name):
    schedule = schedules.seen(name, EARLY_MARCH, timeZone="Europe/Berlin", concurrencyPolicy="Forbid")
    editor.open(f"/schedules/{schedules.namespace}/{name}")
    fill(editor, from_="2025-03-03", to="2025-03-01", parallel="2")
    editor.click("Preview backfill")
    editor.shows("To: 2025-03-01 is before 2025-03-03", "#refusal")
    assert [each.get_attribute("value") for each in editor.all("#backfill input")] == ["2025-03-03", "2025-03-01", "2"]

    fill(editor, to="2025-03-05")
    editor.click("Preview backfill")
    editor.shows("2025-03-04 07:00:00", "#rehearsal")
    assert "--from 2025-03-03 --to 2025-03-05 --parallel 2" in editor.shows("--parallel has no effect", "#question")
    assert schedules.runs(schedule) == []
    editor.click("Start 3 runs")
    editor.shows("started, with 3 ticks", "#outcome")
    editor.shows("1 running, 2 to start", "#backfills")

    editor.click("Cancel", "#backfills")
    editor.shows("--from 2025-03-03 --to 2025-03-05 --cancel", "#question")
    editor.click("Cancel the backfill")
    editor.shows("2 cancelled", "#outcome")
    schedules.finish(schedules.run_of(schedule, utc("2025-03-03T06:00")))
    editor.shows("Cancelled", "#backfills")
    assert len(schedules.started(schedule)) == 1


def test_a_viewer_has_no_buttons_and_a_form_of_their_own_changes_nothing(browser, shared, user_with, jobs, schedules):
    jobs.completed()
    schedules.seen(jobs.name, EARLY_MARCH)
    place = f"{jobs.namespace}/{jobs.name}"
    browser.enter(shared, user_with("viewer").token)

    for page in ("jobs", "schedules"):
        browser.open(f"/{page}/{place}").shows(jobs.name, "h1")
        assert actions(browser) == []
    browser.shows("You may not start a backfill", "#picking")
    post = "return fetch(arguments[0], {method: 'POST'}).then(async r => [r.status, await r.text()])"
    status, page = browser.run(post, f"{browser.root}/actions/app/{place}/rerun")

    assert status == 403
    assert "the right to patch sparkapplications" in page
    assert "annotations" not in jobs.get()["metadata"]
