"""What every command does as kubectl does it: flags, errors, completion, and being a plugin."""

import os
import sys
import tomllib

import pytest
import yaml
from click.shell_completion import ShellComplete

from sparkwright.cli.main import main
from sparkwright.documents.writing import dump_yaml
from sparkwright.sandbox.control_plane import write_kubeconfig
from sparkwright.sandbox.process import LOOPBACK, free_port
from sparkwright.sandbox.toolchain import tool
from tests.support.command_line import CommandLine
from tests.support.commands import CHECKOUT, run
from tests.support.objects import application

WITH_A_NAME = ["status", "why", "logs", "rerun", "run-now", "suspend", "resume", "ui"]
COMMANDS = [
    ["status"],
    ["why"],
    ["why", "-A"],
    ["usage"],
    ["doctor"],
    ["submit", "-"],
    *([command, "pi"] for command in WITH_A_NAME),
]
COMMANDS += [["backfill", "pi", "--wait"]]
MANIFEST = dump_yaml(application("pi", None, metadata={"namespace": None}))


def errors_of(cli):
    return [cli.error(*command, stdin=MANIFEST) for command in COMMANDS]


def test_an_unreachable_cluster_gets_one_line(cluster, tmp_path):
    server = f"https://{LOOPBACK}:{free_port()}"
    file = write_kubeconfig(tmp_path / "config", server=server, authority=cluster.files.certificate, token="t")
    for line in errors_of(CommandLine(file)):
        assert line.startswith(f"error: cannot reach the cluster at {server}: ")
        assert line.endswith("Connection refused")


def test_bad_credentials_get_one_line(cluster, client, tmp_path):
    file = write_kubeconfig(tmp_path / "config", server=client.server, authority=cluster.files.certificate, token="t")
    assert set(errors_of(CommandLine(file))) == {
        f"error: the cluster at {client.server} does not accept your credentials; sign in again"
    }
    assert "there is no such file" in CommandLine(tmp_path / "absent").error("status")


def test_a_missing_permission_gets_one_line(cli_with_permissions):
    for line in errors_of(cli_with_permissions(configmaps=["get"])):
        assert line.startswith('error: missing permission: User "system:serviceaccount:')


@pytest.mark.parametrize("command", WITH_A_NAME)
def test_an_unknown_name_gets_one_line(cli, namespace, command):
    for name in ("zzzzzzzz", "..", "Not A Name"):
        assert cli.error(command, name).endswith(f'named "{name}" in namespace {namespace}')


def test_a_near_miss_gets_a_hint(cli, jobs, namespace, quota_namespace, name):
    jobs.create(suspend=True)
    assert cli.error("why", f"{name}x").endswith(f'did you mean "{name}"?')
    assert cli.error("why", name, "-n", quota_namespace).endswith(f"there is app/{name} in {namespace}")
    assert "--namespace: 'A B' must be" in cli.error("status", "-n", "A B")


def test_context_and_kubeconfig_choose_the_namespace(cluster, jobs, namespace, name, tmp_path):
    jobs.create(suspend=True)
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    config["contexts"].append({"name": "jobs", "context": config["contexts"][0]["context"] | {"namespace": namespace}})
    (tmp_path / "config").write_text(dump_yaml(config))
    cli, flags = CommandLine(tmp_path / "absent"), ["--kubeconfig", str(tmp_path / "config")]
    assert "in namespace default" in cli.error("status", name, *flags)
    assert name in cli.out("status", name, *flags, "--context", "jobs")
    assert name in cli.out("--context=jobs", *flags, "status", name)
    assert "nowhere" in cli.error("status", *flags, "--context", "nowhere")


@pytest.fixture
def installed(cluster, tmp_path):
    """An environment with the programs that the distribution declares."""
    for program, target in tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"].items():
        module, function = target.split(":")
        (tmp_path / program).write_text(f"#!{sys.executable}\nfrom {module} import {function}\n{function}()\n")
        (tmp_path / program).chmod(0o755)
    return os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "KUBECONFIG": str(cluster.kubeconfig)}


def test_kubectl_runs_and_completes_the_plugin(installed, jobs, namespace, name):
    def kubectl(*arguments):
        return run(tool("kubectl"), *arguments, env=installed)

    jobs.create(suspend=True)
    assert f"app/{name}" in kubectl("sparkwright", "status", "-n", namespace)
    assert kubectl("sparkwright", "why", "-h").startswith("Usage: kubectl sparkwright why")
    assert kubectl("__complete", "sparkwright", "why", "-n", namespace, name[:-2]).splitlines() == [name, ":4"]


def test_bash_completes_names(installed, jobs, namespace, name):
    jobs.create(suspend=True)
    script = """source <(sparkwright completion bash)
        COMP_WORDS=(sparkwright "$@"); COMP_CWORD=$#; _sparkwright_completion sparkwright; echo "${COMPREPLY[@]}" """
    assert run("bash", "-c", script, "-", "-n", namespace, "rerun", name[:-2], env=installed) == f"{name}\n"


def test_what_is_completed(cluster, jobs, namespace, name, monkeypatch):
    def offered(*words):
        items = ShellComplete(main, {}, "sparkwright", "").get_completions(list(words[:-1]), words[-1])
        return [item.value for item in items]

    jobs.create(suspend=True)
    monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
    assert offered("status", "-n", namespace, f"app/{name[:-2]}") == [f"app/{name}"]
    assert offered("status", "-A", name[:-2]) == [name]
    assert offered("run-now", "-n", namespace, name[:-2]) == []
    assert offered("logs", "-n", namespace[:-1]) == [namespace]
    assert offered("logs", "--context", "") == ["sandbox"]
    assert offered("-n", namespace, "doc") == ["doctor"]
    assert offered("why", "--kubeconfig", "absent", "") == []
