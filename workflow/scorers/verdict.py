"""Reading a judge's verdict, and its probability, from a chat completion."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import orjson

from .answer import final_answer

_WORDS = {
    **dict.fromkeys(("match", "yes", "correct"), 1.0),
    **dict.fromkeys(("mismatch", "no match", "not a match", "no", "incorrect"), 0.0),
    "unsure": 0.5,
}
# The verdict must open the reply and stand alone, so that a quoted response cannot supply it.
_VERDICT = re.compile(
    r"(?:\s*```\w*)?[\W_]*(?:(?:final )?(?:verdict|answer|label)[\W_]+)?"
    rf"({'|'.join(_WORDS)})(?=[*_\"'`]*(?:\s*\Z|[ \t]*[\r\n.,:;!(<}}—–]|\s+-\s|\s+because\b))",
    re.IGNORECASE,
)
_CERTAIN = 30.0  # Log odds beyond this would round to a probability of 1.


def log_odds(completion: bytes) -> float:
    """The log odds of a match: infinite without log probabilities, and NaN with no verdict.

    Raises ValueError for what is no chat completion.
    """
    try:
        choice = orjson.loads(completion)["choices"][0]
        content = choice["message"].get("content")
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError("not a chat completion") from error
    if not isinstance(content, str) or (found := _verdict(content)) is None:
        return math.nan
    value, _ = found
    with suppress(TypeError, LookupError, ValueError, AttributeError, OverflowError):
        if not math.isnan(odds := _weighed(choice["logprobs"]["content"], value)):
            return max(-_CERTAIN, min(odds, _CERTAIN))
    return 0.0 if value == 0.5 else math.copysign(math.inf, value - 0.5)


def _verdict(reply: str) -> tuple[float, int] | None:
    """What the reply's verdict is worth, and where in the reply it starts."""
    answer = final_answer(reply)
    if (found := _VERDICT.match(answer)) is None:
        return None
    return _WORDS[found[1].lower()], reply.rfind(answer) + found.start(1)


def _weighed(tokens: Sequence[Mapping[str, Any]], value: float) -> float:
    """The log odds among the alternatives to the verdict's first token, or NaN if that is unclear.

    A verdict that is not among them gets half its upper bound. `unsure` counts half for each.
    """
    found = _verdict("".join(token["token"] for token in tokens))
    if found is None or found[0] != value:
        return math.nan
    end = 0
    for token in tokens:
        if (end := end + len(token["token"])) > found[1]:
            break
    listed = [token, *(token.get("top_logprobs") or ())]
    chances = {each["token"]: math.exp(each["logprob"]) for each in listed}
    if _worth(token["token"]) != value:
        return math.nan
    unlisted = max(min(1 - sum(chances.values()), *chances.values()) / 2, math.exp(-_CERTAIN))
    worths = [(worth, p) for text, p in chances.items() if (worth := _worth(text)) is not None]
    match = sum(worth * p for worth, p in worths) or unlisted
    mismatch = sum((1 - worth) * p for worth, p in worths) or unlisted
    return math.log(match / mismatch)


def _worth(token: str) -> float | None:
    """What a reply that starts with this token comes to, if that is clear."""
    start = re.sub(r"[\W_Ġ]", "", token).lower()
    if start == "m":
        return 0.0  # `match` is one token in every vocabulary, and `mismatch` often m + ismatch.
    worths = {worth for word, worth in _WORDS.items() if len(start) > 1 and word.startswith(start)}
    return worths.pop() if len(worths) == 1 else None
