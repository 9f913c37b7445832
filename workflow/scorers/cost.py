"""Token counts and prices, estimated from the texts alone."""


def tokens_in(text: str) -> int:
    """An estimate: four ASCII characters make a token, and so do two and a half other bytes.

    tiktoken would be exact, but it downloads its tables from a host that firewalls often block.
    """
    if text.isascii():
        return 1 + len(text) // 4
    plain = len(text.encode("ascii", "ignore"))
    return 1 + int(plain / 4 + (len(text.encode()) - plain) / 2.5)


def dollars(cost: float | None) -> str:
    if cost is None:
        return "an unknown price"
    return "under $0.01" if cost < 0.01 else f"about ${cost:,.2f}"
