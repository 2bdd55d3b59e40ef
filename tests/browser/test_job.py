import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import psutil
import pytest

from sparkwright_sidecar.api.history import PORT
from tests.generator.advise.runs import at, executor, stage
from tests.support.browser import PHONE
from tests.support.console import local_console
from tests.support.history import history_server
from tests.support.jobs import RETRY_ONCE
from tests.support.objects import application
from tests.support.records import ago, attempt, entry, job, run_of, schedule, store
from tests.support.users import User
from tests.support.waiting import eventually

HTML = '</pre></span><script>window.hacked = true</script><img id="planted" src=x onerror="window.hacked = true">'
LINES = "document.getElementById('log-lines')"


@pytest.fixture
def page(jobs):
    return f"/jobs/{jobs.namespace}/{jobs.name}"


@pytest.fixture(scope="module")
def unwatched(cluster):
    return cluster.new_namespace("unwatched")


@pytest.fixture(scope="module")
def of_records(cluster, operator, unwatched):
    """A console for a namespace where a status stays as a test wrote it."""
    with local_console(cluster.kubeconfig, "-n", unwatched) as running:
        yield running


def start(jobs, node, after=None):
    driver = node.run(jobs.driver(after))
    jobs.state("RUNNING")
    return driver


def lines(browser):
    return browser.run(f"return [...{LINES}.children].map(line => line.textContent.slice(0, -1))")


def is_at_end(browser):
    return browser.run(
        f"const e = {LINES}; return e.scrollTop > 0 && e.scrollHeight - e.scrollTop - e.clientHeight < 2"
    )


def assert_untouched(browser):
    assert not browser.run("return window.hacked")
    assert not browser.all("#planted, main script, a[href^='javascript' i]")


def test_a_page_follows_a_job_from_before_its_driver_through_a_retry(browser, console, jobs, node, kubelet, page):
    jobs.create(restartPolicy=RETRY_ONCE)
    jobs.driver()
    browser.enter(console).open(page).shows("The driver has not started", "#log")

    first = start(jobs, node)
    node.write(first, "one")
    browser.shows("one", "#log-lines")
    browser.shows(f"sparkwright ui app/{jobs.name} -n {jobs.namespace}", "#details")
    kubelet.oom_kill(first)
    second = start(jobs, node, after=first)
    node.write(second, "two")
    browser.shows("two", "#log-lines")
    trace = ["Traceback (most recent call last):", '  File "job.py", line 1, in <module>', "KeyError: 'day'"]
    node.write(second, *trace)
    node.exit(second, 1)

    browser.shows("The driver has ended", "#log")
    assert lines(browser) == ["one", "Following the next driver (run 1, attempt 2).", "two", *trace]
    browser.shows("KeyError", "#why .bad")
    assert re.search(r"PythonException.*OOMKilled\s+137", browser.shows("PythonException", "#attempts"), re.DOTALL)
    assert "Attempt 1" in browser.shows("Attempt 2", "#gantt")
    assert browser.find("#whole-log a").get_attribute("href").startswith("https://logs.example.com/")
    browser.shows("SparkApplicationFailed", "#events")


def test_the_log_sticks_to_its_end_only_while_the_reader_is_there(browser, console, jobs, node, page):
    jobs.create()
    driver = start(jobs, node)
    node.write(driver, *(f"line {number}" for number in range(2000)))
    browser.enter(console).open(page)
    node.write(driver, *(f"line {number}" for number in range(2000, 3900)))
    browser.shows("line 3899", "#log-lines")
    assert is_at_end(browser)

    browser.run(f"{LINES}.focus(); window.read = {LINES}.children[1000]; read.scrollIntoView()")
    place = f"return read.getBoundingClientRect().top - {LINES}.getBoundingClientRect().top"
    before = browser.run(place)
    node.write(driver, *(f"line {number}" for number in range(3900, 4300)))
    jobs.edit(timeToLiveSeconds=98765)
    browser.shows("line 4299", "#log-lines")
    eventually(lambda: "98765" in browser.find("#spec pre").get_attribute("textContent"))

    assert lines(browser) == [f"line {number}" for number in range(300, 4300)]
    assert browser.run(place) == pytest.approx(before, abs=2)
    assert browser.run("return document.activeElement.id") == "log-lines"
    browser.find("#log-end").click()
    assert is_at_end(browser)


