import signal
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.support")

from sparkwright.sandbox import toolchain  # noqa: E402
from tests.support import spark  # noqa: E402
from tests.support.objects import unique_name  # noqa: E402
from tests.support.run_wide import serve_run_wide  # noqa: E402

LOG_LINES_ON_FAILURE = 60


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Skip each test that asks for a fetched program.")


def _skip_for_program(entry, _fetch):
    pytest.skip(f"needs {entry}; make test runs it")


def pytest_configure(config):
    if config.getoption("--quick"):
        # Every program comes through here, so no test has to declare what it needs.
        toolchain.cached_directory = spark.cached_directory = _skip_for_program
    # A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not hasattr(config, "workerinput"):
        stack = ExitStack()
        stack.enter_context(serve_run_wide())
        config.add_cleanup(stack.close)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Show what the cluster has to say about a failed test."""
    report = yield
    if report.failed:
        for value in getattr(item, "funcargs", {}).values():
            if hasattr(type(value), "failure_sections"):
                report.sections += [s for s in value.failure_sections(LOG_LINES_ON_FAILURE) if s not in report.sections]
    return report


@pytest.fixture
def name(request):
    """An object name that no other test uses."""
    return unique_name(request.node.originalname)
