"""What the blend leans on, why it scored a row as it did, and the cascade's trade-off."""

from collections.abc import Sequence

from textual.content import Content

from ....workflow.stats.blend.explanation import Explanation, Influence, Tradeoff
from ...text import NO_FIGURE, percent
from ...tradeoff import listed_options
from ..widgets.table import Column, TableData
from ..wording import Words, bar, line, lines, muted, paragraphs, plain, sentence, words

_BAR = 8
_MOST_REASONS = 8
_DIALOG = 70
"""The width of a dialog's text."""


def weights(influences: Sequence[Influence], wide: bool) -> TableData:
    """The sign says whether a higher value speaks for a match or against it."""
    largest = max(each.share for each in influences) or 1
    rows: list[Sequence[Words]] = []
    for each in influences:
        sign, style = ("+", "$success") if each.weight >= 0 else ("−", "$error")
        share = plain(f"{sign}{each.share:.0%}", style)
        rows.append([each.title, share, *[bar(each.share / largest, 2 * _BAR, style)] * wide])
    return [Column("Input", share=1), Column("Weight", True), *[Column("")] * wide], rows


def tradeoff(found: Tradeoff) -> TableData:
    """A row for each share of rows that could be sent to the costly model."""
    priced = found.chosen.cost is not None
    worst = max(option.error for option in found.options) or 1
    rows: list[Sequence[Words]] = []
    for option in listed_options(found):
        chosen = option == found.chosen
        cells = [
            f"{'▶ ' * chosen}{option.share_sent:.0%}",
            *[NO_FIGURE if option.cost is None else f"${option.cost:,.3f}"] * priced,
            percent(option.error),
        ]
        style = "bold $accent" if chosen else ""
        rows.append(
            [*(plain(cell, style) for cell in cells), bar(option.error / worst, _BAR, "$error")]
        )
    titles = ["Sent", *["Per 1,000"] * priced, "Errors"]
    return [*(Column(title, figure=True) for title in titles), Column("")], rows


def reasons(explanation: Explanation) -> Content:
    """The inputs that moved a row's chance furthest from an average row's."""
    listed = (
        words(
            f"{reason.push:+6.2f}", _towards(reason.push).truncate(8, pad=True), line(reason.title)
        )
        for reason in explanation.reasons[:_MOST_REASONS]
    )
    heading = muted("Change in log odds, against an average row")
    return paragraphs(
        sentence(explanation.sentence),
        lines(heading, *(each.truncate(_DIALOG, ellipsis=True) for each in listed)),
    )


def _towards(weight: float) -> Content:
    return plain("match", "$success") if weight >= 0 else plain("mismatch", "$error")
