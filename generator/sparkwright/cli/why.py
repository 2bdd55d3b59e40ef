"""`sparkwright why`."""

from dataclasses import asdict

import click

from sparkwright.cli.cluster_options import Place, all_namespaces_option, in_cluster, output_option
from sparkwright.cli.completion import complete_targets
from sparkwright.cli.output import show, show_data
from sparkwright.live.lookup import find_target
from sparkwright.live.why.cause import cause_lines
from sparkwright.live.why.explain import explain
from sparkwright.live.why.facts import gather


@click.command("why")
@click.argument("name", shell_complete=complete_targets())
@in_cluster()
@all_namespaces_option
@output_option
def command(place: Place, name: str, output: str | None) -> None:
    """Say why a job is waiting or has failed, and what to change.

    NAME may also be a schedule, a cluster or a Connect server.
    """
    obj = find_target(place.client, name, place.namespace)
    causes = explain(gather(place.client, obj))
    if output:
        identity = {"kind": obj.kind.name, "namespace": obj.namespace, "name": obj.name, "state": obj.state}
        show_data(identity | {"causes": [asdict(each) | {"evidence": list(each.evidence)} for each in causes]}, output)
    else:
        show(cause_lines(obj, causes))
