"""Wording that the command line, the app and the report share."""

import re
from typing import TYPE_CHECKING

from ..workflow.common.wording import digits

if TYPE_CHECKING:
    from ..workflow.stats.estimation.estimate import Estimate

# Control characters other than tab and newline, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

NO_FIGURE = "–"


def printable(text: str) -> str:
    """`text` with whatever could steer a terminal spelt out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def percent(share: float | None) -> str:
    return NO_FIGURE if share is None else f"{share:.1%}"


def interval(estimate: "Estimate | None") -> str:
    """A share with its interval, as in `91.2% (87–94)`."""
    if estimate is None:
        return NO_FIGURE
    return f"{estimate.value:.1%} ({100 * estimate.low:.0f}–{100 * estimate.high:.0f})"


def cut(operator: str, threshold: float | None) -> str:
    """A threshold with every digit that exports carry, since a rounded one is another cut."""
    return NO_FIGURE if threshold is None else f"{operator} {digits(threshold)}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