def test_a_log_that_is_html_stays_text(browser, console, jobs, node, page):
    jobs.create()
    driver = start(jobs, node)
    hostile, shown = [HTML, "\x1b[31mred\x1b[0m \x00\x1b]0;x\r\u202e"], [HTML, r"red \x00\x1b]0;x\r\u202e"]
    node.write(driver, *hostile)
    browser.enter(console).open(page)
    node.write(driver, *hostile, "end")

    browser.shows("end", "#log-lines")

    assert lines(browser) == [*shown, *shown, "end"]
    assert_untouched(browser)
    browser.click("More, as plain text")
    assert browser.text("body").splitlines() == [*shown, *shown, "end"]
    assert_untouched(browser)


def test_an_executors_log_is_read_without_script(browser, console, jobs, node, kubelet, page):
    jobs.create()
    driver = start(jobs, node)
    node.write(driver, *["earlier"] * 100, "of the driver")
    node.write(node.run(kubelet.add_executor(driver)), "of the executor")
    browser.enter(console).emulate(script=False, size=PHONE)

    browser.open(page).shows("of the driver", "#log")
    bottom = "return document.querySelector(arguments[0]).getBoundingClientRect().bottom"
    assert browser.run(bottom, "#log-lines > :last-child") < browser.run(bottom, ".log-frame")
    browser.shows("Executor 1", "#gantt")
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")
    browser.click("Executor 1", "#log")

    assert lines(browser) == ["of the executor"]


def test_a_viewer_who_may_not_read_logs_has_the_rest(browser, shared, cluster, jobs, node, page, tmp_path):
    jobs.create()
    node.write(start(jobs, node), "private")
    rules = [
        {"apiGroups": ["sparkoperator.k8s.io"], "resources": ["sparkapplications"], "verbs": ["get", "list", "watch"]},
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list"]},
    ]
    metadata = {"name": jobs.name, "namespace": jobs.namespace}
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": metadata, "rules": rules}
    viewer = User(cluster, tmp_path, cluster.client.create(role), jobs.namespace)

    browser.enter(shared, viewer.token).open(page).shows("You may not read this log", "#log")

    assert "private" not in browser.shows("Attempt 1")
    browser.shows("You may not list Events", "#events")
    browser.shows("port-forward, which you may not open", "#usage")
    assert "Get sizing advice" not in browser.controls()
    assert "private" not in browser.open(f"{page}/log.txt").shows("You may not read this log", "body")
    browser.open(f"{page}/advice").shows("port-forward, which you may not open")


def test_a_secret_reaches_neither_page_nor_advice(browser, console, jobs, page):
    jobs.create(arguments=["--password", "hunter2hunter2"], sparkConf={"spark.driver.memory": "token=hunter3hunter3"})
    assert "hunter3" in jobs.state("FAILED")["status"]["applicationState"]["errorMessage"]
    jobs.event("SparkApplicationFailed")

    browser.enter(console).open(page).shows("(hidden)", "#why")
    assert "hunter" not in browser.driver.page_source
    browser.click("Get sizing advice")

    browser.shows("is invalid", "#advice")
    assert "hunter" not in browser.driver.page_source


def test_a_hostile_status_stays_text(browser, of_records, client, unwatched, name):
    link = "javascript:window.hacked=true"
    failure = {"reason": HTML, "count": 1, "limit": HTML}
    texts = dict.fromkeys(("message", "logTail", "exception", "rule", "memoryGrowth"), HTML)
    failed = attempt(2, 1, "Error", logUrl=link, historyUrl=link, executorFailures=[failure]) | texts
    status = {"driverInfo": {"webUIIngressAddress": link}, "executorState": {HTML: HTML}}
    running = job(f"{name}-live", "RUNNING", **status)
    store(client, unwatched, job(name, "FAILED", failed, **status), running)

    browser.enter(of_records).open(f"/jobs/{unwatched}/{name}").shows(HTML, "#why")

    assert link in browser.shows(HTML, "#attempts")
    assert lines(browser) == ["The driver that failed is gone. These last lines of its log were kept:", HTML]
    assert_untouched(browser)
    browser.open(f"/jobs/{unwatched}/{name}-live").shows("sparkwright ui", "#details")
    assert_untouched(browser)


