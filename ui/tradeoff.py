"""The cascade's options, as few as a table should list."""

from ..workflow.stats.blend.explanation import CascadeOption, Tradeoff

_SHARES = (0, 0.1, 0.2, 0.3, 0.5, 0.75, 1)


def listed_options(tradeoff: Tradeoff) -> list[CascadeOption]:
    """The chosen one, among those that send round shares of the rows."""
    nearest = (min(tradeoff.options, key=lambda o: abs(o.share_sent - share)) for share in _SHARES)
    by_percent = {round(100 * each.share_sent): each for each in (*nearest, tradeoff.chosen)}
    return [by_percent[share] for share in sorted(by_percent)]
