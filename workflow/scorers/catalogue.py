"""Well-known models, for pickers and for prices. Any other can be named too."""

from typing import NamedTuple


class Known(NamedTuple):
    spec: str
    about: str
    price: float = 0.0
    """US dollars for a million input tokens, at OpenAI's list price."""


ENGLISH = "local:all-MiniLM-L6-v2"
MULTILINGUAL = "local:paraphrase-multilingual-MiniLM-L12-v2"
CROSS_ENCODER = "cross:cross-encoder/nli-deberta-v3-xsmall"
FOR_ENGLISH: tuple[str, ...] = (ENGLISH, CROSS_ENCODER)
LEXICAL = ("lexical:token-f1", "lexical:token-recall", "lexical:exact", "lexical:contains")

CATALOGUE = (
    Known(ENGLISH, "English only; runs here after a 90 MB download"),
    Known(MULTILINGUAL, "50 languages; runs here after a 480 MB download"),
    Known(CROSS_ENCODER, "whether each text follows from the other; English; a 290 MB download"),
    Known("lexical:token-f1", "the share of words in common"),
    Known("lexical:token-recall", "the share of the reference's words that the response has"),
    Known("lexical:exact", "the same words in the same order"),
    Known("lexical:contains", "the reference appears in the response"),
    Known("openai:text-embedding-3-small", "OpenAI's cheapest model", 0.02),
    Known("openai:text-embedding-3-large", "OpenAI's strongest model", 0.13),
    Known("openai:text-embedding-ada-002", "OpenAI's older model", 0.10),
    Known("judge:gpt-4.1-mini", "an LLM judge, asked the labellers' own question", 0.40),
    Known("judge:gpt-4o-mini", "a cheaper judge", 0.15),
    Known("judge:gpt-4.1", "a stronger judge", 2.00),
)


def list_price(spec: str, tokens: float) -> float | None:
    """US dollars for so many input tokens, or None for a model whose price is not known."""
    return next((known.price * tokens / 1e6 for known in CATALOGUE if known.spec == spec), None)
