"""Numbers and names as sentences give them."""

from collections.abc import Sequence


def listed(names: Sequence[str]) -> str:
    """As in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def digits(number: float) -> str:
    """The shortest text that reads back as exactly `number`."""
    return repr(float(number)).removesuffix(".0")
