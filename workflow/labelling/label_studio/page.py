"""The labelling page: its configuration, and the texts that each task puts into it."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from pathlib import Path
from xml.etree import ElementTree

from ....db.records import Row
from ...scorers.answer import final_answer
from .annotations import CHOICES, KEY

_PLUGIN_KEYS = (
    "Press 1, 2 or 3, then Enter. ↓ and ↑ scroll, C starts a comment, S skips. "
    "To change an earlier answer: ←, choose, Enter, then →."
)
_STOCK_KEYS = (
    "Press 1, 2 or 3, then Ctrl+Enter (Mac: Cmd+Enter). ↓ and ↑ scroll, Ctrl+Space skips "
    "(Mac: Option+Enter). To change an earlier answer: ‹ at the bottom, choose, then Update."
)
_DIRECTIONS = {"L": "L", "R": "R", "AL": "R"}  # By Unicode's bidirectional class.
_RIGHT_TO_LEFT_MARK = "\u200f"


@dataclass(frozen=True)
class Page:
    question: str
    guidelines: str
    has_plugin: bool = False
    """Whether the server is Cutline's, which has shorter keys."""

    @property
    def keys(self) -> str:
        return _PLUGIN_KEYS if self.has_plugin else _STOCK_KEYS

    @property
    def config(self) -> str:
        template, style = (
            Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")
            for suffix in (".xml", ".css")
        )
        texts = {"question": self.question, "guidelines": self.guidelines, "keys": self.keys}
        filled = template.format(style=style, **{k: _attribute(v) for k, v in texts.items()})
        return filled.strip()

    @property
    def instructions(self) -> str:
        lines = (self.question, *self.guidelines.splitlines(), self.keys)
        return "".join(f'<p dir="auto">{escape(line)}</p>' for line in lines)

    @property
    def fingerprint(self) -> str:
        return sha256(self.config.encode()).hexdigest()[:16]


def task_data(row: Row) -> dict[str, str]:
    """Labellers can see every field of this, so it has no score, group or id."""
    bullet = "• " if len(row.references) > 1 else ""
    reference = "\n".join(bullet + text for text in row.references)
    response = final_answer(row.response)
    texts = {"question": row.question, "reference": reference, "response": response}
    return {KEY: row.key, **{name: _displayed(text) for name, text in texts.items()}}


def asks_for_verdict(config: str) -> bool:
    """Whether a page that someone may have edited still gives answers that Cutline can read."""
    try:
        page = ElementTree.fromstring(config)
    except ElementTree.ParseError:
        return False
    choices = page.iterfind(".//Choices[@name='verdict']/Choice")
    return {choice.get("alias") or choice.get("value") for choice in choices} == set(CHOICES)


def _displayed(text: str) -> str:
    """Label Studio breaks a line at both halves of CRLF, and PostgreSQL cannot store NUL."""
    return "\n".join(map(_directed, re.split(r"\r\n|\r|\n", text.replace("\0", "␀"))))


def _directed(line: str) -> str:
    """A browser takes a line's direction from its first letter, which may be a Latin name."""
    if line.isascii():
        return line
    words = list(filter(None, map(_direction, line.split())))
    count = Counter(words)
    misleading = words[:1] == ["L"] and count["R"] > count["L"]
    return _RIGHT_TO_LEFT_MARK + line if misleading else line


def _direction(word: str) -> str | None:
    return next(filter(None, map(_DIRECTIONS.get, map(unicodedata.bidirectional, word))), None)


def _attribute(text: str) -> str:
    """Label Studio reads `$name` as a field of the task, unless something invisible parts them."""
    return escape(_displayed(text)).replace("\n", "&#10;").replace("$", "\u2060$\u2060")
