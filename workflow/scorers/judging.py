"""Asking an LLM judge about rows, once each."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .embedding import in_parallel
from .memory import MemoryCache
from .protocol import Context, Item, Scorer, Scores, Spec, Tick
from .verdict import log_odds

if TYPE_CHECKING:
    from .server import Server

_REPLY_TOKENS = 4096  # Room for a reasoning model's working. Other models stop after a word.
_ALTERNATIVES = 5  # The most that Azure gives.
_UNREADABLE_AT_START = 100
_LOG_PROBABILITIES = ("logprobs", "top_logprobs")
# Small models do not keep to one word unless the server holds them to a schema.
_SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": ["match", "mismatch"]}},
    "required": ["verdict"],
    "additionalProperties": False,
}


class Judge(Scorer):
    """The probability of a match, or 1 and 0 from a server that has no log probabilities.

    Each reply is cached as it arrives, as its log odds. One that cannot be read is cached as NaN.
    """

    spec: Any  # A `JudgeSpec`, whose module imports this one.
    batch_texts = 256

    def __init__(self, spec: Spec, context: Context) -> None:
        super().__init__(spec)
        self._access, self._cache = context.access, context.cache or MemoryCache()
        limit = "max_tokens" if self.spec.server == "compatible" else "max_completion_tokens"
        self._options: dict[str, Any] = {
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": _ALTERNATIVES,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": _SCHEMA},
            },
            limit: _REPLY_TOKENS,
        }
        self._replies = self._readable = 0

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        messages, space = [self.spec.message(item) for item in items], self.spec.cache_key
        found = {text: odds[0] for text, odds in self._cache.get(space, messages).items()}
        if missing := [text for text in dict.fromkeys(messages) if text not in found]:
            from .server import WORKERS

            server = self._server

            def work(message: str, stop: threading.Event) -> None:
                odds = np.array([[self._ask(server, message, stop)]], dtype=np.float32)
                self._cache.put(space, [message], odds)
                found[message] = odds[0, 0]
                self._count(server, readable=not np.isnan(odds[0, 0]))

            in_parallel(work, missing, WORKERS, tick)
        odds = np.array([found[text] for text in messages], dtype=float)
        return Scores(1 / (1 + np.exp(-odds)))

    @cached_property
    def _server(self) -> "Server":
        endpoint = self.spec.endpoint(self._access)  # A missing key is reported before the import.
        from .server import Server

        return Server(endpoint, self.spec.model, self._access.timeout)

    def _ask(self, server: "Server", message: str, stop: threading.Event) -> float:
        """Options that the server refuses, as those of reasoning models do, are left out."""
        from .server import TOO_LARGE, RejectedError

        create = server.client.chat.completions.with_raw_response.create
        chat = [
            {"role": "system", "content": self.spec.prompt},
            {"role": "user", "content": message},
        ]
        while True:
            options = self._options
            try:
                return log_odds(server.request(create, stop, messages=chat, **options))
            except RejectedError as error:
                reason = error.reason.lower()
                refused = {name for name in options if name in reason}
                if "logprob" in reason or "log prob" in reason:
                    refused.update(options.keys() & _LOG_PROBABILITIES)
                unreadable = TOO_LARGE.search(reason) or "content_filter" in reason
                if not (refused or unreadable):  # Servers word their refusal of a schema freely.
                    refused.update(options.keys() & {"response_format"})
                if refused:
                    self._options = {k: v for k, v in self._options.items() if k not in refused}
                elif unreadable:
                    return np.nan  # A row is never judged by a part of its text.
                else:
                    raise
            except ValueError as error:
                raise server.error(
                    "sent something other than a chat completion", "Check the address"
                ) from error

    def _count(self, server: "Server", readable: bool) -> None:
        """Stop paying a model that never answers as it is asked to."""
        self._replies += 1
        self._readable += readable
        if self._replies >= _UNREADABLE_AT_START and not self._readable:
            raise server.error(
                f"gave no verdict that can be read in {_UNREADABLE_AT_START} replies",
                f"Check that {self.spec.model} is a chat model that follows instructions",
            )
