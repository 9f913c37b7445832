"""What the evaluation tools have in common: each compares two embeddings by their cosine."""

from typing import Any

from ...runtime.threshold import Entry


def objection(entry: Entry) -> str | None:
    if entry["identity"]["kind"] == "lexical":
        return "this tool compares embeddings and has no lexical score; use the json format"
    if entry["operator"] == "<=":
        return "this tool takes a cosine similarity, and the imported scores are a distance"
    low, *_, high = entry["baseline"]["scores"] if entry["baseline"] else (0, 0)
    if low < -1.01 or high > 1.01:
        return "this tool takes a cosine similarity, and the imported scores go beyond -1 to 1"
    return None


def is_served(identity: dict[str, Any]) -> bool:
    """Whether a plain OpenAI client gets the calibrated vectors. Cutline embeds for the others."""
    return bool(identity["kind"] == "openai" and identity["server"] != "azure")
