"""What every command shares: the workspace, and where each kind of output goes."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError
from ...workflow.common.progress import Progress
from ..terms import for_command_line
from ..text import printable

if TYPE_CHECKING:
    from ...workflow.workspace import Workspace

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_LOG_SECONDS = 5


def workspace_path(context: typer.Context) -> Path:
    from ...workflow.common.location import locate

    return locate(context.obj)


def open_workspace(context: typer.Context, *, create: bool = False) -> "Workspace":
    """The workspace that `-w` names. A mistyped path is an error, unless the command `create`s."""
    path = workspace_path(context)
    if not create and not path.exists():
        raise InputError(f"There is no workspace at {path}. Start with `cutline import FILE`.")
    from ...workflow.workspace import Workspace

    return Workspace(path)


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(printable(text), flush=True)


def tell(*sentences: str) -> None:
    """The workflow's sentences, a line each, on standard output."""
    say(for_command_line("\n".join(sentences)))


def remark(text: str) -> None:
    """Anything that is not the result, on standard error."""
    print(printable(for_command_line(text)), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), flush=True)


def say_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns. Cells are plain text, and are folded only to fit a terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A bar on a terminal, and elsewhere a line every few seconds."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        bars: dict[str, progress.TaskID] = {}

        def update(task: str, done: int, total: int | None) -> None:
            if task not in bars:
                while bars:
                    bar.remove_task(bars.popitem()[1])
                bars[task] = bar.add_task(printable(task), total=total)
            bar.update(bars[task], completed=done, total=total)

        yield update


def _progress_lines() -> Progress:
    last_task, last_time = "", 0.0

    def update(task: str, done: int, total: int | None) -> None:
        nonlocal last_task, last_time
        if task != last_task or time.monotonic() - last_time > _LOG_SECONDS:
            remark(f"{task}: {done:,} of {total:,}" if total else task)
            last_task, last_time = task, time.monotonic()

    return update
