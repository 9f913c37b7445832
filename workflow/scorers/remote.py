"""Embeddings from OpenAI, Azure or any server with the same API."""

import base64
import threading
from collections.abc import Iterator, Sequence

import numpy as np
import openai
import orjson

from .catalogue import list_price
from .embedding import Keep, Tick, Vectors, in_parallel, mean_of_windows, windows
from .endpoint import Endpoint
from .server import WORKERS, RejectedError, Server

_OPENAI_INPUTS, _OTHER_INPUTS = 256, 32
# A token takes at least a byte, so these keep within OpenAI's limits however it counts.
_REQUEST_BYTES, _INPUT_BYTES = 200_000, 8_191
_NEVER_TOO_LONG = 64


class RemoteModel:
    def __init__(self, endpoint: Endpoint, model: str, dimensions: int | None, timeout: float):
        self.truncation: int | None = None
        self.too_long = 0
        self._server, self._dimensions = Server(endpoint, model, timeout), dimensions
        self._create = self._server.client.embeddings.with_raw_response.create
        self._known = list_price(f"openai:{model}", 0) is not None
        self._inputs = _OPENAI_INPUTS if self._known else _OTHER_INPUTS

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        def work(batch: Sequence[str], stop: threading.Event) -> None:
            if len(batch) == 1:
                keep(batch, self._whole(batch[0], stop))
                return
            if len(batch) <= self._inputs:
                try:
                    vectors = self._request(batch, stop)
                except RejectedError:
                    self._inputs = min(self._inputs, max(len(batch) // 2, _OTHER_INPUTS))
                else:
                    keep(batch, vectors)
                    return
            work(batch[: len(batch) // 2], stop)
            work(batch[len(batch) // 2 :], stop)

        in_parallel(work, _batches(texts, self._inputs), WORKERS, tick)

    def _whole(self, text: str, stop: threading.Event) -> Vectors:
        """The vector of one text, read in windows that are halved until the server takes them."""
        size = _REQUEST_BYTES
        waiting = windows(text, size)[::-1]
        lengths: list[int] = []
        vectors: list[Vectors] = []
        while waiting:
            if len(window := waiting.pop()) > size:
                waiting += windows(window, size)[::-1]
                continue
            try:
                vectors.append(self._request([window], stop))
            except RejectedError:
                if len(window) <= _NEVER_TOO_LONG:
                    raise
                size = (len(window) + 1) // 2
                waiting.append(window)
            else:
                lengths.append(len(window))
        self.too_long += len(vectors) > 1
        return mean_of_windows(np.concatenate(vectors), lengths)[None]

    def _request(self, texts: Sequence[str], stop: threading.Event) -> Vectors:
        # Voyage rejects the format `float`, and other servers `base64`, which the SDK would add.
        encoding = {"encoding_format": "base64" if self._known else openai.omit}
        size = self._dimensions or openai.omit
        reply = self._server.request(
            self._create, stop, input=list(texts), dimensions=size, extra_body=encoding
        )
        return self._vectors(reply, len(texts))

    def _vectors(self, content: bytes, count: int) -> Vectors:
        try:
            items = orjson.loads(content)["data"]
            # Some servers leave out an index of 0, or all of them.
            numbers = [item.get("index", place) for place, item in enumerate(items)]
            vectors = [_vector(items[place]["embedding"]) for place in np.argsort(numbers)]
        except (ValueError, TypeError, LookupError, AttributeError):
            problem = "something other than valid embeddings"
        else:
            if len(items) != count:
                problem = f"{len(items)} vectors for {count} texts"
            elif sorted(numbers) != list(range(count)):
                problem = "vectors that are wrongly numbered"
            elif len({vector.shape for vector in vectors}) > 1 or vectors[0].ndim != 1:
                problem = "vectors of different lengths"
            else:
                return np.stack(vectors)
        raise self._server.error(f"sent {problem}", "Check the address and the server")


def _batches(texts: Sequence[str], inputs: int) -> Iterator[list[str]]:
    """A text that may be over-long goes alone, so that its refusal holds up no other."""
    batch: list[str] = []
    total = 0
    for text in texts:
        size = len(text.encode())
        if size > _INPUT_BYTES:
            yield [text]
            continue
        if len(batch) == inputs or total + size > _REQUEST_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(text)
        total += size
    if batch:
        yield batch


def _vector(embedding: str | list[float]) -> Vectors:
    if isinstance(embedding, str):
        return np.frombuffer(base64.b64decode(embedding), "<f4")
    with np.errstate(over="ignore"):
        return np.array(embedding, np.float32)
