"""The shell script that starts a master, a worker, a Connect server or a history server.

It joins the image's spark-defaults.conf, our ConfigMap and the values from Secrets into one properties file in memory.
So a secret is in no object, on no command line and in no log.
"""

import re
import shlex
from collections.abc import Mapping

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.properties import dump_properties
from sparkwright_sidecar.spark.secret_refs import SecretRefs, secret_env

CONF_DIR = "/etc/sparkwright"
RUN_DIR = "/var/run/sparkwright"
PROPERTIES_KEY = "spark.properties"
PID_FILE = f"{RUN_DIR}/pid"
PROPERTIES_FILE = f"{RUN_DIR}/{PROPERTIES_KEY}"
PROPERTIES_OPTION = f"--properties-file {PROPERTIES_FILE}"
VARIABLE_REFERENCE = re.compile(r"\$\(([A-Za-z_][A-Za-z0-9_]*)\)")

# Hadoop cannot log in a UID that has no name. The stock image's entry point gives it one only in a driver or an
# executor, with nss_wrapper; an image from Spark's own Dockerfile has a writable /etc/passwd instead.
NAME_THE_USER = f"""if ! id -un &>/dev/null; then
  account="spark:x:$UID:${{GROUPS[0]}}::/tmp:/bin/false"
  echo "$account" >{RUN_DIR}/passwd
  echo "spark:x:${{GROUPS[0]}}:" >{RUN_DIR}/group
  wrapped=("LD_PRELOAD=libnss_wrapper.so${{LD_PRELOAD:+ $LD_PRELOAD}}")
  wrapped+=(NSS_WRAPPER_PASSWD={RUN_DIR}/passwd NSS_WRAPPER_GROUP={RUN_DIR}/group)
  if env "${{wrapped[@]}}" id -un &>/dev/null; then
    export "${{wrapped[@]}}"
  elif [[ -w /etc/passwd ]]; then
    echo "$account" >>/etc/passwd
  else
    echo "UID $UID has no name, which Spark needs: add libnss-wrapper to the image, or run as a user that it has" >&2
  fi
fi
"""
# The kubelet reads `$$` as `$`, hence BASHPID.
_PRELUDE = f"""set -e
home=${{SPARK_HOME:-/opt/spark}}
defaults=${{SPARK_CONF_DIR:-$home/conf}}/spark-defaults.conf
ip=$POD_IP
if [[ $ip == *:* ]]; then ip=[$ip]; fi
echo "$BASHPID" >{PID_FILE}
"""
_PUT = r"""put() {
  local value=${2//\\/\\\\}
  value=${value//$'\n'/\\n}
  printf '%s%s\n' "$1" "${value//$'\r'/\\r}"
}
"""


def launch_script(command: str, variables: Mapping[str, str]) -> str:
    """A script that ends in `command`, which may use `$home` and `$ip`, the pod's address.

    `variables` names, for each property that is in the environment, its variable.
    """
    puts = [
        f'  put {unexpanded(shlex.quote(dump_properties({key: ""}).rstrip()))} "${variable}"\n'
        for key, variable in variables.items()
    ]
    return (
        f"{NAME_THE_USER}{_PRELUDE}{_PUT if puts else ''}{{\n"
        '  if [[ -r $defaults ]]; then cat "$defaults"; printf "\\n\\n"; fi\n'
        f"  cat {CONF_DIR}/{PROPERTIES_KEY}\n{''.join(puts)}"
        f"}} >{PROPERTIES_FILE}\n{command}\n"
    )


def unexpanded(argument: str) -> str:
    """For a container's `args`. The kubelet would fill in $(NAME), and reads `$$` as `$`."""
    return argument.replace("$", "$$")


def without_naming(pod_spec: Json) -> Json:
    """The pod as releases before `NAME_THE_USER` built it."""
    containers = [
        each | {"args": [word.removeprefix(NAME_THE_USER) for word in each["args"]]} if each.get("args") else each
        for each in pod_spec["containers"]
    ]
    return pod_spec | {"containers": containers}


def launch_container(secrets: SecretRefs | None) -> Json:
    """What the script needs of its container."""
    return {
        "env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}, *secret_env(secrets)],
        "volumeMounts": [
            {"name": "sparkwright-conf", "mountPath": CONF_DIR, "readOnly": True},
            {"name": "sparkwright-run", "mountPath": RUN_DIR},
        ],
    }


def launch_volumes(config_map: str) -> list[Json]:
    return [
        {"name": "sparkwright-conf", "configMap": {"name": config_map}},
        {"name": "sparkwright-run", "emptyDir": {"medium": "Memory"}},
    ]
