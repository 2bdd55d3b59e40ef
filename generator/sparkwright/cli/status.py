"""`sparkwright status`."""

from datetime import UTC, datetime

import click

from sparkwright.cli.cluster_options import Place, all_namespaces_option, in_cluster, output_option, show_object, tell
from sparkwright.cli.completion import complete_targets
from sparkwright.cli.output import is_terminal, say, show, show_data
from sparkwright.errors import InputError
from sparkwright.live.details import details
from sparkwright.live.feed import Feed, changes, changes_of
from sparkwright.live.lookup import Listing, find_target, list_kinds, views_in
from sparkwright.live.objects import title, without_bookkeeping
from sparkwright.live.overview import heading, row
from sparkwright.live.related import read_related
from sparkwright.text import Table
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import view_of


@click.command("status")
@click.argument("name", required=False, shell_complete=complete_targets())
@in_cluster()
@all_namespaces_option
@click.option("-l", "--selector", metavar="LABELS", default="", help="Only objects with these labels.")
@click.option("-w", "--watch", is_flag=True, help="Keep printing changes, until interrupted.")
@output_option
def command(place: Place, name: str | None, selector: str, watch: bool, output: str | None) -> None:
    """Show applications, schedules and clusters.

    With NAME or KIND/NAME, show one object: its timeline, attempts and executors, or a schedule's recent and next
    runs. KIND is app, schedule, cluster or connect.
    """
    if name is None:
        _show_all(place, selector, watch, output)
    elif selector:
        raise InputError("give a NAME or --selector, not both")
    else:
        _show_one(place, name, watch, output)


def _show_all(place: Place, selector: str, watch: bool, output: str | None) -> None:
    listings, forbidden = list_kinds(place.client, KINDS, place.namespace, labels=selector)
    if forbidden:
        say(f"Not shown, as you may not list them: {', '.join(kind.plural for kind in forbidden)}")
    objects = views_in(listings)
    table, wide, now = Table(), place.all_namespaces, datetime.now(UTC)
    if output and watch:
        for obj in objects:
            show_object(obj, output, in_stream=True)
    elif output:
        show_data(
            {"apiVersion": "v1", "kind": "List", "items": [without_bookkeeping(each.obj) for each in objects]}, output
        )
    elif objects or watch:
        show(table.lines([heading(with_namespace=wide), *(row(obj, now, with_namespace=wide) for obj in objects)]))
    else:
        where = f" in namespace {place.namespace}; -A looks in all" if place.namespace else ""
        say(f"No Spark objects found{where}.")
    if watch:
        _watch_all(place, listings, selector, table, output)


def _watch_all(place: Place, listings: list[Listing], selector: str, table: Table, output: str | None) -> None:
    shown = {obj.uid: obj for obj in views_in(listings)}
    with Feed(tell) as feed:
        for kind, objects, version in listings:
            feed.add(changes(place.client, kind.name, place.namespace, objects, version, labels=selector))
        for change in filter(None, feed):
            obj, now, wide = view_of(change.obj), datetime.now(UTC), place.all_namespaces
            before = shown.pop(obj.uid, None)
            if not change.deleted:
                shown[obj.uid] = obj
            cells = row(obj, now, with_namespace=wide, deleted=change.deleted)
            if output:
                show_object(obj, output, in_stream=True)
            elif before is None or cells != row(before, now, with_namespace=wide):
                show(table.lines([cells]))


def _show_one(place: Place, name: str, watch: bool, output: str | None) -> None:

    def display(obj: AnyView) -> None:
        if output:
            show_object(obj, output, in_stream=watch)
            return
        lines = details(obj, read_related(place.client, obj), datetime.now(UTC))
        if watch and is_terminal():
            click.clear()
        show([*lines, ""] if watch else lines)

    obj = find_target(place.client, name, place.namespace)
    display(obj)
    if not watch:
        return
    with Feed(tell, changes_of(place.client, obj)) as feed:
        for change in filter(None, feed):
            if change.deleted:
                say(f"{title(obj)} was deleted")
                return
            display(view_of(change.obj))
