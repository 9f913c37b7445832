"""Slow steps, each with a line of progress and a way to stop it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from textual.containers import VerticalGroup
from textual.message import Message
from textual.widgets import Static

from ...workflow.common.progress import Progress
from .background import explain, in_thread
from .wording import bar, hint, line, muted, plain, words

T = TypeVar("T")

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class StoppedError(Exception):
    """Raised inside a step, through its progress callback, to end it."""


class Job(Static):
    """The step's thread only leaves its progress here, and a timer draws it."""

    def __init__(self, title: str, rewrites: bool) -> None:
        super().__init__()
        self.rewrites = rewrites
        self.stopping = False
        self._progress: tuple[str, int, int | None] = (title, 0, None)
        self._turns = 0

    def report(self, task: str, done: int, total: int | None) -> None:
        if self.stopping:
            raise StoppedError
        self._progress = task, done, total

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(0.2, self._draw)

    def on_unmount(self) -> None:
        self.stopping = True

    def _draw(self) -> None:
        task, done, total = self._progress
        self._turns += 1
        self.update(
            words(
                plain(_SPINNER[self._turns % len(_SPINNER)], "$primary"),
                line(task).truncate(max(self.size.width - 32, 48), ellipsis=True),
                words(bar(done / total, 12), f"{done / total:.0%}") if total else None,
                f"{done:,}" if done and not total else None,
                muted("stopping") if self.stopping else hint(" ^x", "stop"),
            ),
            layout=False,
        )


class Jobs(VerticalGroup):
    @dataclass
    class Ended(Message):
        title: str
        failure: str | None = None

    def __init__(self) -> None:
        super().__init__()
        self.running: dict[str, Job] = {}

    @property
    def rewriting(self) -> bool:
        return any(job.rewrites for job in self.running.values())

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object],
        *,
        rewrites: bool = False,
    ) -> None:
        """Run `work` in the background, unless a job of this title is already running.

        `rewrites` says that it keeps changing rows or scores until it ends.
        """
        if title in self.running:
            self.notify(f"{title} is already under way.", markup=False)
            return
        job = self.running[title] = Job(title, rewrites)

        async def run() -> None:
            await self.mount(job)
            failure = None
            try:
                result = await in_thread(lambda: work(job.report))
            except Exception as error:
                failure = None if job.stopping else explain(error)
            else:
                then(result)
            del self.running[title]
            self.post_message(self.Ended(title, failure))
            await job.remove()

        self.run_worker(run)  # type: ignore[arg-type]

    def stop(self) -> None:
        """Ask the newest job to stop. What it has stored so far stays."""
        for job in reversed(self.running.values()):
            if not job.stopping:
                job.stopping = True
                return
