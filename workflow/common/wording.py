"""Numbers as sentences give them."""


def digits(number: float) -> str:
    """The shortest text that reads back as exactly `number`."""
    return repr(float(number)).removesuffix(".0")
