"""What every embedding model offers, and the threads that they run on."""

import math
import queue
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Keep = Callable[[Sequence[str], Vectors], None]
"""Takes some of the texts with their vectors the moment that they exist, on any thread."""
Tick = Callable[[], object]

_Job = TypeVar("_Job")
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 5


class Embedder(Protocol):
    truncation: int | None
    """The most tokens of a text that the model reads, where that is known."""
    too_long: int
    """How many texts were longer than that, and were read in windows."""

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        """Embed distinct texts."""


def windows(text: str, size: int) -> list[str]:
    """A text in the fewest equal pieces of at most `size` characters, less any blank ones."""
    step = math.ceil(len(text) / math.ceil(len(text) / size))
    pieces = (text[start : start + step] for start in range(0, len(text), step))
    return [piece for piece in pieces if piece.strip()]


def mean_of_windows(vectors: Vectors, lengths: Sequence[int]) -> Vectors:
    """A long text's vector: the mean of its windows' unit vectors, weighted by their lengths."""
    if len(vectors) == 1:
        return np.asarray(vectors[0])
    with np.errstate(invalid="ignore"):
        units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(np.average(units, axis=0, weights=lengths), dtype=np.float32)


def in_parallel(
    work: Callable[[_Job, threading.Event], object],
    jobs: Iterable[_Job],
    workers: int,
    tick: Tick,
) -> None:
    """Do the jobs in order until one fails or `tick` raises, which sets the event given to `work`.

    Jobs under way then get a few seconds to finish, as they may have been paid for. An executor
    would not do: it holds the process until a stalled request ends, even after Ctrl-C.
    """
    waiting: queue.SimpleQueue[_Job] = queue.SimpleQueue()
    for job in jobs:
        waiting.put(job)
    stop = threading.Event()
    ended = threading.Condition()  # Ctrl-C inside `Thread.join` marks a live thread as ended.
    running = min(workers, waiting.qsize())
    failures: list[Exception] = []

    def serve() -> None:
        nonlocal running
        try:
            while not stop.is_set():
                work(waiting.get_nowait(), stop)
        except queue.Empty:
            pass
        except Exception as failure:
            failures.append(failure)
            stop.set()
        finally:
            with ended:
                running -= 1
                ended.notify()

    def finished(seconds: float) -> bool:
        with ended:
            return ended.wait_for(lambda: not running, seconds)

    try:
        for _ in range(running):
            threading.Thread(target=serve, daemon=True).start()
        while not (finished(_TICK_SECONDS) or stop.is_set()):
            tick()
    finally:
        stop.set()
        finished(_GRACE_SECONDS)
    if failures:
        raise failures[0]
