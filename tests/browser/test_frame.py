"""What holds for every page."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver import ActionChains, Keys

from sparkwright.console import visit
from sparkwright.console.app import create_app
from sparkwright.console.login import BearerLogin
from sparkwright.console.serving import LOOPBACK, listen
from sparkwright.live.client import Client
from tests.support.browser import PHONE
from tests.support.console import local_console
from tests.support.jobs import Jobs
from tests.support.long_running import spark_cluster
from tests.support.objects import merged, unique_name
from tests.support.schedules import scheduled
from tests.support.waiting import eventually

LONG = "a-name-as-long-as-teams-really-do-make-them"
PATH = "s3a://lake/" + "partition_0/" * 12


@pytest.fixture(scope="module")
def pages(cluster, client, operator, namespace):
    """Each with something that it shows."""
    name = unique_name("frame") + LONG[:30]
    job = Jobs(cluster, namespace, name)
    cluster.kubelet.fail(job.running(), message=f"ValueError: {PATH}")
    job.state("FAILED")
    job.write_status(**merged(job.get()["status"], {"applicationState": {"errorMessage": PATH}}))
    client.create(spark_cluster(name, namespace))
    client.create(scheduled(name, namespace, "0 0 1 1 *"))
    of_one = (f"/{section}/{namespace}/{name}" for section in ("jobs", "schedules", "servers/cluster"))
    return dict.fromkeys(("/", f"/jobs?q={name}", "/schedules", "/servers", *of_one), name) | {"/usage": "Usage"}


def test_every_page_reads_without_script_at_a_phones_width(browser, console, pages):
    browser.emulate(script=False, size=PHONE)
    browser.enter(console)

    for path, text in pages.items():
        browser.open(path).shows(text)
        assert browser.run("return document.documentElement.scrollWidth <= innerWidth"), path


def test_every_page_loads_only_from_the_console_and_names_its_controls(browser, console, pages):
    unnamed = """return [...document.querySelectorAll("a, button, select, input:not([type=hidden])")]
        .filter(e => !(e.textContent.trim() || e.ariaLabel || e.labels?.length)).map(e => e.outerHTML)"""
    browser.enter(console)

    for path in pages:
        loaded = browser.open(path).run("return performance.getEntriesByType('resource').map(e => e.name)")
        assert loaded
        assert all(url.startswith(f"{console.origin}/") for url in loaded)
        assert browser.run(unnamed) == [], path


def test_an_update_keeps_scroll_focus_typed_text_and_what_is_open(browser, client, shared, user_with, namespace, name):
    server = client.create(spark_cluster(name, namespace))
    browser.emulate(size=(1000, 500))
    browser.enter(shared, user_with("viewer").token).open(f"/servers/cluster/{namespace}/{name}")
    browser.find("#spec summary").click()
    browser.find("#scope summary").click()
    browser.find("#scope input").send_keys("half-typ")
    top = browser.run("return document.querySelector('#spec').getBoundingClientRect().top")
    assert browser.run("return scrollY") > 0

    client.patch(server, {"spec": {"suspend": True}})

    browser.shows("suspend: true", "#spec")
    browser.shows("It is suspended", "#why")
    assert browser.run("return document.activeElement.value") == "half-typ"
    assert browser.run("return scrollY") > 0
    assert browser.run("return document.querySelector('#spec').getBoundingClientRect().top") < top + 500


def test_times_are_local_and_in_utc_without_script(browser, client, console, namespace, name):
    created = client.create(spark_cluster(name, namespace, suspend=True))["metadata"]["creationTimestamp"]
    hour, minute = map(int, re.search(r"T(\d+):(\d+)", created).groups())
    path = f"/servers/cluster/{namespace}/{name}"

    browser.emulate(zone="Asia/Tokyo")
    browser.enter(console).open(path).shows(f"{(hour + 9) % 24:02}:{minute:02}", "#details")
    browser.emulate(zone="Asia/Tokyo", script=False)
    browser.open(path).shows(f"{hour:02}:{minute:02} UTC", "#details")


def test_the_theme_follows_the_system_until_one_is_chosen(browser, console):
    def is_dark():
        return int(re.search(r"\d+", browser.run("return getComputedStyle(document.body).backgroundColor"))[0]) < 128

    browser.emulate(theme="dark")
    browser.enter(console)
    assert is_dark()

    browser.find("#theme").click()
    browser.open("/usage")
    assert not is_dark()
    browser.find("#theme").click()
    assert is_dark()


def test_the_keyboard_skips_to_the_content(browser, console):
    browser.enter(console).open("/usage")

    ActionChains(browser.driver).send_keys(Keys.TAB, Keys.ENTER, Keys.TAB, Keys.ENTER).perform()

    eventually(lambda: "since=24h" in browser.driver.current_url)


def test_a_page_says_when_the_cluster_is_away_and_catches_up(browser, private_cluster):
    cluster = private_cluster()
    with local_console(cluster.kubeconfig, "-A") as console:
        browser.enter(console).open("/servers").shows("None.", "#cluster")

        cluster.plane.stop_api_server()
        browser.shows("Disconnected", "#connection")
        assert "Clusters" in browser.text()
        cluster.plane.start_api_server()
        cluster.client.create(spark_cluster("meanwhile", "default"))

        browser.shows("meanwhile", "#cluster")
        assert "Disconnected" not in browser.text("#connection")


def test_a_page_of_what_is_not_there_yet_fills_in(browser, client, console, namespace, name):
    browser.enter(console).open(f"/servers/cluster/{namespace}/{name}").shows("Not found")

    client.create(spark_cluster(name, namespace, suspend=True))

    browser.find("#connecting")


@pytest.mark.parametrize("script", [True, False])
def test_a_slow_first_list_shows_that_it_loads_and_then_the_page(browser, client, user_with, monkeypatch, script):
    may_list, pages = threading.Event(), Client.pages

    def held_pages(self, kind, *arguments, **selectors):
        if kind == "SparkApplication":
            may_list.wait()
        return pages(self, kind, *arguments, **selectors)

    token = user_with("viewer").token
    monkeypatch.setattr(Client, "pages", held_pages)
    monkeypatch.setattr(visit, "_LOADING_SECONDS", 0)
    listening = listen(create_app(visit.Site(BearerLogin(client._configuration, ()))), LOOPBACK, 0)
    threading.Thread(target=listening.serve, daemon=True).start()
    browser.emulate(script=script)
    browser.driver.get(f"http://{LOOPBACK}:{listening.port}/usage")
    try:
        browser.sign_in(token)
        browser.shows("Reading your jobs")
    finally:
        may_list.set()

    browser.shows("Usage", "h1")


@contextmanager
def forwarded_driver(page):
    """Another port of loopback, as `sparkwright ui` opens. Yields its URL and the cookies that it is sent."""
    cookies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers.get("Cookie"))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", cookies
        server.shutdown()


def test_a_forwarded_spark_ui_gets_no_cookie_and_cannot_write(browser, console, jobs):
    jobs.completed()
    action = f"{browser.enter(console).root}/jobs/{jobs.namespace}/{jobs.name}/rerun"

    with forwarded_driver(f'<main><form method="post" action="{action}"><button>Send</button>') as (url, cookies):
        browser.driver.get(url)
        browser.click("Send")

    browser.shows("Only the console's own pages")
    assert set(cookies) == {None}
