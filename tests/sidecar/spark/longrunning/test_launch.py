"""The start-up script, run by the real bash."""

import os
import subprocess

import pytest

from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster import offline as cluster
from sparkwright_sidecar.spark.connect import offline as connect
from sparkwright_sidecar.spark.longrunning import launch
from sparkwright_sidecar.spark.properties import dump_properties, parse_properties
from tests.support.long_running import as_run_in, group, spark_cluster, spark_connect

HOSTILE = {
    "spark.a": "back\\slash \\n and\nline\r\nends\\",
    "spark.it's:$x": "$(reboot) `id` $HOME %s & \"é'",
    "spark.empty": "",
}


@pytest.mark.parametrize(("pod_ip", "host"), [("192.0.2.1", "192.0.2.1"), ("2001:db8::1", "[2001:db8::1]")])
def test_defaults_conf_and_secrets_are_joined_in_that_order_and_stay_text(tmp_path, pod_ip, host):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/spark-defaults.conf").write_text("spark.image=1\nspark.b=image\\")
    (tmp_path / "conf" / launch.PROPERTIES_KEY).write_text(dump_properties({"spark.a": "plain", "spark.b": "ours"}))
    variables = {key: f"V{index}" for index, key in enumerate(HOSTILE)}
    relocated = as_run_in(tmp_path, launch.launch_script('echo "$ip"', variables))
    env = {"PATH": os.environ["PATH"], "SPARK_HOME": str(tmp_path), "POD_IP": pod_ip}
    env |= {variable: HOSTILE[key] for key, variable in variables.items()}

    done = subprocess.run(["bash", "-c", relocated], env=env, capture_output=True, text=True, check=True)

    assert (done.stdout, done.stderr) == (f"{host}\n", "")
    written = (tmp_path / launch.PROPERTIES_KEY).read_text()
    assert parse_properties(written) == {"spark.image": "1", "spark.b": "ours", **HOSTILE}


def script_of(kind):
    objects = [
        *cluster.preview(spark_cluster(workerGroups=[group("a")]), Settings()),
        *connect.preview(spark_connect(), Settings()),
    ]
    [spec] = [obj["spec"] for obj in objects if obj["kind"] == kind]
    [container] = spec.get("template", {"spec": spec})["spec"]["containers"]
    return next(word for word in container["args"] if "\n" in word)


@pytest.fixture
def start(tmp_path):
    """Runs a script up to Spark's launcher, which here says who it is. tests/interop has real Spark and a real UID."""
    for folder in ("conf", "bin"):
        (tmp_path / folder).mkdir()
    (tmp_path / "conf" / launch.PROPERTIES_KEY).touch()
    for launcher in ("spark-class", "spark-submit"):
        (tmp_path / "bin" / launcher).write_text('#!/bin/bash\nid -un\necho "$LD_PRELOAD"\n')
        (tmp_path / "bin" / launcher).chmod(0o755)

    def run(script, accounts):
        # No other UID can be had without root, so the wrapper also stands in for the image's /etc/passwd.
        (tmp_path / "image-passwd").write_text(accounts)
        (tmp_path / "image-group").touch()
        env = {
            "PATH": os.environ["PATH"],
            "SPARK_HOME": str(tmp_path),
            "LD_LIBRARY_PATH": str(tool("nss_wrapper").parent),
            "LD_PRELOAD": str(tool("nss_wrapper")),
            "NSS_WRAPPER_PASSWD": str(tmp_path / "image-passwd"),
            "NSS_WRAPPER_GROUP": str(tmp_path / "image-group"),
        }
        command = ["bash", "-c", as_run_in(tmp_path, script)]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True)

    return run


@pytest.mark.parametrize("kind", ["StatefulSet", "Deployment", "Pod"])
def test_a_uid_without_a_name_gets_one_and_what_was_preloaded_stays(start, kind):
    assert start(script_of(kind), "").stdout == f"spark\nlibnss_wrapper.so {tool('nss_wrapper')}\n"


def test_a_uid_with_a_name_keeps_it(start):
    done = start(script_of("Pod"), f"alice:x:{os.getuid()}:0::/:/bin/sh\n")
    assert done.stdout == f"alice\n{tool('nss_wrapper')}\n"


@pytest.mark.parametrize("is_writable", [True, False])
def test_an_image_without_the_wrapper_gets_a_line_in_etc_passwd_or_is_told_what_it_lacks(start, tmp_path, is_writable):
    if is_writable:
        (tmp_path / "etc-passwd").touch()
    done = start(f"env() {{ false; }}\n{launch.NAME_THE_USER}", "")
    if is_writable:
        assert (tmp_path / "etc-passwd").read_text() == f"spark:x:{os.getuid()}:{os.getgid()}::/tmp:/bin/false\n"
    assert ("add libnss-wrapper to the image" in done.stderr) != is_writable
