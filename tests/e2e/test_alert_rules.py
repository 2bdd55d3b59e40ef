"""The alert rules under promtool, which can let time pass. This needs promtool or Debian, but no node."""

import re
import shutil
import subprocess

import pytest

from sparkwright.documents.writing import dump_yaml
from sparkwright.sandbox.cache import cached_directory
from tests.generator.render.cases import flags_of
from tests.support.commands import CHECKOUT, run
from tests.support.rendering import objects_in, only, render

STEP_SECONDS = 15
TARGET = 'job="spark-operator/sparkwright", instance="a"'
# Each alert's series, with the values of a healthy operator and of one in trouble from the start.
SERIES = {
    "SparkwrightNoLeader": ("sparkwright_leader{TARGET}", "1+0x99", "0+0x99"),
    "SparkwrightNamespaceNotWatched": ('sparkwright_namespace_watched{TARGET, job_namespace="a"}', "1+0x99", "0+0x99"),
    "SparkwrightWatchStale": ('sparkwright_watch_staleness_seconds{TARGET, resource="pods"}', "300+0x99", "301+0x99"),
    "SparkwrightQueueBacklog": ('sparkwright_queue_depth{TARGET, controller="application"}', "100+0x99", "101+0x99"),
    "SparkwrightApiErrors": ('sparkwright_api_requests_total{TARGET, code="429"}', "0+9x99", "0+11x99"),
    "SparkwrightSubmissionsRefused": ("spark_application_failed_submission_count{TARGET}", "0 2+0x99", "0 6+0x99"),
    "SparkwrightScheduleTicksMissed": ("sparkwright_schedule_missed_ticks_total{TARGET}", "3+0x99", "0 1+0x99"),
}
# The alerts about a team's jobs: the controller that reports each, and the series that is there only in trouble.
OF_TEAMS = {
    "SparkwrightJobFailed": ("application", 'sparkwright_application_failed{TARGET, job_name="a", cause="Error"}'),
    "SparkwrightJobLate": ("application", 'sparkwright_application_late{TARGET, job_name="a"}'),
    "SparkwrightJobCrashLooping": ("application", 'sparkwright_application_crash_looping{TARGET, job_name="a"}'),
    "SparkwrightScheduleFailed": (
        "schedule",
        'sparkwright_schedule_last_result{TARGET, schedule_name="a", result="FAILED", suspended="false"}',
    ),
    "SparkwrightScheduleLate": ("schedule", 'sparkwright_schedule_late{TARGET, schedule_name="a"}'),
}
SERIES |= {alert: (series, "_x99", "_ 1+0x99") for alert, (_, series) in OF_TEAMS.items()}
BACKGROUND = {"sparkwright_leader{TARGET}": "1+0x99", 'sparkwright_api_requests_total{TARGET, code="200"}': "0+90x99"}
_ROW = re.compile(r"^\| `(Sparkwright\w+)`.* \| (?:(\d+) min|at once) \|$", re.MULTILINE)
DOCUMENTED_MINUTES = {name: int(wait or 0) for name, wait in _ROW.findall((CHECKOUT / "docs/alerts.md").read_text())}


def unpack_promtool(directory):
    """From Debian's package, without installing it: conda-forge's build has none."""
    download = ["apt-get", "download", "prometheus"]
    if subprocess.run(download, cwd=directory, capture_output=True).returncode:
        run("apt-get", "update")
        run(*download, cwd=directory)
    (package,) = directory.glob("*.deb")
    run("dpkg-deb", "--extract", package, directory / "package")
    (directory / "package/usr/bin/promtool").rename(directory / "promtool")
    shutil.rmtree(directory / "package")
    package.unlink()


@pytest.fixture(scope="module")
def promtool():
    return shutil.which("promtool") or cached_directory("promtool", unpack_promtool) / "promtool"


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    file = tmp_path_factory.mktemp("rules") / "rules.yaml"
    file.write_text(dump_yaml(only(objects_in(render(*flags_of("production")).stdout), "PrometheusRule")["spec"]))
    return file


def scenario(series, values, firing_by_second):
    inputs = BACKGROUND | {series: values}
    return {
        "interval": f"{STEP_SECONDS}s",
        "input_series": [{"series": key.replace("TARGET", TARGET), "values": each} for key, each in inputs.items()],
        "promql_expr_test": [
            {
                "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                "eval_time": f"{second}s",
                "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in names],
            }
            for second, names in firing_by_second.items()
        ],
    }


def test_the_rules_are_valid_and_each_is_documented(promtool, rules):
    assert f"SUCCESS: {len(SERIES)} rules found" in run(promtool, "check", "rules", "--lint-fatal", rules)
    assert DOCUMENTED_MINUTES.keys() == SERIES.keys()


@pytest.mark.parametrize("alert", SERIES)
def test_an_alert_fires_alone_after_its_documented_wait_and_not_below_its_threshold(promtool, rules, alert, tmp_path):
    series, healthy, troubled = SERIES[alert]
    wait = 60 * DOCUMENTED_MINUTES[alert]
    tests = [
        scenario(series, troubled, {max(wait - STEP_SECONDS, 0): [], wait + STEP_SECONDS: [alert]}),
        scenario(series, healthy, {wait + STEP_SECONDS: [], 20 * 60: []}),
    ]

    assert "SUCCESS" in check(promtool, rules, tests, tmp_path)


@pytest.mark.parametrize("alert", OF_TEAMS)
@pytest.mark.parametrize(("own", "team"), [("ml", "ml"), ("", "data-platform")])
def test_a_teams_alert_is_routable_and_holds_while_no_replica_reports(promtool, rules, alert, own, team, tmp_path):
    controller, series = OF_TEAMS[alert]
    series = series.replace("TARGET", f'TARGET, namespace="spark-operator", job_namespace="jobs", team="{own}"')
    # Step 2: it is mended. Step 4: it recurs. Step 6: the operator goes. Step 47: it is back, and the trouble over.
    inputs = {
        series: "1 1 stale _ 1 1 stale",
        f'sparkwright_controller_ready{{TARGET, controller="{controller}"}}': "1 1 1 1 1 1 stale _x39 0 1",
    }
    firing = {0: True, 2: False, 4: True, 6: True, 45: True, 46: True, 47: False}
    sample = {"labels": f'{{namespace="jobs", team="{team}"}}', "value": 1}
    test = {
        "interval": f"{STEP_SECONDS}s",
        "input_series": [{"series": key.replace("TARGET", TARGET), "values": each} for key, each in inputs.items()],
        "promql_expr_test": [
            {
                "expr": f'count by (namespace, team) (ALERTS{{alertname="{alert}", alertstate="firing"}})',
                "eval_time": f"{step * STEP_SECONDS}s",
                "exp_samples": [sample] * fires,
            }
            for step, fires in firing.items()
        ],
    }

    assert "SUCCESS" in check(promtool, rules, [test], tmp_path)


def check(promtool, rules, tests, folder):
    file = folder / "test.yaml"
    file.write_text(dump_yaml({"rule_files": [str(rules)], "evaluation_interval": f"{STEP_SECONDS}s", "tests": tests}))
    return run(promtool, "test", "rules", file)
