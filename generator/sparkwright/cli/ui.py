"""`sparkwright ui`."""

import threading
import time

import click

from sparkwright.cli.cluster_options import Place, in_cluster
from sparkwright.cli.completion import complete_targets
from sparkwright.cli.output import say, show
from sparkwright.live.lookup import find_target, last_run_of
from sparkwright.live.objects import name_of
from sparkwright.live.tunnel import Forwarder, find_ui, public_address, still_runs

_CHECK_SECONDS = 2


@click.command("ui")
@click.argument("name", shell_complete=complete_targets())
@in_cluster()
@click.option(
    "-p", "--port", type=click.IntRange(0, 65535), metavar="N", help="Forward from this port; 0 takes any that is free."
)
@click.option("--open", "open_browser", is_flag=True, help="Open it in the browser.")
def command(place: Place, name: str, port: int | None, open_browser: bool) -> None:
    """Reach the Spark UI of an application, a cluster or a Connect server.

    Prints the URL of its Ingress. If there is none, or with --port, it forwards a port on 127.0.0.1 until the pod
    ends or you press Ctrl-C.
    """

    def offer(url: str) -> None:
        show([url])
        if open_browser and url.startswith(("http://", "https://")):
            click.launch(url)

    client = place.client
    obj = last_run_of(client, find_target(client, name, place.namespace))
    if port is None and (address := public_address(obj)):
        offer(address)
        return
    target = find_ui(client, obj)
    with Forwarder(client, target, port, say) as forwarder:
        threading.Thread(target=forwarder.serve_forever, daemon=True).start()
        say(f"Forwarding to port {target.port} of pod {name_of(target.pod)}. Press Ctrl-C to stop.")
        offer(forwarder.url)
        while still_runs(client, target.pod):
            time.sleep(_CHECK_SECONDS)
        forwarder.shutdown()
    say(f"Pod {name_of(target.pod)} has ended.")
