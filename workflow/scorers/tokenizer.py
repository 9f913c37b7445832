"""The one tokeniser behind the lexical scores and the text features.

Case and punctuation are dropped, except for the marks that change an answer. Different ways of
writing one number or one apostrophe give the same token.
"""

import re
import unicodedata
from functools import cache
from itertools import pairwise
from typing import NamedTuple

# Thai, Lao, Burmese, Khmer, kana and Han put no space between words, and Korean none before its
# particles and endings, so each of their letters is a token.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U000323af"
)
_LOOKALIKES = {
    **dict.fromkeys("’‘ʼ´′‛ʹ＇", "'"),
    **dict.fromkeys("−–‐‑‒﹣", "-"),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
    **dict.fromkeys("≤⩽", "<="),
    **dict.fromkeys("≥⩾", ">="),
    "≠": "!=",
    "×": " * ",
    "÷": "/",
    "±": "+/-",
}
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
# NFKC alone would turn 10² into 102, 1½ into 11/2, and the Chinese list 4，2 into a decimal.
_BEFORE_NFKC = (
    (re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹⁻])"), "^"),
    (re.compile(r"(?<=[0-9])(?=[¼-¾⅐-⅞])|(?<=，)(?![0-9]{3}(?![0-9]))"), " "),
    (re.compile(r"(?<!\S)—(?=[0-9])"), "-"),
)

# Brackets that compare nothing: tags, arrows and Markdown quotes.
_NOT_COMPARING = re.compile(
    r"</?([a-z][a-z0-9_]*)(?:\s[^<>=]*=[^<>]*)?\s?/?>|<(https?:[^<>\s]*)>|[-=]{1,4}>|<-+(?![0-9.])"
    r"|<<|>>|^>(?!\s*[=$€£0-9.-])",
    re.MULTILINE,
)
# Punctuation that neither counts nor ends a word: don't, U.S. and x^2.
_SILENT = re.compile(
    r"['`](?<=\w.)(?=\w)|\.(?<=\b[a-z]\.)(?=[a-z]\b)|\^(?<=[a-z]\^)(?=[0-9])",
)
_DIGITS = re.compile(
    r"[0-9.](?<![a-z0-9_.].)(?:(?<=\.)[0-9]+|(?<!\.)[0-9]*[., ][0-9]+)(?:[., ][0-9]+)*"
)
_GROUPED = re.compile(
    r"(?<![0-9.,])[1-9][0-9]{0,2}"
    r"(?:(?:,[0-9]{2})*(?:,[0-9]{3})+|(?: [0-9]{3})+|(?:\.[0-9]{3})+(?=,[0-9]{1,2}$))(?![0-9])"
)
_DECIMAL = re.compile(r"([0-9]*)(?:\.|,(?![12][0-9]{3}$))([0-9]+)")
_CURRENCY = re.compile(r"[$€£¥₹₩](?<=-.) ?(?=[0-9])")  # Between a sign and its number.
_BOUND = re.compile(r"([<>]=?)[\s$€£¥₹₩]+(?=-?[0-9])")
_WHOLE_HOUR = re.compile(r":00(?<=[0-9]:00)(?![0-9]|:[0-9])")
_NOT_WHOLE = r"(?<![0-9]/)[0-9]{1,3}/[0-9]+(?![0-9/])|[0-9]+(?:[.:][0-9]+)+"  # 1/2, 3.14, 7:30
_MEANINGFUL = (
    rf"(?:[<>]=?-?|-(?<![\w)%-]-))(?:{_NOT_WHOLE}|[0-9]+)|{_NOT_WHOLE}"  # <42 and -5
    r"|[a-z](?:\+\+|#)|[a-z]{1,2}[0-9]?[+-](?![\w(+-])"  # C++, C#, O- and Ca2+
    r"|[<>]=?|!=|\+/-|√|∞"
    r"|\^(?<=[\w)]\^)|\+(?<=[\w)]\+)|[+*](?<=[\w)] .)(?= [\w(])|\*(?<=[0-9)]\*)(?=[\w(])"  # 2 + 3
)

_ARTICLES = frozenset({"a", "an", "the"})
_KEPT = "\x01"
# Where these are a letter or a name: before no word, before a word that follows no article, or as
# a capital inside a sentence or before another lone letter.
_NO_ARTICLE = re.compile(
    r"(?=[AaTt])(?<![\w'])(?<!\b\w\.)(?=(?:"
    r"(?i:an?|the)(?![\w'+#]|-(?!\w)|\.\w\b|[ \t]+[\"'“«(\[*_`$€£#.-]*\w)"
    r"|[Aa][ \t]+(?:is|was|and|or|because|since|but|has|would|seems|as|to)\b(?!-)"
    r"|(?<=[\w,] )A[ \t]|A[ \t]+[A-Z](?![\w'-])))"
)


