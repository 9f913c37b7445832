"""Text as the app shows it. Anything from a file, a server or a person goes through `plain`
or `line`, which leave markup as text and spell out terminal escapes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.content import Content

from ..text import printable
from .terms import for_app
from .themes import model_colour

if TYPE_CHECKING:
    from ...workflow.stats.calibration.result import Calibration, ModelResult

Words = Content | str

_LONGEST_LINE = 300
_VERDICTS = {
    "ready": ("ready", "bold $success"),
    "needs_labels": ("needs labels", "$warning"),
    "weak": ("weak", "bold $error"),
    "no_signal": ("no signal", "$error"),
    "unreachable": ("unreachable", "$error"),
}
_ANSWER_STYLES = {"match": "$success", "mismatch": "$error"}


def plain(text: Words, style: str = "") -> Content:
    """Tabs become spaces here, since Textual wraps first and would cut off the line's end."""
    content = text if isinstance(text, Content) else Content(printable(text).expandtabs(4))
    return content.stylize_before(style) if style else content


def sentence(text: str | None, style: str = "") -> Content:
    """One of the workflow's messages, with the app's names for what it tells the user to do."""
    return plain(for_app(text or ""), style)


def line(text: str, style: str = "") -> Content:
    """The start of a text, on one line."""
    return plain(" ".join(printable(text[:_LONGEST_LINE]).split()), style)


def muted(text: Words) -> Content:
    return plain(text, "$muted")


def join(separator: Words, parts: Iterable[Words | None]) -> Content:
    """The parts that are not empty."""
    return plain(separator).join([plain(part) for part in parts if part])


def words(*parts: Words | None) -> Content:
    return join(" ", parts)


def dotted(*parts: Words | None) -> Content:
    return join(muted(" · "), parts)


def lines(*parts: Words | None) -> Content:
    return join("\n", parts)


def paragraphs(*parts: Words | None) -> Content:
    return join("\n\n", parts)


def key(name: str) -> Content:
    return plain(name, "bold $accent")


def hint(name: str, does: Words) -> Content:
    """A key and what it does."""
    return words(key(name), muted(does))


def link(address: str) -> Content:
    """An address that the terminal can follow or select."""
    return plain(address, "underline $primary")


def short_name(name: str, among: Iterable[str]) -> str:
    """A model's name without its `kind:`, unless another model's would then be the same."""
    short = name.partition(":")[2] or name
    return name if sum(other.endswith(short) for other in among) > 1 else short


def model_name(result: "Calibration", name: str, brief: bool = False) -> Content:
    """The name beside a mark in its curve's colour, which is a star for the recommended model."""
    mark = "★" if name == result.recommended else "●"
    colour = model_colour(list(result.models).index(name))
    return words(plain(mark, colour), line(short_name(name, result.models) if brief else name))


def verdict(model: "ModelResult") -> Content:
    return plain("pinned", "$secondary") if model.pinned else plain(*_VERDICTS[model.verdict])


def answer(name: str) -> Content:
    return plain(name, _ANSWER_STYLES.get(name, "$muted"))


def label(value: int) -> Content:
    """A row's label, given as in a `Pool`."""
    return answer({1: "match", 0: "mismatch", -2: "undecided"}.get(value, ""))


def bar(share: float, width: int, style: str = "$primary") -> Content:
    full = round(min(max(share, 0), 1) * width)
    return plain("━" * full, style) + plain("━" * (width - full), "$rule")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
