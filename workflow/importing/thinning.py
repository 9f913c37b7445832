"""A uniform sample of rows, taken in one pass."""

import hashlib
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from .chunk import Chunk


class Thinner:
    """Keeps the `size` rows with the lowest hashes, so the same input gives the same sample.

    Rows that may make it wait on disk, and memory holds only their hashes.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._lowest = np.empty(0, np.uint64)
        self._bar = np.uint64(2**64 - 1)
        self._waiting = tempfile.TemporaryFile()  # noqa: SIM115
        self.seen = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._waiting.close()

    def offer(self, chunks: Iterable[Chunk], by_id: bool) -> Iterator[Chunk]:
        """Read `chunks` now. Go through the result only once every file has been offered.

        Going `by_id` picks the same rows from another file of the same ids, in any order.
        """
        start = self._waiting.tell()
        for chunk in chunks:
            keys = (
                (by_id and id_) or f"\0{place}" for place, id_ in enumerate(chunk.ids, self.seen)
            )
            digests = b"".join(hashlib.blake2b(k.encode(), digest_size=8).digest() for k in keys)
            hashes = np.frombuffer(digests, "<u8")
            self.seen += len(chunk)
            hopeful = np.flatnonzero(hashes <= self._bar)
            pickle.dump((hashes[hopeful], chunk.take(hopeful.tolist())), self._waiting)
            self._lowest = np.concatenate([self._lowest, hashes[hopeful]])
            if len(self._lowest) > 2 * self._size:
                self._lower_bar()
        self._lower_bar()
        return self._kept(start, self._waiting.tell())

    def _lower_bar(self) -> None:
        self._lowest = np.unique(self._lowest)[: self._size]
        if len(self._lowest) == self._size:
            self._bar = self._lowest[-1]

    def _kept(self, start: int, stop: int) -> Iterator[Chunk]:
        self._waiting.seek(start)
        while self._waiting.tell() < stop:
            hashes, chunk = pickle.load(self._waiting)
            if kept := np.flatnonzero(hashes <= self._bar).tolist():
                yield chunk.take(kept)
