"""Reaching a SparkHistoryServer from the user's machine."""

from collections.abc import Sequence
from urllib.parse import quote

import urllib3

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client
from sparkwright.live.objects import command_for, name_of, title
from sparkwright.live.past_uis import PastUi
from sparkwright.live.pods import pod_state, pods_of, spark_container
from sparkwright.live.tunnel import Target, ui_port
from sparkwright_sidecar.api.history import PORT, page_of
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.spark.longrunning.health import is_ready
from sparkwright_sidecar.views.kinds import HistoryView

_ANSWER_SECONDS = 20


def find_server(client: Client, name: str, namespace: str) -> HistoryView:
    if not (client.serves(HISTORY.name) and (server := client.find(HISTORY.name, name, namespace))):
        raise InputError(
            f"history/{name} is gone from namespace {namespace}; "
            "a server of that name on the same claim or directory reads its event logs again"
        )
    return HistoryView(server)


def refresh_links(client: Client, uis: Sequence[PastUi]) -> list[str]:
    """Rewrites each record's link with its server's present URL. Returns a notice for each server that is gone."""
    linked, notices = [each for each in uis if each.server and each.app_id], []
    for name, namespace in sorted({(each.server, each.namespace) for each in linked}):
        try:
            url = find_server(client, name, namespace).status.url
        except InputError as gone:
            notices.append(str(gone))
        except ApiError:
            continue  # The stored link is the best that this user can have.
        else:
            for each in linked:
                if url and each.url and each.server == name:
                    each.record.history_url = page_of(url, each.app_id)
    return notices


def ready_pod(client: Client, server: HistoryView) -> Target:
    """What to forward to."""
    pods = pods_of(client, server)
    if pod := next(filter(is_ready, pods), None):
        return Target(pod, ui_port(spark_container(pod), PORT))
    state = f"pod {name_of(pods[0])} is {pod_state(pods[0])} and not ready" if pods else "it has no pod"
    raise InputError(f"{title(server)} is down: {state}; see {command_for('why', server)}")


def api_of(server_url: str, app_id: str) -> str:
    return f"{server_url}/api/v1/applications/{quote(app_id, safe='')}"


def lacks(server_url: str, app_id: str) -> bool:
    """Whether the server says that it knows no such application. One behind a login or TLS says nothing."""
    try:
        with urllib3.PoolManager(retries=False, timeout=_ANSWER_SECONDS) as pool:
            return pool.request("GET", api_of(server_url, app_id), headers={"Connection": "close"}).status == 404
    except urllib3.exceptions.HTTPError:
        return False
