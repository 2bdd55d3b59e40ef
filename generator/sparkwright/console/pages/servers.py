"""Clusters, Connect servers and history servers."""

from flask import Blueprint, render_template

from sparkwright.console.visit import current_visit
from sparkwright.live.details import own_facts
from sparkwright.live.objects import WORDS
from sparkwright.live.pods import pod_state, role_of
from sparkwright.live.tunnel import public_address
from sparkwright_sidecar.api.base import parse_time
from sparkwright_sidecar.api.kinds import CLUSTER, CONNECT, HISTORY

pages = Blueprint("servers", __name__)

_KINDS = {WORDS[kind]: kind for kind in (CLUSTER, CONNECT, HISTORY)}


@pages.get("/servers")
def index() -> str:
    history = current_visit().history()
    by_word = {word: [obj for obj in history.objects if obj.kind is kind] for word, kind in _KINDS.items()}
    return render_template("servers.html", by_word=by_word, unread=history.unread, public_address=public_address)


@pages.get(f"/servers/<any({', '.join(_KINDS)}):word>/<namespace>/<name>")
def show(word: str, namespace: str, name: str) -> str:
    visit = current_visit()
    server = visit.get(_KINDS[word], namespace, name)
    visit.update_on(server.metadata["resourceVersion"])
    causes, related = visit.examine(server)
    pods = related.pods and [
        {
            "name": pod["metadata"]["name"],
            "role": role_of(pod),
            "state": pod_state(pod),
            "node": pod["spec"].get("nodeName"),
            "created": parse_time(pod["metadata"]["creationTimestamp"]),
        }
        for pod in related.pods
    ]
    return render_template(
        "server.html",
        word=word,
        server=server,
        causes=causes,
        facts=own_facts(server, visit.now),
        ui=public_address(server),
        pods=pods,
        events=related.events,
    )
