"""Work that must not hold up the screen.

Textual's thread workers are joined when the app exits, so a stalled server would hold up
quitting. These workers wait on daemon threads instead.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from textual.dom import DOMNode
from textual.message import Message

from ...errors import CutlineError
from .terms import for_app

T = TypeVar("T")

THREAD_NAME = "cutline-app"


@dataclass
class Failed(Message):
    """Work in the background raised. It bubbles up to the app unless a widget shows it."""

    reason: str


def explain(error: Exception) -> str:
    if isinstance(error, CutlineError):
        return for_app(str(error))
    return f"Cutline did not expect this {type(error).__name__}: {error}"


async def in_thread(work: Callable[[], T]) -> T:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name=THREAD_NAME, daemon=True).start()
    return await asyncio.wrap_future(future)


class WorkQueue:
    """Does one piece of work at a time for a widget, and hands each result back to it.

    While it is busy only the newest request waits, so a held key never builds a backlog.
    With `keep_all`, as for writes, every request runs, in order.
    """

    def __init__(self, node: DOMNode, *, keep_all: bool = False) -> None:
        self._node = node
        self._waiting: deque[Callable[[], Any]] = deque(maxlen=None if keep_all else 1)
        self.busy = False

    def run(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        async def request() -> None:
            try:
                result = await in_thread(work)
            except Exception as error:
                (otherwise or self._report)(explain(error))
            else:
                then(result)

        self._waiting.append(request)
        if not self.busy:
            self.busy = True
            self._node.run_worker(self._drain)  # type: ignore[arg-type]

    def after(self, then: Callable[[], object]) -> None:
        """Call `then` once the work asked for so far is done."""
        self.run(lambda: None, lambda _: then())

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._waiting.popleft()()
        finally:
            self.busy = False

    def _report(self, reason: str) -> None:
        self._node.post_message(Failed(reason))
