import json

import pytest
from selenium.webdriver.support.select import Select

from sparkwright.live.installs import find_installs
from tests.support.browser import PHONE
from tests.support.console import local_console, shared_console
from tests.support.records import ago, attempt, entry, job, run_of, schedule, store
from tests.support.users import User

OOM = "ExecutorOOMKilled"
HOSTILE = "<img src=x onerror=alert(1)>" + "w" * 200


@pytest.fixture(scope="module")
def everywhere(cluster):
    with local_console(cluster.kubeconfig, "-A") as running:
        yield running


@pytest.fixture
def unwatched(cluster):
    return cluster.new_namespace()


@pytest.fixture(scope="module")
def crowded(cluster):
    namespace = cluster.new_namespace()
    failed = [job(f"failed-{n:02}", "FAILED", attempt(3, 2, OOM, message=HOSTILE)) for n in range(52)]
    mended = job("mended", "COMPLETED", attempt(5, 4, "Evicted"), attempt(3, 2))
    store(cluster.client, namespace, *failed, mended, schedule(entry(6, "PythonException"), nextRun=ago(1)))
    return namespace


def test_a_failure_appears_on_the_overview_and_leads_to_the_list(browser, console, jobs):
    driver = jobs.running()
    browser.enter(console).shows("Running", "#tiles")

    jobs.kubelet.oom_kill(driver)

    assert "What to do" in browser.shows(jobs.name, "#cause-OOMKilled")
    browser.click(browser.text("#failed").strip(), "#tiles")
    assert "OOMKilled" in browser.shows(jobs.name, "#jobs")
    assert "Running" not in browser.text("#jobs")


def test_the_overview_is_bounded_and_sets_apart_what_was_made_good(browser, everywhere, crowded):
    browser.enter(everywhere).open(f"/?namespace={crowded}")

    assert "mended" not in browser.shows("52 failed", "#attention")
    assert "pruned" in browser.text("#cause-PythonException")
    assert f"/jobs/{crowded}/etl-" in browser.find("#cause-PythonException .name").get_attribute("href")
    assert "53 failed" in browser.shows("1 completed", "#day")
    assert "succeeded on a retry" not in browser.text()
    browser.find("#made-good summary").click()
    browser.shows("succeeded on a retry", "#made-good")

    browser.click("And 48 more")
    assert len(browser.all(".incidents li")) == 50
    browser.click("Next")
    browser.shows("51 to 52 of 52")


def test_hostile_text_stays_text_and_fits_a_phone(browser, everywhere, crowded):
    browser.enter(everywhere).emulate(size=PHONE)

    for path in (f"/?namespace={crowded}", f"/jobs?namespace={crowded}&cause={HOSTILE}"):
        browser.open(path).shows("<img src=x")
        assert not browser.all("main img")
        assert browser.run("return document.documentElement.scrollWidth <= innerWidth")


def test_the_filters_and_the_pages_work_without_script(browser, everywhere, crowded):
    browser.enter(everywhere).emulate(script=False)
    browser.open(f"/jobs?namespace={crowded}").shows("1 to 50 of 54")

    browser.find("[name=q]").send_keys("failed-")
    Select(browser.find("[name=cause]")).select_by_value(OOM)
    Select(browser.find("[name=sort]")).select_by_value("name")
    browser.click("Apply")
    browser.click("Next")

    assert browser.text("#jobs .name").split() == ["failed-50", "failed-51"]
    assert browser.find("[name=q]").get_attribute("value") == "failed-"
    browser.click("Completed 0")
    browser.shows("No job matches.")
    browser.click("Clear")
    browser.shows("1 to 50 of 54")


def test_a_run_stays_listed_once_it_is_pruned(browser, client, everywhere, unwatched):
    browser.enter(everywhere).open(f"/?namespace={unwatched}").shows("There is no Spark object here yet.")
    browser.click("Jobs", "#sidebar")
    browser.shows("There is no job here yet.")
    run = entry(3)

    store(client, unwatched, run_of(run, attempt(3, 2), lastSubmissionAttemptTime=ago(3)), schedule(run))
    browser.shows("took 1h", "#jobs")
    client.delete(client.get("SparkApplication", run["name"], unwatched))

    browser.shows("pruned", "#jobs")
    assert browser.text("#jobs .name") == run["name"]


def test_the_operators_leader_is_shown_only_to_who_may_read_it(browser, console, shared, user_with, operator):
    browser.enter(console)
    assert operator.namespace in browser.shows("Leading", "#operator")

    browser.enter(shared, user_with("viewer").token)

    shown = browser.shows(f"You may not list Deployments in namespace {operator.namespace}", "#operator")
    assert "Not seen" in shown


def test_objects_tell_of_an_operator_that_cannot_be_seen(browser, cluster, shared, crowded, tmp_path, name):
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": name}}
    rule = {"apiGroups": ["sparkoperator.k8s.io"], "resources": ["*"], "verbs": ["list", "watch"]}
    user = User(cluster, tmp_path, cluster.client.create(role | {"rules": [rule]}), crowded)

    browser.enter(shared, user.token)

    assert "May be down" in browser.shows("the run that is due of 1 schedule", "#operator")


@pytest.mark.slow
def test_a_stale_lease_does_not_hold_up_the_page(browser, cluster, client):
    with cluster.operator(start=False) as down, shared_console(cluster, "--operator-namespace", down.namespace) as own:
        namespace, name = find_installs(client, down.namespace)[0].lease
        lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease"}
        held = {"holderIdentity": "gone", "leaseDurationSeconds": 5, "renewTime": "2020-01-01T00:00:00.000000Z"}
        client.create(lease | {"metadata": {"name": name, "namespace": namespace}, "spec": held})

        browser.enter(own, json.loads(cluster.kubeconfig.read_text())["users"][0]["user"]["token"])

        browser.shows("are being read", "#operator")
        browser.shows("No leader", "#operator")
        browser.shows("sparkwright doctor", "#down")
