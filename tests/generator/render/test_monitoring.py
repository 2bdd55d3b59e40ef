"""The alerts and the dashboard, on a real Prometheus that scrapes the reconciler's own metric objects."""

import json
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil
import pytest
from prometheus_client import start_http_server

from sparkwright.documents.writing import dump_yaml
from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.controllers.application.gauges import ApplicationGauges
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.metrics import Metrics, WatchCollector
from tests.generator.render.cases import flags_of
from tests.support.rendering import objects_in, only, render
from tests.support.waiting import eventually

RELEASES = ("sparkwright-healthy", "sparkwright-sick", "sparkwright-standby")


def metrics_of(release):
    """A healthy release has a little of each trouble, and a sick one enough to alert."""
    sick = release.endswith("sick")
    metrics = Metrics()
    informer = SimpleNamespace(
        cache=SimpleNamespace(source=SimpleNamespace(resource=SimpleNamespace(plural="pods"))),
        has_listed=True,
        heard_at=time.monotonic() - (400 if sick else 60),
    )
    metrics.registry.register(
        WatchCollector(SimpleNamespace(informers=[informer], watched=lambda: {"team-a": not sick}))
    )
    metrics.leader.set(not release.endswith("standby"))
    metrics.queue_depth.labels("application").set(50 if release.endswith("healthy") else 500)
    job = SimpleNamespace(key=Key("team-a", "job"), app_type="Scala", state="RUNNING")
    caches = SimpleNamespace(records=lambda: [job]), SimpleNamespace(records=list)
    metrics.registry.register(ApplicationGauges(*caches, lambda: True))
    metrics.reconciles.labels("application", "done").inc()

    class Traffic:
        def collect(self):
            metrics.requests.labels("GET", "200").inc(50)
            metrics.requests.labels("GET", "503").inc(50 if sick else 1)
            metrics.refusals.labels("Scala").inc(10 * sick)
            metrics.missed_ticks.inc(sick)
            return []

    metrics.registry.register(Traffic())
    return metrics


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    with ExitStack() as stack:
        jobs = []
        for release in (*RELEASES, "sparkwright-absent"):
            objects = objects_in(render(*flags_of("production"), "--name", release).stdout)
            (folder / f"{release}.rules").write_text(dump_yaml(only(objects, "PrometheusRule")["spec"]))
            if release in RELEASES:
                server, _ = start_http_server(0, "127.0.0.1", metrics_of(release).registry)
                stack.callback(server.shutdown)
                job = "{namespace}/{name}".format_map(only(objects, "PodMonitor")["metadata"])
                jobs.append({"job_name": job, "static_configs": [{"targets": [f"127.0.0.1:{server.server_port}"]}]})
        intervals = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        (folder / "config").write_text(
            dump_yaml({"global": intervals, "rule_files": ["*.rules"], "scrape_configs": jobs})
        )
        flags = ["--config.file=config", "--web.listen-address=127.0.0.1:0"]
        log = stack.enter_context((folder / "log").open("w"))
        process = stack.enter_context(subprocess.Popen([tool("prometheus"), *flags], cwd=folder, stderr=log))
        stack.callback(process.kill)

        def address():
            text = (folder / "log").read_text()
            assert "ready to receive web requests" in text, text
            return next(
                f"127.0.0.1:{each.laddr.port}"
                for each in psutil.Process(process.pid).net_connections()
                if each.status == psutil.CONN_LISTEN
            )

        server_address = eventually(address)

        def ask(path, **query):
            with urlopen(f"http://{server_address}/api/v1/{path}?{urlencode(query)}") as reply:
                return json.load(reply)["data"]

        yield ask


def test_each_alert_is_raised_for_the_release_that_is_in_trouble_and_no_other(prometheus):
    names = {rule["name"] for group in prometheus("rules")["groups"] for rule in group["rules"]}
    expected = {(name, "spark-operator/sparkwright-sick") for name in names - {"SparkwrightNoLeader"}}
    expected |= {("SparkwrightNoLeader", f"spark-operator/sparkwright-{release}") for release in ("standby", "absent")}

    def raised():
        alerts = prometheus("alerts")["alerts"]
        assert {(alert["labels"]["alertname"], alert["labels"]["job"]) for alert in alerts} == expected
        return alerts

    alerts = eventually(raised)
    assert len(names) == 7
    assert {alert["labels"]["team"] for alert in alerts} == {"data-platform"}
    assert "Jobs in namespace team-a are not being run." in {alert["annotations"]["summary"] for alert in alerts}


def test_every_query_of_the_dashboard_finds_data(prometheus):
    config_map = only(objects_in(render(*flags_of("production")).stdout), "ConfigMap")
    panels = json.loads(config_map["data"]["sparkwright.json"])["panels"]
    queries = [
        target["expr"].replace("$job", ".*").replace("$__rate_interval", "1m")
        for panel in panels
        for target in panel["targets"]
    ]

    def all_find_data():
        assert [query for query in queries if not prometheus("query", query=query)["result"]] == []
        return len(queries)

    assert eventually(all_find_data) >= len(panels) > 0
