"""All that decides a model's scores, as plain JSON that holds no key and no address."""

from collections.abc import Mapping
from os import environ
from pathlib import Path
from typing import Any

from ...errors import InputError
from . import lexical

Identity = Mapping[str, Any]

_EXAMPLES = (
    "local:all-MiniLM-L6-v2, openai:text-embedding-3-small, azure:DEPLOYMENT, st:ORG/NAME or "
    + ", ".join(f"lexical:{name}" for name in lexical.MEASURES)
)


def identity_of(
    spec: str, *, dimensions: int | None = None, prefix: str = "", base_url: str | None = None
) -> dict[str, Any]:
    """The identity of `KIND:MODEL`. A model fills in `dimensions` and `truncation` once it runs."""
    kind, _, model = spec.partition(":")
    if kind == "lexical" and model in lexical.MEASURES:
        return {"kind": kind, "model": model, "preprocessing": lexical.PREPROCESSING}
    if kind not in ("local", "st", "openai", "azure") or not model.strip():
        raise InputError(f"{spec!r} is not a model. Name one like {_EXAMPLES}.")
    if dimensions is not None and dimensions < 1:
        raise InputError(f"A vector needs at least one dimension, not {dimensions}.")
    identity = {
        "kind": kind,
        "model": model,
        "dimensions": dimensions,
        "shortened": dimensions is not None,
        "prefix": prefix,
        "truncation": None,
        "preprocessing": "none",
    }
    if kind in ("openai", "azure"):
        return {**identity, "kind": "openai", "server": _server(kind, base_url)}
    if Path(model).expanduser().is_dir():
        return {**identity, "model": str(Path(model).expanduser().resolve())}
    return identity if "/" in model else {**identity, "model": f"sentence-transformers/{model}"}


def space(identity: Identity) -> str:
    """Equal for identities that ask the same of the same model, and so can share vectors."""
    asked = [f"{identity['kind']}:{identity['model']}"]
    if identity.get("shortened"):
        asked.append(f"{identity['dimensions']} dimensions")
    if identity.get("prefix"):
        asked.append(f"prefix {identity['prefix']!r}")
    return ", ".join(asked)


def _server(kind: str, base_url: str | None) -> str:
    if kind == "azure":
        return "azure"
    if address := base_url or environ.get("OPENAI_BASE_URL"):
        return "openai" if address.strip().startswith("https://api.openai.com/") else "compatible"
    only_azure = environ.get("AZURE_OPENAI_ENDPOINT") and not environ.get("OPENAI_API_KEY")
    return "azure" if only_azure else "openai"
