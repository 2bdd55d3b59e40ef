"""The console as a process, in both of its forms, and fixtures for the tests of its pages."""

import re
import sys
from contextlib import closing, contextmanager
from functools import partial
from urllib.parse import urlsplit

import pytest
import requests

from tests.support.command_line import CommandLine, Started
from tests.support.log_node import log_node
from tests.support.users import User, user_role
from tests.support.waiting import TIMEOUT, eventually


def _first_line(started):
    def printed():
        assert "\n" in started.stdout, started.stderr
        return started.stdout.partition("\n")[0]

    return eventually(printed, "the console's first line")


class Console:
    def __init__(self, started, url):
        self.started, self.url = started, url
        self.origin = "{}://{}".format(*urlsplit(url))

    def failure_sections(self, lines):
        return [("console", "\n".join(self.started.stderr.splitlines()[-lines:]))]


@contextmanager
def local_console(kubeconfig, *flags):
    with CommandLine(kubeconfig) as cli:
        started = cli.start("console", "--no-open", *flags)
        yield Console(started, _first_line(started))


@contextmanager
def shared_console(cluster, *flags):
    """As in a cluster, but on loopback."""
    server = ["--server", cluster.client.server, "--certificate-authority", str(cluster.files.certificate)]
    command = [sys.executable, "-m", "sparkwright.console", "--port", "0", *server, *flags]
    with closing(Started(command, None, "", TIMEOUT)) as started:
        yield Console(started, f"http://127.0.0.1:{_first_line(started).split()[-1]}/")


class Reader:
    """Asks for pages without a browser: with a bearer token, or else by the console's launch URL."""

    def __init__(self, console, token=None):
        self.session, self.root = requests.Session(), console.origin
        if token:
            self.session.headers["Authorization"] = f"Bearer {token}"
        else:
            self.root = self.session.get(console.url, allow_redirects=False).next.url.rstrip("/")

    def get(self, path, **options):
        return self.session.get(self.root + path, timeout=TIMEOUT, **options)

    def post(self, path, data=None, **options):
        return self.session.post(self.root + path, data, timeout=TIMEOUT, **options)

    def text(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return response.text


def form_of(reader, path):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', reader.text(path)))


@pytest.fixture(scope="package")
def namespace(cluster):
    return cluster.new_namespace()


@pytest.fixture(scope="package")
def other_namespace(cluster):
    return cluster.new_namespace("other")


@pytest.fixture(scope="package")
def operator(cluster, namespace, other_namespace):
    values = {
        "sparkJobNamespaces": [namespace, other_namespace],
        "controllers": ["application", "schedule", "cluster", "connect", "history"],
        "userRoles": {"create": True},
        "logUrlFormat": "https://logs.example.com/{{$appNamespace}}/{{$appName}}",
    }
    with cluster.operator(values) as running:
        yield running


@pytest.fixture(scope="package")
def node(cluster):
    with log_node(cluster) as serving:
        yield serving


@pytest.fixture(scope="package")
def console(cluster, operator, namespace):
    """`sparkwright console -n NAMESPACE`, with an administrator's kubeconfig."""
    with local_console(cluster.kubeconfig, "-n", namespace) as running:
        yield running


@pytest.fixture(scope="package")
def shared(cluster, operator, namespace, other_namespace):
    """The form for many users."""
    flags = ["--job-namespace", namespace, "--job-namespace", other_namespace, "--allowed-host", "spark.example.com"]
    with shared_console(cluster, *flags, "--operator-namespace", operator.namespace) as running:
        yield running


@pytest.fixture
def user_with(cluster, operator, namespace, tmp_path):
    """`user_with("viewer")` holds that role in one namespace, and nothing else."""

    def make(role, where):
        return User(cluster, tmp_path, user_role(operator, role, where), where)

    return partial(make, where=namespace)
