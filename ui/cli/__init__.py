"""The command line. Modules here import nothing heavy until a command runs."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import CutlineError, InputError
from ...version import __version__
from . import (
    blending,
    calibrating,
    opening,
    planning,
    production,
    reading,
    reporting,
    scoring,
    simulating,
    studio,
    systems,
)
from .common import remark, say

_INTERRUPTED = 130
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False}

app = typer.Typer(
    **_PLAIN, add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
)
labels = typer.Typer(**_PLAIN, no_args_is_help=True, help="Labels from and to files.")
server = typer.Typer(**_PLAIN, no_args_is_help=True, help="The local Label Studio.")


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            "--workspace",
            "-w",
            help="The workspace file. [default: $CUTLINE_WORKSPACE, or ./cutline.db]",
        ),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Calibrate similarity thresholds from a few human labels. With no command, open the app.

    The loop: import, score, sample, push, pull, calibrate, export.
    """
    context.obj = workspace
    if version:
        say(f"cutline {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        opening.open_app(context)


# `--help` lists the commands in this order, which is the order of the work.
app.command()(opening.demo)
app.command("import")(reading.import_files)
app.command()(scoring.score)
app.command()(planning.objective)
app.command()(planning.sample)
app.command()(studio.push)
app.command()(studio.pull)
app.command()(planning.status)
app.command()(calibrating.calibrate)
app.command()(blending.blend)
app.command()(blending.cascade)
app.command()(systems.rates)
app.command()(systems.compare)
app.command()(systems.history)
app.command()(production.export)
app.command()(reporting.report)
app.command()(production.apply)
app.command()(production.check)
app.command()(simulating.simulate)
app.command()(calibrating.pin)
app.command()(studio.guidelines)
app.command()(studio.agreement)
app.command()(scoring.cache)
app.command()(planning.forget)

app.add_typer(labels, name="labels")
labels.command("import")(reading.import_labels)
labels.command("export")(production.export_labels)

app.add_typer(server, name="studio")
server.command()(studio.start)
server.command()(studio.stop)
server.command()(studio.status)
server.command()(studio.invite)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and end any expected failure with one sentence and its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Data goes out as UTF-8, whatever the locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="cutline")
    except CutlineError as error:
        remark(f"Error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        remark(f"Error: {error.filename or 'the output'}: {error.strerror or error}.")
        sys.exit(InputError.exit_status)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
