"""`sparkwright submit`, `rerun` and `run-now`: the commands that start a run."""

import sys

import click

from sparkwright.cli.cluster_options import Place, in_cluster, show_object, tell
from sparkwright.cli.completion import complete_targets
from sparkwright.cli.output import say
from sparkwright.cli.waiting import Waiting, finish, require_an_end, waiting_options
from sparkwright.live import requests
from sparkwright.live.following import await_creation, await_extra_run
from sparkwright.live.lookup import find_target
from sparkwright.live.objects import command_for, part, title
from sparkwright.live.runs import Result, latest_run
from sparkwright.live.submission import read_submission
from sparkwright_sidecar.api.kinds import APPLICATION, SCHEDULE


@click.command("submit")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@in_cluster()
@waiting_options
@click.option("--replace", is_flag=True, help="If an application of that name is still running, stop it.")
def submit(place: Place, waiting: Waiting, file: str, replace: bool) -> None:
    """Run the SparkApplication in FILE, and optionally wait for its result.

    Other objects in FILE, such as a ConfigMap, are applied first. A finished application of the same name gets the
    new spec and runs again. FILE may be -, for stdin.
    """
    submission = read_submission(file, place.chosen_namespace, place.client.namespace)
    require_an_end(submission.application["spec"], waiting)
    for warning in submission.warnings:
        say(warning)
    app = requests.submit(place.client, submission.application, submission.companions, replace=replace)
    number = latest_run(app).number
    waiting.announce(f"{title(app)} submitted" + (f" as run {number}" if number > 1 else ""))
    finish(place, app, waiting)


@click.command("rerun")
@click.argument("name", shell_complete=complete_targets(APPLICATION))
@in_cluster()
@waiting_options
def rerun(place: Place, waiting: Waiting, name: str) -> None:
    """Run an application again, stopping its driver if it has one.

    It sets an annotation and leaves the spec alone, so Argo CD and Flux see no drift.
    """
    found = find_target(place.client, name, place.namespace, [APPLICATION])
    require_an_end(found.spec, waiting)
    app = requests.rerun(place.client, found)
    waiting.announce(f"{title(app)}: run {latest_run(app).number} requested")
    if app.is_suspended and not app.queue:
        say(f"It is suspended, so the run starts after {command_for('resume', app)}.")
    finish(place, app, waiting)


@click.command("run-now")
@click.argument("name", shell_complete=complete_targets(SCHEDULE))
@in_cluster()
@waiting_options
def run_now(place: Place, waiting: Waiting, name: str) -> None:
    """Start one extra run of a schedule, under its concurrency policy."""
    client = place.client
    schedule = find_target(client, name, place.namespace, [SCHEDULE])
    require_an_end(part(schedule.spec, "template"), waiting)
    if not waiting.wait:
        schedule = requests.run_now(client, schedule)
        waiting.announce(f"{title(schedule)}: extra run requested")
        show_object(schedule, waiting.output)
        return
    _, since = client.snapshot(APPLICATION.name, schedule.namespace, fields=f"metadata.name={schedule.name}")
    schedule = requests.run_now(client, schedule)
    if not (run := await_extra_run(client, schedule, tell, waiting.deadline)):
        say(f"{title(schedule)} has not started the run within the timeout; the request stands")
        sys.exit(int(Result.UNKNOWN))
    app = await_creation(client, schedule, run, since, tell)
    waiting.announce(f"{title(app)} started")
    finish(place, app, waiting)