def test_a_job_with_no_status_and_one_of_kubeflows(browser, of_records, client, unwatched, name):
    created = client.create(application(name, unwatched))
    browser.enter(of_records).open(f"/jobs/{unwatched}/{name}").shows("No attempt yet", "#timeline")
    browser.shows("No operator", "#why")
    status = {
        "applicationState": {"state": "RUNNING"},
        "driverInfo": {"podName": f"{name}-driver", "webUIIngressAddress": "https://spark.example.com/ui"},
        "executorState": {f"{name}-exec-1": "FAILED"},
        "lastSubmissionAttemptTime": ago(1),
        "submissionAttempts": 1,
    }

    client.replace(created | {"status": status}, subresource="status")

    browser.shows("Attempt 1", "#gantt")
    browser.shows("1 Failed", "#executors")
    assert browser.controls()["Spark UI"].get_attribute("href") == "https://spark.example.com/ui"
    client.delete(created)
    browser.shows("It may have been deleted")


def test_a_run_that_is_pruned_turns_into_its_record(browser, of_records, client, unwatched, name):
    links = {"logUrl": "https://logs.example.com/run", "historyUrl": "https://history.example.com/run"}
    record = entry(3, "OOMKilled", of=name, **links)
    run = run_of(record, attempt(3, 2, "OOMKilled", logTail="last words"), of=name)
    store(client, unwatched, schedule(record, name=name), run)
    browser.enter(of_records).open(f"/jobs/{unwatched}/{record['name']}").shows("Attempt 1")

    client.delete(client.get("SparkApplication", record["name"], unwatched))

    browser.shows(f"is gone. This is from the record of schedule/{name}")
    browser.shows("OOMKilled", "#why .bad")
    browser.shows("last words", "#log")
    targets = {label: control.get_attribute("href") for label, control in browser.controls().items()}
    assert (targets["your log system"], targets["Spark UI"]) == (links["logUrl"], links["historyUrl"])
    assert targets[name].endswith(f"/schedules/{unwatched}/{name}")


@pytest.fixture
def event_logs():
    """A history server's REST API, with one idle executor in each run."""
    replies = {
        "": {"attempts": [{"completed": True, "endTime": at(3000)}]},
        "environment": {"sparkProperties": [["spark.executor.memory", "8g"], ["spark.executor.instances", "1"]]},
        "allexecutors": [executor()],
        "stages": [stage()],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = replies.get("/".join(self.path.split("/")[5:]))
            body = json.dumps(reply).encode()
            self.send_response(200 if reply else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_advice_has_its_evidence_and_a_patch(browser, of_records, client, node, unwatched, name, event_logs):
    client.create(history_server(name, unwatched))
    metadata = {"name": name, "namespace": unwatched, "labels": {"sparkoperator.k8s.io/history-name": name}}
    spec = {"containers": [{"name": "history-server", "image": "spark"}]}
    node.run(client.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}))
    node.ports[name, PORT] = event_logs
    runs = [attempt(9 - run, 8 - run, run=run, sparkApplicationId=f"s{run}", historyServer=name) for run in (1, 2, 3)]
    raised = {"driver": {"heapMib": 2048, "overheadMib": 384, "specHeapMib": 1024, "specOverheadMib": 384}}
    sizes = {"driver": {"memory": "1g"}, "executor": {"memory": "8g", "instances": 1}}
    store(client, unwatched, job(name, "COMPLETED", *runs, spec=sizes, raisedMemory=raised))
    browser.enter(of_records).open(f"/jobs/{unwatched}/{name}").shows("gives each driver 2048Mi of heap", "#usage")
    browser.shows(f"sparkwright ui app/{name} -n {unwatched} --attempt 2", "#attempts")

    browser.click("Get sizing advice")

    assert "Reading the event logs" not in browser.shows("spec.driver.memory\t1g\t2g\tas memoryGrowth has raised it")
    browser.shows("1200/8192Mi", "#evidence")
    browser.shows("kind: SparkApplication", "#patch")
    sockets = psutil.Process(of_records.started.process.pid).net_connections()
    assert [each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN] == [urlsplit(of_records.url).port]


def test_a_schedule_with_no_run_gets_no_advice(browser, of_records, client, unwatched, name):
    store(client, unwatched, schedule(name=name))

    browser.enter(of_records).open(f"/schedules/{unwatched}/{name}/advice")

    browser.shows(f"schedule/{name} has no run that has ended", "#advice")
