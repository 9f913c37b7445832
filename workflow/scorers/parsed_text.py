"""A text as the text features compare it: its words, stems, numbers and stated answer."""

import re
import unicodedata
from typing import NamedTuple

from .tokenizer import tokens

_STEM_LETTERS = 5
_FUNCTION = """a an the of in on at to for from by with as and or is are was were be been it its
this that there has have had do does did"""
_FUNCTION_WORDS = frozenset(_FUNCTION.split())
_COUNTING = (
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""",
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
)
_NUMERALS = {word: str(n) for words in _COUNTING for n, word in enumerate(words.split())}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ACCENT = re.compile("[\u0300-\u036f]")
_STATED = re.compile(
    r"\\boxed\{((?:[^{}]|\{[^{}]*\}){1,80})\}"
    r"|(?:\banswer\W{0,2}(?: is\b|:)|^####|答案[是为:：])[\s:*]*(.{1,80}?)(?=\.\s|\.?$|。)",
    re.IGNORECASE | re.MULTILINE,
)


class ParsedText(NamedTuple):
    words: list[str]
    """Without accents, and with small numbers as digits."""
    vocabulary: frozenset[str]
    stems: frozenset[str]
    """The first letters of each word that is no function word."""
    spelling: str
    """The words joined by spaces, with one more at each end."""
    numbers: list[float]
    stated: list[str]
    r"""The words after the last "the answer is" or "####", or in the last \boxed{}."""


def parse(text: str) -> ParsedText:
    if not text.isascii():  # Accents are often left out.
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    words = _words(text)
    vocabulary, spelling = frozenset(words), f" {' '.join(words)} "
    stems = frozenset(
        word[:_STEM_LETTERS].removesuffix("s") if word.isalpha() else word
        for word in vocabulary - _FUNCTION_WORDS or vocabulary
    )
    numbers = [*map(float, _NUMBER.findall(spelling))]
    stated = _words("".join(found[-1])) if (found := _STATED.findall(text)) else []
    return ParsedText(words, vocabulary, stems, spelling, numbers, stated)


def _words(text: str) -> list[str]:
    return [_NUMERALS.get(word, word) for word in tokens(text)]