_RECENT_CHARACTERS = 500_000
_NO_NAMES = frozenset[tuple[str, str]]()


class _Marked(NamedTuple):
    tokens: list[str]
    """With `_KEPT` before each word that only looks like an article."""
    names: frozenset[tuple[str, str]]
    """Those words, each with the one before it, as in ("vitamin", "a")."""
    content: list[str]
    """The tokens without articles, going by this text alone."""


class _Recent(dict[str, _Marked]):
    """Spares tokenising a text again for each reference and each score. Emptied when full."""

    characters = 0

    def __missing__(self, text: str) -> _Marked:
        if self.characters > _RECENT_CHARACTERS:
            self.clear()
            self.characters = 0
        self.characters += len(text)
        self[text] = found = _marked(text)
        return found


_recent = _Recent()


def tokens(text: str) -> list[str]:
    """A text's words and numbers, with diacritics kept. A text with none is split at spaces."""
    return _split(_normalised(text))


def content_tokens(one: str, other: str) -> tuple[list[str], list[str]]:
    """Two texts' tokens without English articles. The A of "vitamin A" or "A, C" is no article."""
    first, second = _recent[one], _recent[other]
    if first.names == second.names:
        return first.content, second.content
    names = first.names | second.names
    return _without_articles(first.tokens, names), _without_articles(second.tokens, names)


def _normalised(text: str) -> str:
    if text.isascii():
        return text
    for pattern, replacement in _BEFORE_NFKC:
        text = pattern.sub(replacement, text)
    # Before NFKC, which splits an acute accent in two, and after it, which makes more of them.
    return _plain(unicodedata.normalize("NFKC", _plain(text)))


def _plain(text: str) -> str:
    return _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], text)


def _split(text: str) -> list[str]:
    words = text = text.casefold()
    if "<" in words or ">" in words:
        words = _NOT_COMPARING.sub(r" \1\2 ", words)
    words = _DIGITS.sub(_numbers, _SILENT.sub("", words))
    if "-" in words:
        words = _CURRENCY.sub("", words)
    if ":00" in words:
        words = _WHOLE_HOUR.sub("", words)
    if "<" in words or ">" in words:
        words = _BOUND.sub(r"\1", words)
    found: list[str] = _token(words.isascii()).findall(words)
    return found or text.split()


def _numbers(found: re.Match[str]) -> str:
    """A run of digits and separators, with no thousands separators and plain decimals."""
    run = _GROUPED.sub(lambda grouped: re.sub("[., ]", "", grouped[0]), found[0])
    return " ".join(map(_decimal, run.split(" ")))


def _decimal(number: str) -> str:
    """.5, 0,5 and 0.50 are 0.5. A list such as 1,2,3 or a version such as 1.2.0 stays as it is."""
    if not (parts := _DECIMAL.fullmatch(number)):
        return number
    return f"{parts[1] or 0}.{parts[2]}".rstrip("0").removesuffix(".")


def _marked(text: str) -> _Marked:
    marked, count = _NO_ARTICLE.subn(_KEPT, _normalised(text.replace(_KEPT, "\x02")))
    found = _split(marked)
    if count:
        names = frozenset((word, after[1:]) for word, after in pairwise(found) if after[0] == _KEPT)
        return _Marked(found, names, _without_articles(found, names))
    content = found if _ARTICLES.isdisjoint(found) else [w for w in found if w not in _ARTICLES]
    return _Marked(found, _NO_NAMES, content or found)


def _without_articles(found: list[str], names: frozenset[tuple[str, str]]) -> list[str]:
    """Once one text shows that "vitamin a" is a name, it is one in the other too."""
    kept = [pair[1] for pair in pairwise(["", *found]) if pair[1] not in _ARTICLES or pair in names]
    return [word.lstrip(_KEPT) for word in kept or found]


@cache
def _token(ascii_only: bool) -> re.Pattern[str]:
    if ascii_only:
        # Skipping separators, and trying plain words first, only makes it faster.
        plain = "[a-z]{3}[a-z0-9]*|[a-z0-9]++(?=[ ,]|\\. )"
        return re.compile(rf"[ ,.]{{0,3}}+({plain}|{_MEANINGFUL}|{_KEPT}?[a-z0-9]+)")
    # `\w` leaves out combining marks, which would cut Hindi or Arabic words into pieces.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    word = rf"{_KEPT}?{letter}+(?:[{marks}]+{letter}*)*"
    return re.compile(rf"{_MEANINGFUL}|(?=\w)[{_UNSPACED}][{marks}]*|{word}")
