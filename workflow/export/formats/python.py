"""Modules that give a Python tool the grader, through that tool's hook for custom scorers."""

import inspect
from collections.abc import Callable
from pprint import pformat
from typing import Any

from ...runtime.threshold import Entry
from ...runtime.thresholds import Document
from ...scorers import answer
from ...scorers.registry import traits_of
from .shared import heading, looks_like_cosine, render, runtime_document

_Settings = Callable[[Entry], dict[str, Any]]


def llamaindex(document: Document) -> str:
    return _module("llamaindex", document, _cuts)


def deepeval(document: Document) -> str:
    return _module("deepeval", document, _cuts)


def inspect_ai(document: Document) -> str:
    return _module("inspect", document, _cuts)


def ragas(document: Document) -> str:
    # Ragas takes a threshold of 0 for none at all.
    return _module("ragas", document, lambda entry: _cuts(entry, lambda cut: cut or -1e-12))


def langchain(document: Document) -> str:
    def settings(entry: Entry) -> dict[str, Any]:
        ready = entry["operator"] == "<="
        found = _cuts(entry, lambda cut: cut if ready else 1 - cut)
        return {**found, "distance_metric": None if ready else "cosine"}

    return _module("langchain", document, settings)


def autoevals(document: Document) -> str:
    def settings(entry: Entry) -> dict[str, Any]:
        if not looks_like_cosine(entry):  # Scores must lie from 0 to 1, so these are 0 or 1.
            return {**_cuts(entry, lambda cut: 1.0), "expected_min": None}
        # Every score under expected_min becomes 0, so that has to lie under every cut.
        lowest = min(own["threshold"] for own in (entry, *entry["groups"].values()))
        floor = 0.7 if lowest > 0.7 else 0.0 if lowest > 0 else -1.0
        return {**_cuts(entry, lambda cut: (cut - floor) / (1 - floor)), "expected_min": floor}

    return _module("autoevals", document, settings)


def _cuts(entry: Entry, convert: Callable[[float], float] = float) -> dict[str, Any]:
    return {
        "threshold": convert(entry["threshold"]),
        "groups": {name: convert(own["threshold"]) for name, own in entry["groups"].items()},
    }


def _module(tool: str, document: Document, settings: _Settings) -> str:
    """Served embeddings and imported scores are graded by the module itself, without Cutline."""
    entries = document["models"]
    traits = {name: traits_of(entry["identity"]) for name, entry in entries.items()}
    served = {name: api._asdict() for name, own in traits.items() if (api := own.embedding_api)}
    imported = [name for name, own in traits.items() if not own.computed]
    computed = [name for name in entries if name not in served and name not in imported]
    models = {
        name: {**settings(entry), "cosine": looks_like_cosine(entry)}
        for name, entry in entries.items()
    }
    return heading(document, "#") + render(
        f"{tool}.jinja",
        default=repr(document["recommended"]),
        models=_literal(models),
        thresholds=_literal(runtime_document(document, entries)),
        served=served and _literal(served),
        imported=imported and _literal(imported),
        computed=bool(computed),
        needs=any(own.needs for own in traits.values()),
        questions=document["provenance"]["has_questions"],
        trust_code=document["trust_code"],
        final_answer=inspect.getsource(answer).partition("import re\n")[2].strip(),
    )


def _literal(value: object) -> str:
    return pformat(value, width=88, sort_dicts=False, compact=True)
