"""`python -m sparkwright.demo`, run as a user runs it."""

import os
import re
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.command_line import CommandLine, Started
from tests.support.console import Console, Reader
from tests.support.waiting import eventually

NAMES_BY_FILTER = {
    "state=failed&cause=PythonException": "campaign-attribution",
    "state=failed&cause=ExecutorOOMKilled": "recommendations-nightly",
    "state=late": "embeddings-rebuild",
    "state=stuck": "churn-model-train",
    "state=running": "clickstream-live",
    "state=suspended": "audit-extract",
    "state=completed&labels=team%3Dfinance": "vat-report-restated",
}


@pytest.mark.slow
def test_the_demo_is_labelled_varied_and_alive():
    command = [sys.executable, "-m", "sparkwright.demo", "--no-open"]
    with closing(Started(command, os.environ, "", 400)) as demo:
        eventually(lambda: "\n" in demo.stdout or demo.process.poll() is not None, timeout=400)
        assert demo.stdout.startswith("http://127.0.0.1:"), demo.stderr
        kubeconfig = Path(re.search(r"KUBECONFIG=(.*)", demo.stderr)[1])
        pages = Reader(Console(demo, demo.stdout.partition("\n")[0]))

        for path in ("/", "/jobs", "/schedules", "/servers", "/usage"):
            assert "Simulated: " in pages.text(path)
        for wanted, name in NAMES_BY_FILTER.items():
            assert name in pages.text(f"/jobs?{wanted}"), wanted
        assert "funnel-export" in pages.text("/jobs?q=funnel&since=24h")
        assert "funnel-export" not in pages.text("/jobs?q=funnel&since=6h")
        assert "sc://notebooks-server.ml.svc" in pages.text("/servers")

        with CommandLine(kubeconfig, "analytics") as cli:
            assert cli.start("rerun", "campaign-attribution").exit_code() == 0
        for state in ("running", "completed"):
            eventually(lambda state=state: "campaign-attribution" in pages.text(f"/jobs?q=campaign&state={state}"))

        demo.process.terminate()
        demo.exit_code()
        assert "Traceback" not in demo.stderr
        assert not kubeconfig.parent.exists()
