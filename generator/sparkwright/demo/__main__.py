"""`python -m sparkwright.demo`."""

from functools import partial

import click

from sparkwright.console.serving import serve_on_loopback
from sparkwright.demo.day import simulated_cluster
from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Unreachable
from sparkwright.sandbox.process import StartupError, exit_on_stop_signals

BANNER = "Simulated: the API server and the operator are real, but the jobs are made up and no Spark runs."

say = partial(click.echo, err=True)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port on loopback. Default: a free one.")
@click.option("--no-open", is_flag=True, help="Print the URL, and open no browser.")
def main(port: int, no_open: bool) -> None:
    """Show the console on a throw-away control plane, with a simulated day of jobs."""

    def announce(url: str) -> None:
        click.echo(url)
        say(f"{BANNER} Ctrl-C stops it.")
        if not no_open:
            click.launch(url)

    exit_on_stop_signals()
    try:
        with simulated_cluster(say) as running:
            say(f"For kubectl and sparkwright: export KUBECONFIG={running.kubeconfig}")
            serve_on_loopback(running.client, None, port=port, on_ready=announce, banner=BANNER)
    except (InputError, StartupError, ApiError, Unreachable) as error:
        raise click.ClickException(f"the demo failed: {error}") from error


if __name__ == "__main__":
    main()
