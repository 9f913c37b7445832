"""What embedding will cost, from the texts alone."""

from .catalogue import openai_model
from .identity import Identity


def tokens_in(text: str) -> int:
    """An estimate: four ASCII characters make a token, and so do two and a half other bytes.

    tiktoken would be exact, but it downloads its tables from a host that firewalls often block.
    """
    plain = len(text.encode("ascii", "ignore"))
    return 1 + int(plain / 4 + (len(text.encode()) - plain) / 2.5)


def is_paid(identity: Identity) -> bool:
    """Any server may charge, and its texts leave this process, so all of them need consent."""
    return identity.get("kind") == "openai"


def price_of(identity: Identity, tokens: float) -> float | None:
    """US dollars at OpenAI's list price, or None for a served model with no known price."""
    if not is_paid(identity):
        return 0.0
    known = openai_model(identity["model"])
    return known.price * tokens / 1e6 if known else None


def dollars(cost: float | None) -> str:
    if cost is None:
        return "an unknown price"
    return "under $0.01" if cost < 0.01 else f"about ${cost:,.2f}"
