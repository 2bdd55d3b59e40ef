import asyncio
import json
import os

import pytest

from sparkwright_sidecar.kube.credentials import Credentials
from sparkwright_sidecar.kube.kubeconfig import CredentialsError

PROXY = "http://proxy.example.com:3128"
SERVER = "https://api.example.com"
BROKEN_PLUGIN = {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "false"}}


@pytest.fixture
def write_kubeconfig(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))

    def write(cluster=None, user=None):
        config = {
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": SERVER} | (cluster or {})}],
            "users": [{"name": "a", "user": user or {"token": "first"}}],
        }
        (tmp_path / "config").write_text(json.dumps(config))

    return write


PROXY_CASES = {
    "the environment's is used": ({}, {"HTTPS_PROXY": PROXY}, PROXY),
    "its scheme may be left out": ({}, {"HTTPS_PROXY": PROXY.removeprefix("http://")}, PROXY),
    "NO_PROXY names a domain": ({}, {"HTTPS_PROXY": PROXY, "NO_PROXY": ".example.com"}, None),
    "or a range": ({"server": "https://192.0.2.1:443"}, {"HTTPS_PROXY": PROXY, "no_proxy": "192.0.2.0/24"}, None),
    "or one of IPv6": ({"server": "https://[2001:db8::1]"}, {"HTTPS_PROXY": PROXY, "NO_PROXY": "2001:db8::/32"}, None),
    "loopback needs none": ({"server": "https://127.0.0.1:6443"}, {"HTTPS_PROXY": PROXY}, None),
    "the kubeconfig's always counts": ({"proxy-url": PROXY}, {"NO_PROXY": "*"}, PROXY),
}


@pytest.mark.parametrize(("cluster", "environment", "expected"), PROXY_CASES.values(), ids=PROXY_CASES)
def test_the_choice_of_proxy(write_kubeconfig, monkeypatch, cluster, environment, expected):
    write_kubeconfig(cluster)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert Credentials().proxy == expected


def test_a_socks_proxy_is_refused(write_kubeconfig):
    write_kubeconfig({"proxy-url": "socks5://proxy.example.com:1080"})
    with pytest.raises(CredentialsError, match="cannot use a socks5 proxy"):
        Credentials()


def test_impersonation_is_refused_and_never_passed_over(write_kubeconfig):
    write_kubeconfig(user={"token": "admin", "as": "operator"})
    with pytest.raises(CredentialsError, match="acts `as` another"):
        Credentials()


def test_a_failing_exec_plugin_never_leaves_it_anonymous(write_kubeconfig):
    write_kubeconfig()
    running = Credentials()
    write_kubeconfig(user=BROKEN_PLUGIN)
    asyncio.run(running.reload())
    assert running.authorization == "Bearer first"
    with pytest.raises(CredentialsError, match="exec plugin"):
        Credentials()
