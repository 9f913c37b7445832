"""Embeddings from OpenAI, Azure or any server with the same API."""

import base64
import random
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime

import numpy as np
import openai
import orjson

from ...errors import ServiceError
from .catalogue import openai_model
from .embedding import Keep, Tick, Vectors, in_parallel
from .endpoint import Endpoint

_WORKERS = 8
_OPENAI_INPUTS, _OTHER_INPUTS = 256, 32
# A token takes at least a byte, so these keep within OpenAI's limits however it counts.
_REQUEST_BYTES, _INPUT_BYTES = 200_000, 8_191
_NEVER_TOO_LONG = 64
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120
_RETRIES, _RATE_LIMIT_RETRIES = 4, 7
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|billing_|spend_limit")
_TOO_LARGE = re.compile(r"too (large|long)|context (length|size|window)", re.IGNORECASE)


class _RejectedError(ServiceError):
    """The server refused a request for what was in it, so less of it may pass."""


class RemoteModel:
    def __init__(self, endpoint: Endpoint, model: str, dimensions: int | None, timeout: float):
        self.truncation: int | None = None
        self.cut = 0
        self._endpoint, self._model, self._dimensions = endpoint, model, dimensions
        self._timeout = timeout
        self._create = endpoint.client().embeddings.with_raw_response.create
        self._known = openai_model(model) is not None
        self._inputs = _OPENAI_INPUTS if self._known else _OTHER_INPUTS
        self._paused_until = 0.0
        self._last_answer = 0.0

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        def work(batch: Sequence[str], stop: threading.Event) -> None:
            if len(batch) == 1:
                keep(batch, self._beginning(batch[0], stop))
                return
            if len(batch) <= self._inputs:
                try:
                    vectors = self._request(batch, stop)
                except _RejectedError:
                    self._inputs = min(self._inputs, max(len(batch) // 2, _OTHER_INPUTS))
                else:
                    keep(batch, vectors)
                    return
            work(batch[: len(batch) // 2], stop)
            work(batch[len(batch) // 2 :], stop)

        in_parallel(work, _batches(texts, self._inputs), _WORKERS, tick)

    def _beginning(self, text: str, stop: threading.Event) -> Vectors:
        """The vector of a text, halved until the server takes it."""
        length = min(len(text), _REQUEST_BYTES)
        while True:
            try:
                vectors = self._request([text[:length]], stop)
            except _RejectedError:
                if length <= _NEVER_TOO_LONG:
                    raise
                length //= 2
            else:
                self.cut += length < len(text)
                return vectors

    def _request(self, texts: Sequence[str], stop: threading.Event) -> Vectors:
        """The SDK's own retries would repeat a request that has no credit or cannot fit."""
        failures = stalls = 0
        refused = time.monotonic()
        while not stop.wait(max(self._paused_until - time.monotonic(), 0)):
            asked = time.monotonic()
            try:
                reply = self._create(
                    model=self._model,
                    input=list(texts),
                    dimensions=self._dimensions or openai.omit,
                    encoding_format="base64" if self._known else "float",
                    timeout=self._timeout,
                )
            except openai.APITimeoutError:
                # A server that answered another worker meanwhile is only busy.
                stalls += self._last_answer < asked
                if stalls > 1:
                    raise self._error(
                        f"gave no answer in {self._timeout:g} s", "Try again, or raise --timeout"
                    ) from None
                continue
            except openai.APIConnectionError:
                if failures >= _RETRIES:
                    raise self._error("cannot be reached", "Check that it is running") from None
                self._pause(failures, {})
            except openai.APIStatusError as error:
                if error.status_code == 429 and self._last_answer > refused:
                    failures = 0  # Others are getting through, so this one's turn will come.
                if final := self._final(error, failures):
                    raise final from None
                self._pause(failures, error.response.headers)
            else:
                self._last_answer = time.monotonic()
                return self._vectors(reply.content, len(texts))
            failures, refused = failures + 1, time.monotonic()
        raise self._error("was no longer needed", "Run this again")

    def _pause(self, failures: int, headers: Mapping[str, str]) -> None:
        """Hold back every worker, since they share the server's limits."""
        wait = _retry_after(headers)
        if wait is None:
            wait = _FIRST_WAIT * 2**failures * random.uniform(0.75, 1)
        if wait > _LONGEST_WAIT:
            raise self._error(f"asks for a wait of {wait:.0f} s", "Run this again then") from None
        self._paused_until = max(self._paused_until, time.monotonic() + wait)

    def _final(self, error: openai.APIStatusError, failures: int) -> ServiceError | None:
        """What to report, unless the request is worth repeating."""
        status, endpoint = error.status_code, self._endpoint
        said = error.body.get("message", "") if isinstance(error.body, dict) else error.body or ""
        said = endpoint.redacted(str(said))
        said = " ".join(said.split())[:200].rstrip(".")
        answered = f"answered {status}" + (f" ({said})" if said and said[0] != "<" else "")
        if status == 402 or _NO_CREDIT.search(f"{error.type} {error.code}"):
            return self._error(
                "says that the account's credit or quota is exhausted",
                "Add credit and run this again; what was paid for is kept",
            )
        if status in (401, 403) and endpoint.key:
            return self._error(f"refused the key ({status})", f"Check {endpoint.variable}")
        if status in (401, 403):
            return self._error(
                "needs a key", "Set OPENAI_BASE_URL to its address and OPENAI_API_KEY to its key"
            )
        if status < 400:
            return self._error("redirects, which is never followed", "Give its final address")
        if status in (400, 413, 422) or (status != 404 and _TOO_LARGE.search(said)):
            return _RejectedError(*self._error(answered, "Check the model and its options").args)
        if status in (408, 409, 429) or status >= 500:
            patient = failures < (_RATE_LIMIT_RETRIES if status == 429 else _RETRIES)
            return None if patient else self._error(f"repeatedly {answered}", "Try again later")
        return self._error(answered, f"Check the address, and that it serves {self._model}")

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
        raise self._error(f"sent {problem}", "Check the address and the server")

    def _error(self, what: str, fix: str) -> ServiceError:
        return ServiceError(f"The embeddings server at {self._endpoint} {what}. {fix}.")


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


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
