"""Scores from shared words. They cost nothing, and on short answers they often beat embeddings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Self

from ...errors import InputError
from .protocol import Context, Identity, Item, Options, Scorer, Scores, Spec, Tick, Traits

PREPROCESSING = "nfkc-casefold-words-1"
"""Names what `tokens` does, in a model's identity. Change it whenever a score would change."""

# Thai, Lao, Burmese, Khmer, kana and Han put no space between words, so each letter is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af"
# Punctuation that changes an answer: -5, 3.14, C++ and C#.
_SIGNED = r"-(?<![\w)%-]-)[0-9]+(?:\.[0-9]+)*|[0-9]+(?:\.[0-9]+)+|[a-z](?:\+\+|#)"
_ASCII_TOKEN = re.compile(rf"{_SIGNED}|[a-z0-9]+")
# Punctuation that neither counts nor ends a word: don't, 1,000 and U.S.
_SILENT = re.compile(
    r"['’](?<=\w.)(?=\w)|,(?<=[0-9],)(?=[0-9]{3}(?![0-9]))|\.(?<=\b[a-z]\.)(?=[a-z]\b)"
)
_ARTICLES = frozenset({"a", "an", "the"})


def tokens(text: str) -> list[str]:
    """Words without case or punctuation, diacritics kept. A text with no word is its own token."""
    text = _SILENT.sub("", unicodedata.normalize("NFKC", text).casefold().replace("−", "-"))
    found: list[str] = (_ASCII_TOKEN if text.isascii() else _token()).findall(text)
    return found or text.split()


def token_f1(reference: str, response: str) -> float:
    """The harmonic mean of the share of each text's words that the other has."""
    wanted, given = _words(reference, response)
    if set(wanted).isdisjoint(given):
        return 0.0
    return 2 * (Counter(wanted) & Counter(given)).total() / (len(wanted) + len(given))


def exact(reference: str, response: str) -> float:
    """1 if the texts have the same words in the same order, else 0."""
    wanted, given = _words(reference, response)
    return float(bool(wanted) and wanted == given)


def contains(reference: str, response: str) -> float:
    """1 if the response has the reference's words in an unbroken run, else 0."""
    wanted, given = _words(reference, response)
    return float(bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(given)} ")


MEASURES: dict[str, Callable[[str, str], float]] = {
    "token-f1": token_f1,
    "exact": exact,
    "contains": contains,
}
_MEANINGS = {
    "token-f1": "is the share of words that the reference and the response have in common",
    "exact": "is 1 if the response has the same words as the reference, in the same order",
    "contains": "is 1 if the reference appears in the response",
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
        if identity["model"] not in MEASURES or identity["preprocessing"] != PREPROCESSING:
            raise ValueError(f"its preprocessing is {identity['preprocessing']!r}")
        return cls(identity["model"])

    @property
    def traits(self) -> Traits:
        return Traits(meaning=_MEANINGS[self.model], lowest=0.0, highest=1.0, expense=0.0)

    def build(self, context: Context) -> Scorer:
        return LexicalScorer(self, MEASURES[self.model])


class LexicalScorer(Scorer):
    """The best score over the references."""

    def __init__(self, spec: Spec, measure: Callable[[str, str], float]) -> None:
        super().__init__(spec)
        self._measure = measure

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        import numpy as np

        measure = self._measure
        best = [max(measure(text, item.response) for text in item.references) for item in items]
        return Scores(np.array(best))


_recent_tokens = lru_cache(maxsize=4)(tokens)  # A response meets each of its references in turn.


def _words(reference: str, response: str) -> tuple[list[str], list[str]]:
    """Tokens less English articles. What ends a text is no article: "vitamin A", "Nghệ An"."""
    wanted, given = _recent_tokens(reference), _recent_tokens(response)
    articles = _ARTICLES.difference(wanted[-1:], given[-1:])
    return [w for w in wanted if w not in articles], [w for w in given if w not in articles]


@cache
def _token() -> re.Pattern[str]:
    # `\w` leaves out combining marks, which would cut Hindi or Arabic words into pieces.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(rf"{_SIGNED}|(?=\w)[{_UNSPACED}][{marks}]*|{letter}+(?:[{marks}]+{letter}*)*")
