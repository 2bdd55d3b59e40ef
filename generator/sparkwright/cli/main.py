"""The entry point. Subcommands load on use: the `kubernetes` package alone would double the time of a `render`."""

import pkgutil
from typing import Any

import click

from sparkwright.cli.exit_codes import errors_as_exit_codes
from sparkwright.cli.streams import guard_streams
from sparkwright_sidecar import __version__
from sparkwright_sidecar.api.problems import suggest

COMMANDS = {
    "render": "sparkwright.cli.render:command",
    "lint": "sparkwright.cli.lint:command",
    "plan": "sparkwright.cli.plan:command",
    "preview": "sparkwright.cli.preview:command",
    "import": "sparkwright.cli.import_:command",
    "gitops": "sparkwright.cli.gitops:command",
    "init": "sparkwright.cli.init:command",
    "sandbox": "sparkwright.cli.sandbox:command",
    "status": "sparkwright.cli.status:command",
    "why": "sparkwright.cli.why:command",
    "usage": "sparkwright.cli.usage:command",
    "advise": "sparkwright.cli.advise:command",
    "submit": "sparkwright.cli.submit:submit",
    "logs": "sparkwright.cli.logs:command",
    "rerun": "sparkwright.cli.submit:rerun",
    "run-now": "sparkwright.cli.submit:run_now",
    "backfill": "sparkwright.cli.backfill:command",
    "suspend": "sparkwright.cli.suspend:suspend",
    "resume": "sparkwright.cli.suspend:resume",
    "console": "sparkwright.cli.console:command",
    "ui": "sparkwright.cli.ui:command",
    "connect": "sparkwright.cli.connect:command",
    "doctor": "sparkwright.cli.doctor:command",
    "completion": "sparkwright.cli.completion:command",
}
# kubectl takes these before the command as well as after it: `sparkwright -n jobs status`.
_LEADING_FLAGS = ("-n", "--namespace", "--context", "--kubeconfig")


class LazyGroup(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        guard_streams()
        with errors_as_exit_codes():  # Usage errors and a shell's completions print from here.
            return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}{suggest(args[0], COMMANDS) or '.'}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = 0
        while end < len(args) and args[end].startswith(_LEADING_FLAGS):
            end += 2 if args[end] in _LEADING_FLAGS else 1
        if 0 < end < len(args):
            args = [args[end], *args[:end], *args[end + 1 :]]
        elif end and ctx.resilient_parsing:
            args = []  # A shell is completing the command that follows them.
        with errors_as_exit_codes():  # --help and --version print from here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with errors_as_exit_codes():
            return super().invoke(ctx)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sparkwright")
def main() -> None:
    """Run Apache Spark on Kubernetes the GitOps way."""
