"""`sparkwright lint`."""

import sys
from typing import Any

import click

from sparkwright.cli.exit_codes import BAD_INPUT, FINDINGS
from sparkwright.cli.options import valid_namespace
from sparkwright.errors import InputError
from sparkwright.lint.findings import Rule
from sparkwright.lint.output import FORMATS, summary
from sparkwright.lint.run import lint

values_option = click.option(
    "-f", "--values", multiple=True, metavar="FILE", help="The operator's values. Repeat it to merge files, as in Helm."
)

namespace_option = click.option(
    "-n", "--namespace", callback=valid_namespace, help="The namespace of a manifest that names none."
)

ignore_option = click.option(
    "--ignore",
    multiple=True,
    metavar="RULE",
    type=click.Choice([rule.value for rule in Rule]),
    help="Drop a rule's warnings, or with `kubeflow`, the notes on that operator. What the cluster would refuse stays.",
)


def require_one_stdin(*paths: str) -> None:
    if paths.count("-") > 1:
        raise InputError("`-` is given twice, and stdin can be read only once; put one of the two in a file")


@click.command("lint")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@values_option
@namespace_option
@click.option("-o", "--output", type=click.Choice(list(FORMATS)), default="text", show_default=True, help="Format.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@ignore_option
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out files or folders that match.")
@click.option("--skip-unrelated", is_flag=True, help="Pass over named files that are not ours, as in a folder.")
def command(paths: tuple[str, ...], values: tuple[str, ...], output: str, strict: bool, **options: Any) -> None:
    """Check values files and Spark manifests, offline.

    A PATH is a file, a folder or - for stdin. Objects of other kinds are passed over. Exits 1 on errors, and 2 on a
    file that cannot be read.
    """
    require_one_stdin(*paths, *values)
    report = lint(paths, values=values, **options)
    click.echo(FORMATS[output](report), nl=False)
    click.echo(summary(report), err=True)
    if report.unreadable:
        sys.exit(BAD_INPUT)
    if report.count("error") or (strict and report.fails_strict):
        sys.exit(FINDINGS)
