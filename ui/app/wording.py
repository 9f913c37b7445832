"""Text as the app shows it. Anything from a file, a server or a person goes through `plain`
or `line`, which leave markup as text and spell out terminal escapes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.content import Content

from ..text import printable
from .terms import for_app

if TYPE_CHECKING:
    from ...workflow.stats.calibration.result import Calibration, Estimate, ModelResult
    from ...workflow.workspace.history import ModelState

Words = Content | str

METRICS = {
    "macro_f1": "Macro F1",
    "f1": "F1",
    "kappa": "Kappa",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "false_pass_rate": "False pass",
    "false_fail_rate": "False fail",
}

_LONGEST_LINE = 300
_LEADING = 3
"""More curves than these and the chosen one cannot be told apart in a terminal."""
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
    """A model's name without its `kind:` and `owner/`, unless another's would then be the same."""
    short = name.partition(":")[2].rpartition("/")[2] or name
    return name if sum(other.endswith(short) for other in among) > 1 else short


def model_colours(result: "Calibration") -> dict[str, str]:
    """By rank. The models past the leading ones share a colour, as only one is drawn at a time."""
    return {name: f"$model-{min(rank, _LEADING)}" for rank, name in enumerate(result.ranking())}


def plotted(result: "Calibration", chosen: str | None) -> list[str]:
    """The models that a plot shows: the leading ones and, on top of them, the chosen one."""
    ranked = result.ranking()
    others = ranked if len(ranked) == _LEADING + 1 else ranked[:_LEADING]
    return [*(name for name in others if name != chosen), *([chosen] if chosen else [])]


def model_names(result: "Calibration", brief: bool = False) -> dict[str, Content]:
    """Each name, best first, beside a mark in its curve's colour: a star for the recommended
    model, and a ring for one that is plotted only while it is chosen."""
    marks = {name: "★" if name == result.recommended else "●" for name in plotted(result, None)}
    return {
        name: words(
            plain(marks.get(name, "○"), colour),
            line(short_name(name, result.models) if brief else name),
        )
        for name, colour in model_colours(result).items()
    }


def verdict(model: "ModelResult | ModelState") -> Content:
    return plain("pinned", "$secondary") if model.pinned else plain(*_VERDICTS[model.verdict])


def coefficient(estimate: "Estimate") -> str:
    """A figure that is no share, such as kappa, with its interval."""
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def answer(name: str) -> Content:
    return plain(name, _ANSWER_STYLES.get(name, "$muted"))


def label(value: int) -> Content:
    """A row's label, given as in a `Pool`."""
    return answer({1: "match", 0: "mismatch", -2: "undecided"}.get(value, ""))


def bar(share: float, width: int, style: str = "$primary") -> Content:
    full = round(min(max(share, 0), 1) * width)
    return plain("━" * full, style) + plain("─" * (width - full), "$rule")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
