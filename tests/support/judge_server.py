"""A loopback stand-in for OpenAI's chat API, which plays an LLM judge.

with JudgeServer(recorded(shared("judged/nq301_judged.jsonl"), "judge_gpt4")) as server:
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    workspace.score(JUDGE, yes=True)
    calls = len(server.billed)

It takes the same `faults` as `EmbeddingsServer`.
"""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from .embeddings_server import EmbeddingsServer

JUDGE = "judge:gpt-4.1-mini"

Decide = Callable[[str, tuple[str, ...], str], float | str | None]
"""From a question, references and a response: the chance of a match, or the reply itself."""

_TAGGED = re.compile(r"<(question|reference|response)-(\w+)>\n(.*?)\n</\1-\2>", re.DOTALL)


def by_containment(question: str, references: tuple[str, ...], response: str) -> float:
    return 0.9 if any(text in response for text in references) else 0.2


def recorded(path: Path, column: str) -> Decide:
    """Replays a file's verdicts. A row that has none gets a reply that cannot be read."""
    verdicts = {}
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        given = row["reference"] if isinstance(row["reference"], list) else [row["reference"]]
        verdicts[_key(row.get("question") or "", given, row["response"])] = row[column]
    return lambda *texts: verdicts[_key(*texts)]


def _key(question: str, references: Any, response: str) -> tuple[Any, ...]:
    return question.strip(), frozenset(map(str.strip, references)) - {""}, response.strip()


class JudgeServer(EmbeddingsServer):
    def __init__(self, decide: Decide = by_containment, *, delay: float = 0.0) -> None:
        super().__init__(delay=delay)
        self.decide = decide
        self.log_probabilities = True
        self.unsupported: tuple[str, ...] = ()
        """Parameters that are refused, as a reasoning model refuses `temperature`."""

    def refusal(self, body: dict[str, Any]) -> str | None:
        return "400" if len(body["messages"][-1]["content"]) > self.max_characters else None

    def answer(self, body: dict[str, Any], fault: str | None) -> tuple[int, bytes]:
        for name in self.unsupported:
            if name in body:
                error = {"message": f"Unsupported parameter: '{name}'.", "param": name}
                return 400, orjson.dumps({"error": error})
        self.billed.append(message := body["messages"][-1]["content"])
        texts: dict[str, list[str]] = {"question": [], "reference": [], "response": []}
        for tag, _, text in _TAGGED.findall(message):
            texts[tag].append(text)
        (response,) = texts["response"]
        chance = self.decide("".join(texts["question"]), tuple(texts["reference"]), response)
        choice: dict[str, Any] = {"index": 0, "finish_reason": "stop", "logprobs": None}
        if chance is None or isinstance(chance, str):
            reply = "I cannot help with that." if chance is None else chance
        else:
            reply = "match" if chance >= 0.5 else "mismatch"
            if self.log_probabilities and body.get("logprobs") and 0 < chance < 1:
                choice["logprobs"] = {"content": _tokens(chance)}
            if "response_format" in body:
                reply = f'{{"verdict":"{reply}"}}'
                if tokens := (choice["logprobs"] or {}).get("content"):
                    tokens[:0] = [
                        {"token": text, "logprob": 0.0} for text in ('{"', "verdict", '":"')
                    ]
                    tokens.append({"token": '"}', "logprob": 0.0})
        choice["message"] = {"role": "assistant", "content": reply}
        return 200, orjson.dumps({"object": "chat.completion", "choices": [choice]})


def _tokens(chance: float) -> list[dict[str, Any]]:
    """`mismatch` comes in two tokens, of which the first is also how `match` starts."""
    match = {"token": "match", "logprob": math.log(chance)}
    mismatch = {"token": "m", "logprob": math.log(1 - chance)}
    if chance >= 0.5:
        return [{**match, "top_logprobs": [match, mismatch]}]
    rest = {"token": "ismatch", "logprob": 0.0, "top_logprobs": []}
    return [{**mismatch, "top_logprobs": [mismatch, match]}, rest]
