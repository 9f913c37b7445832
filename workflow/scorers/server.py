"""Requests to a server with OpenAI's API: retries, shared pauses, and errors in plain words."""

import random
import re
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import openai

from ...errors import ServiceError
from .endpoint import Endpoint

WORKERS = 8
TOO_LARGE = re.compile(r"too (large|long)|context[ _](length|size|window)", re.IGNORECASE)

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120
_RETRIES, _RATE_LIMIT_RETRIES = 4, 7
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|billing_|spend_limit")


class RejectedError(ServiceError):
    """The server refused a request for what was in it, so another request may pass."""

    reason = ""
    """The server's own words, with its error code and the parameter that it blames."""


class Server:
    """One model's connection, which all its worker threads share."""

    def __init__(self, endpoint: Endpoint, model: str, timeout: float) -> None:
        self._endpoint, self._model, self._timeout = endpoint, model, timeout
        self.client = endpoint.client()
        self._paused_until = 0.0
        self._last_answer = 0.0

    def request(self, create: Callable[..., Any], stop: threading.Event, **body: Any) -> bytes:
        """The reply to one of `client`'s raw methods.

        The SDK's own retries would repeat a request that has no credit or cannot fit.
        """
        failures = stalls = 0
        refused = time.monotonic()
        while not stop.wait(max(self._paused_until - time.monotonic(), 0)):
            asked = time.monotonic()
            try:
                reply = create(model=self._model, timeout=self._timeout, **body)
            except openai.APITimeoutError:
                # A server that answered another worker meanwhile is only busy.
                stalls += self._last_answer < asked
                if stalls > 1:
                    raise self.error(
                        f"gave no answer in {self._timeout:g} s", "Try again, or raise `timeout=`"
                    ) from None
                continue
            except openai.APIConnectionError as error:
                if final := self._unreachable(error, failures):
                    raise final from None
                self._pause(failures, {})
            except openai.APIStatusError as error:
                if error.status_code == 429 and self._last_answer > refused:
                    failures = 0  # Others are getting through, so this one's turn will come.
                if final := self._final(error, failures):
                    raise final from None
                self._pause(failures, error.response.headers)
            else:
                self._last_answer = time.monotonic()
                return bytes(reply.content)
            failures, refused = failures + 1, time.monotonic()
        raise self.error("was no longer needed", "Run this again")

    def error(self, what: str, fix: str) -> ServiceError:
        return ServiceError(f"The server at {self._endpoint} {what}. {fix}.")

    def _pause(self, failures: int, headers: Mapping[str, str]) -> None:
        """Hold back every worker, since they share the server's limits."""
        wait = _retry_after(headers)
        if wait is None:
            wait = _FIRST_WAIT * 2**failures * random.uniform(0.75, 1)
        if wait > _LONGEST_WAIT:
            raise self.error(f"asks for a wait of {wait:.0f} s", "Run this again then") from None
        self._paused_until = max(self._paused_until, time.monotonic() + wait)

    def _unreachable(self, error: BaseException, failures: int) -> ServiceError | None:
        """What to report, unless the request is worth repeating."""
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if cause is not None:
            return self.error(
                f"has a certificate that is not trusted ({cause.verify_message})",
                "If your organisation issued it, set SSL_CERT_FILE to that authority's certificate",
            )
        if failures >= _RETRIES:
            return self.error("cannot be reached", "Check that it is running, and any proxy")
        return None

    def _final(self, error: openai.APIStatusError, failures: int) -> ServiceError | None:
        """What to report, unless the request is worth repeating."""
        status, endpoint = error.status_code, self._endpoint
        said = " ".join(endpoint.redacted(_reason(error.body)).split())
        quoted = f" ({said[:200].rstrip('.')})" if said and said[0] != "<" else ""
        answered = f"answered {status}{quoted}"
        if status == 402 or _NO_CREDIT.search(f"{error.type} {error.code}"):
            return self.error(
                "says that the account's credit or quota is exhausted",
                "Add credit and run this again; what was paid for is kept",
            )
        if status in (401, 403) and not endpoint.key:
            return self.error(
                answered,
                "If it needs a key, set OPENAI_BASE_URL to its address and OPENAI_API_KEY to that",
            )
        if status == 401:
            return self.error(f"refused the key{quoted}", f"Check {endpoint.variable}")
        if status == 403 and "logprobs" not in said:  # OpenAI refuses that option so.
            return self.error(answered, f"Check that this account may use {self._model} from here")
        if status < 400:
            return self.error("redirects, which is never followed", "Give its final address")
        if status in (400, 403, 413, 422) or (status != 404 and TOO_LARGE.search(said)):
            rejected = RejectedError(*self.error(answered, "Check the model and its options").args)
            rejected.reason = f"{said} {error.code} {error.param} {'too large' * (status == 413)}"
            return rejected
        if status in (408, 409, 429) or status >= 500:
            patient = failures < (_RATE_LIMIT_RETRIES if status == 429 else _RETRIES)
            return None if patient else self.error(f"repeatedly {answered}", "Try again later")
        return self.error(answered, f"Check the address, and that it serves {self._model}")


def _reason(body: object) -> str:
    """The message in an error's body, as OpenAI, FastAPI or Google shape it."""
    if isinstance(body, list):
        return "; ".join(map(_reason, body))
    if isinstance(body, dict):
        keys = ("message", "detail", "error", "msg")
        return next((_reason(body[key]) for key in keys if body.get(key)), "")
    return str(body or "")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
