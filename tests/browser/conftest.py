"""The console in headless Chromium, against a real API server. The other fixtures are in tests/support/console.py.

def test_a_job_shows_its_state(browser, console, jobs):
    jobs.completed()
    browser.enter(console).open(f"/jobs/{jobs.namespace}/{jobs.name}").shows("Completed")
"""

import pytest

from tests.cluster.conftest import client, cluster, jobs, kubelet, private_cluster, releases  # noqa: F401
from tests.cluster.schedule.conftest import schedules  # noqa: F401
from tests.support.browser import chromium_programs, open_browser
from tests.support.console import console, namespace, node, operator, other_namespace, shared, user_with  # noqa: F401
from tests.support.run_wide import run_wide


@pytest.fixture(scope="session")
def chromium():
    with open_browser(run_wide(chromium_programs)) as running:
        yield running


@pytest.fixture
def browser(chromium):
    """With no cookie. The test fails if a script does, or if the security policy blocks anything."""
    yield chromium
    faults = chromium.faults()
    chromium.reset()
    assert faults == []
