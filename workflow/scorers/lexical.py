"""Scores from shared words. They cost nothing, and on short answers they often beat embeddings."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from ...errors import InputError
from .protocol import Context, Identity, Item, Options, Scorer, Scores, Spec, Tick, Traits
from .tokenizer import content_tokens, tokens

__all__ = ["MEASURES", "LexicalSpec", "tokens"]

PREPROCESSING = "nfkc-casefold-words-2"
"""Names what the tokeniser does, in a model's identity. Change it whenever a score would change."""
_EARLIER = ("nfkc-casefold-words-1",)
"""Identities with these are scored with today's tokeniser, which corrects them."""
_ANY_WORD = 0.02  # One shared word reaches this, in all but long texts.


def token_f1(reference: str, response: str) -> float:
    """The harmonic mean of the share of each text's words that the other has."""
    wanted, given = content_tokens(reference, response)
    return 2 * _shared(wanted, given) / (len(wanted) + len(given) or 1)


def token_recall(reference: str, response: str) -> float:
    """The share of the reference's words that the response has."""
    wanted, given = content_tokens(reference, response)
    return _shared(wanted, given) / (len(wanted) or 1)


def exact(reference: str, response: str) -> float:
    """1 if the texts have the same words in the same order, else 0."""
    wanted, given = content_tokens(reference, response)
    return float(bool(wanted) and wanted == given)


def contains(reference: str, response: str) -> float:
    """1 if the response has the reference's words in an unbroken run, else 0."""
    wanted, given = content_tokens(reference, response)
    return float(bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(given)} ")


def _shared(wanted: list[str], given: list[str]) -> int:
    """How many words the two have in common, counting repeats."""
    distinct = set(wanted)
    if len(distinct) == len(wanted):
        return len(distinct.intersection(given))
    return (Counter(wanted) & Counter(given)).total()


MEASURES: dict[str, Callable[[str, str], float]] = {
    "token-f1": token_f1,
    "exact": exact,
    "contains": contains,
    "token-recall": token_recall,
}
_MEANINGS = {
    "token-f1": "is the share of words that the reference and the response have in common",
    "exact": "is 1 if the response has the same words as the reference, in the same order",
    "contains": "is 1 if the reference appears in the response",
    "token-recall": "is the share of the reference's words that the response has",
}


@dataclass(frozen=True)
class LexicalSpec(Spec):
    kind = "lexical"

    model: str
    preprocessing: str = PREPROCESSING

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        if model not in MEASURES:
            names = ", ".join(f"lexical:{name}" for name in MEASURES)
            raise InputError(f"'lexical:{model}' is not a model. The lexical ones are {names}.")
        return cls(model)

    @classmethod
    def from_dict(cls, identity: Identity) -> Self:
        spec = cls(identity["model"], identity["preprocessing"])
        if spec.model not in MEASURES or spec.preprocessing not in (PREPROCESSING, *_EARLIER):
            raise ValueError(f"with the preprocessing {spec.preprocessing!r}")
        return spec

    @property
    def cache_key(self) -> str:
        return f"lexical:{self.model}"

    def updated(self, options: Options) -> Self:
        return type(self)(self.model)

    def describe_cut(self, threshold: float) -> str | None:
        if not 0 < threshold <= 1:
            return None
        if self.model == "exact":
            return "has the same words as a reference, in the same order"
        if self.model == "contains":
            return "contains a reference word for word"
        if self.model == "token-recall":
            if threshold <= _ANY_WORD:
                return "has any one word of a reference"
            share = "all" if threshold == 1 else f"at least {threshold:.0%}"
            return f"has {share} of a reference's words"
        if threshold <= _ANY_WORD:
            return "shares any one word with a reference"
        if threshold < 0.4:
            return (
                f"shares one word with a reference for every {2 / threshold:.0f} in the two texts"
            )
        if threshold < 1:
            return f"and a reference have at least {threshold:.0%} of their words in common"
        return "has the same words as a reference, in any order"

    @property
    def traits(self) -> Traits:
        return Traits(
            meaning=_MEANINGS[self.model],
            lowest=0.0,
            highest=1.0,
            expense=0.0,
            tokens_per_second=3e6,
        )

    def build(self, context: Context) -> Scorer:
        return LexicalScorer(self, MEASURES[self.model])


class LexicalScorer(Scorer):
    """The best score over the references."""

    batch_texts = 8192

    def __init__(self, spec: Spec, measure: Callable[[str, str], float]) -> None:
        super().__init__(spec)
        self._measure = measure

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        import numpy as np

        measure = self._measure
        best = [max(measure(text, item.response) for text in item.references) for item in items]
        return Scores(np.array(best))
