"""Commands that open the app."""

import os
import sys
from pathlib import Path

import typer

from ...errors import InputError
from .common import open_workspace, remark, show_progress, workspace_path

_DEMO_FILE = Path("cutline-demo.db")


def open_app(context: typer.Context) -> None:
    if not _on_terminal():
        raise InputError("The app needs a terminal. `cutline --help` lists the commands.")
    from ..app.app import run

    run(workspace_path(context))


def demo(context: typer.Context) -> None:
    """Set up a demo workspace, ./cutline-demo.db, and open the app on it."""
    from ...workflow.demo.setup import set_up_demo
    from .calibrating import say_calibration

    if not os.environ.get("CUTLINE_WORKSPACE"):
        context.obj = context.obj or _DEMO_FILE
    with open_workspace(context, create=True) as workspace:
        with show_progress() as progress:
            notes = set_up_demo(workspace, progress)
        for note in notes:
            remark(note)
        if _on_terminal():
            open_app(context)
        else:
            say_calibration(workspace.calibrate())
        remark(f"Open this demo again with `cutline -w {workspace.path}`.")


def _on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
