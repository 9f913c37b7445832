"""Modules that set up a Python tool's own evaluator, in that tool's units."""

from collections.abc import Callable
from pprint import pformat
from typing import Any

from ...runtime.threshold import Entry
from ...runtime.thresholds import Document
from . import cosine
from .shared import heading, render

_Convert = Callable[[float], float]


def llamaindex(document: Document) -> str:
    return _module("llamaindex", document, lambda entry: _cuts(entry, float))


def ragas(document: Document) -> str:
    # Ragas takes a threshold of 0 for none at all.
    return _module("ragas", document, lambda entry: _cuts(entry, lambda cut: cut or -1e-12))


def langchain(document: Document) -> str:
    def settings(entry: Entry) -> dict[str, Any]:
        ready = entry["operator"] == "<="
        found = _cuts(entry, lambda cut: cut if ready else 1 - cut)
        return {**found, "distance_metric": None if ready else "cosine"}

    return _module("langchain", document, settings)


def langchain_objection(entry: Entry) -> str | None:
    return None if entry["operator"] == "<=" else cosine.objection(entry)


def autoevals(document: Document) -> str:
    def settings(entry: Entry) -> dict[str, Any]:
        # Every score under expected_min becomes 0, so that has to lie under every cut.
        lowest = min(own["threshold"] for own in (entry, *entry["groups"].values()))
        floor = 0.7 if lowest > 0.7 else 0.0 if lowest > 0 else -1.0
        return {**_cuts(entry, lambda cut: (cut - floor) / (1 - floor)), "expected_min": floor}

    return _module("autoevals", document, settings)


def _cuts(entry: Entry, convert: _Convert) -> dict[str, Any]:
    return {
        "threshold": convert(entry["threshold"]),
        "groups": {name: convert(own["threshold"]) for name, own in entry["groups"].items()},
    }


def _module(tool: str, document: Document, settings: Callable[[Entry], dict[str, Any]]) -> str:
    models = {
        name: {**settings(entry), "identity": entry["identity"]}
        for name, entry in document["models"].items()
    }
    identities = [model["identity"] for model in models.values()]
    computed = [identity for identity in identities if identity["kind"] != "imported"]
    return heading(document, "#") + render(
        f"{tool}.jinja",
        models=pformat(models, width=90, sort_dicts=False),
        default=repr(document["recommended"]),
        served=any(map(cosine.is_served, computed)),
        own=not all(map(cosine.is_served, computed)),
        imported=len(computed) < len(identities),
    )
