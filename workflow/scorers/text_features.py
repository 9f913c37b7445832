"""What a row's words say about a match, at no cost and with no model.

Each feature lies between 0 and 1. Most hold in any language. Those that rest on a list of English
words are simply constant on other texts, and so get no weight.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..stats.pool import Floats
from .parsed_text import ParsedText, parse

VERSION = "text-features-1"
"""Names what `text_features` computes, in a blend's identity. Change it whenever a value would."""

FEATURES = {
    "words/overlap": "words in common",
    "words/recall": "the reference's words appear",
    "words/new_recall": "the reference's words appear, besides the question's",
    "words/precision": "the response's words are in the reference or the question",
    "words/any": "some right word, besides the question's",
    "words/all": "every word of the reference appears",
    "words/no_extra": "no word beyond the reference and the question",
    "words/same": "the very same words",
    "words/polarity": "both texts negate, or neither does",
    "words/no_other_number": "no other number in place of the reference's",
    "words/spelling": "the reference's letter sequences appear",
    "words/new_spelling": "the reference's letter sequences appear, besides the question's",
    "words/early_spelling": "the reference appears in the opening words",
    "words/opening": "the opening words are spelt like the reference",
    "words/stem_recall": "the reference's word stems appear",
    "words/stem_precision": "the response's word stems are in the reference",
    "answer/numbers": "the reference's numbers appear",
    "answer/last_number": "both texts end on the same number",
    "answer/stated": "the stated final answer is the reference's",
    "answer/yes_no": "both texts say yes, or both say no",
    "style/declines": "the response declines to answer",
    "style/length": "the response's length",
}
"""Names and meanings. Under `words/` and `answer/` a higher value favours a match, and under
`style/` either may. Under `answer/`, one half means that the question does not arise."""

WORD_FEATURES = 10
"""How many come first that compare whole words."""

_NEGATING = """no not never none nothing nobody neither nor cannot cant dont doesnt didnt isnt arent
wasnt werent wont 不 没 无 未 không chưa chẳng"""
_NEGATIONS = frozenset(_NEGATING.split())
_POLAR = {"yes": 1, "true": 1, "no": -1, "false": -1}
_DECLINING = re.compile(
    r" (?:i (?:do not|dont|cannot|cant|could not|couldnt|have no|am not|am unable)"
    r"|im (?:not|unable)|no (?:comment|information|mention)|not (?:enough|possible to|sure)"
    r"|(?:does not|doesnt|do not|dont) (?:provide|mention|specify|contain|say)"
    r"|unable to|unknown|sorry) "
)
_DIGIT = re.compile(r"\d")
_OPENING_WORDS = 20
_EXACT_BELOW = 3000
"""Whole numbers under this are counts or years, which must be equal. Others may be rounded."""


def text_features(rows: Iterable[tuple[str, Sequence[str], str]]) -> Floats:
    """(rows, features), for each question, references and response."""
    parsed = lru_cache(maxsize=64)(parse)  # Rows that share a question are often neighbours.
    found = (
        _features(parsed(question), [*map(parsed, references or ("",))], parsed(response))
        for question, references, response in rows
    )
    return np.fromiter(found, np.dtype((np.float16, len(FEATURES))))


def _features(question: ParsedText, references: list[ParsedText], response: ParsedText) -> Floats:
    closest = max(references, key=lambda reference: _f1(reference.vocabulary, response.vocabulary))
    values = (
        *_words(question, references, closest, response),
        *_spelling(question, references, response),
        *_answers(question, references, closest, response),
        bool(_DECLINING.search(response.spelling, 0, 300)),
        min(math.log1p(len(response.words)) / 6, 1),
    )
    return np.array(values, dtype=np.float16)


def _words(
    question: ParsedText, references: list[ParsedText], closest: ParsedText, response: ParsedText
) -> Iterator[float]:
    given, asked = response.vocabulary, question.vocabulary
    vocabularies = [reference.vocabulary for reference in references]
    overlap = _f1(closest.vocabulary, given)
    recall = max(_share(wanted, given) for wanted in vocabularies)
    new_recall = max(_share(wanted - asked, given) for wanted in vocabularies)
    extra = given.difference(asked, *vocabularies)
    yield from (overlap, recall, new_recall, 1 - len(extra) / len(given) if given else 0)
    yield from (new_recall > 0, recall == 1, bool(given) and not extra, overlap == 1)
    yield given.isdisjoint(_NEGATIONS) == closest.vocabulary.isdisjoint(_NEGATIONS)
    yield not all(_DIGIT.search("".join(words)) for words in (closest.vocabulary - given, extra))


def _spelling(
    question: ParsedText, references: list[ParsedText], response: ParsedText
) -> Iterator[float]:
    """Character trigrams and stems, which see through inflection and misspelling."""
    opening = f" {' '.join(response.words[:_OPENING_WORDS])} "

    def trigrams(spelling: str, besides: str = "") -> list[str]:
        starts = range(0, len(spelling) - 2, len(spelling) // 100 + 1)
        return [each for i in starts if (each := spelling[i : i + 3]) not in besides]

    def found(wanted: list[str], spelling: str) -> float:
        return sum(map(spelling.__contains__, wanted)) / (len(wanted) or 1)

    every = [trigrams(reference.spelling) for reference in references]
    new = [[each for each in own if each not in question.spelling] or own for own in every]
    for wanted, within in ((every, response.spelling), (new, response.spelling), (new, opening)):
        yield max(found(own, within) for own in wanted)
    known = "".join(reference.spelling for reference in references)
    yield found(trigrams(opening, besides=question.spelling), known)
    stems = [reference.stems for reference in references]
    yield max(_share(own - question.stems or own, response.stems) for own in stems)
    yield _share(response.stems - question.stems, frozenset().union(*stems))


def _answers(
    question: ParsedText, references: list[ParsedText], closest: ParsedText, response: ParsedText
) -> Iterator[float]:
    def appear(wanted: list[float], given: list[float]) -> float:
        return sum(any(_same_number(a, b) for b in given) for a in wanted) / len(wanted)

    numeric = [reference.numbers for reference in references if reference.numbers]
    new = [[each for each in own if each not in question.numbers][-20:] or own for own in numeric]
    yield max((appear(own, response.numbers) for own in new), default=0.5)
    yield max((appear(own[-1:], response.numbers[-1:]) for own in numeric), default=0.5)
    if response.stated:
        yield max(_states(reference, response) for reference in references)
    else:
        yield 0.5
    openers = (_POLAR.get(text.words[0], 0) if text.words else 0 for text in (closest, response))
    yield (1 + math.prod(openers)) / 2


def _states(reference: ParsedText, response: ParsedText) -> float:
    """How much of the shorter of the two final answers is in the other."""
    wanted, given = frozenset(reference.stated or reference.words), frozenset(response.stated)
    return max(_share(wanted, given), _share(given, wanted))


def _same_number(wanted: float, given: float) -> bool:
    exact = wanted.is_integer() and given.is_integer() and abs(wanted) < _EXACT_BELOW
    return wanted == given if exact else math.isclose(wanted, given, rel_tol=0.01)


def _share(wanted: frozenset[str], given: frozenset[str]) -> float:
    return len(wanted & given) / (len(wanted) or 1)


def _f1(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
