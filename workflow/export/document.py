"""The contents of a thresholds file, from which every export format is written.

Released files stay readable: keys may be added here, but never renamed or given another meaning.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ...db.records import Row
from ...version import __version__
from ..runtime.threshold import Entry
from ..runtime.thresholds import FORMAT, VERSION, Document
from ..scorers.answer import final_answer
from ..scorers.registry import traits_of
from ..stats.calibration.result import Calibration
from ..stats.pool import Pool
from .baselines import Baselines

_FIGURES = ("false_pass_rate", "precision", "recall", "f1")
_AGREEMENT = ("accuracy", "kappa", "macro_f1")
_OF_MODELS = (
    *("threshold", "operator", "verdict", "pinned", "guarantee", "sentence", "advice", "meaning"),
    *_FIGURES,
    *_AGREEMENT,
    *("false_fail_rate", "average_precision", "roc_auc", "threshold_range"),
)
_OF_GROUPS = ("threshold", "rows", "labels", *_FIGURES)
_OF_BANDS = ("pass_at", "fail_at", "automated", "error_rate")
_OF_RESULTS = ("objective", "options", "rows", "labels", "notes")


def build(
    result: Calibration,
    pool: Pool,
    sources: Mapping[str, Mapping[str, Any]],
    rows: Iterable[Row],
    workspace: str,
) -> Document:
    """`sources` says how production gets each model's scores, and `rows` are a uniform sample."""
    baselines, plain = Baselines(pool, result), result.to_dict()
    entries = {
        name: _entry(name, plain, pool, baselines) | _source(name, sources)
        for name in result.ranking()
        if result.models[name].exportable
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "warning": None,
        "recommended": next(iter(entries), None),
        "models": entries,
        "left_out": {
            name: model.why_not_exportable
            for name, model in result.models.items()
            if name not in entries
        },
        "provenance": {
            "cutline": __version__,
            "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "workspace": workspace,
            **_pick(plain, _OF_RESULTS),
            **_describe_texts(rows),
        },
    }


def _entry(name: str, result: dict[str, Any], pool: Pool, baselines: Baselines) -> Entry:
    model = result["models"][name]
    wanted = pool.group_names if result["by_group"] else ()
    groups = {
        group: _pick(own, _OF_GROUPS) | {"baseline": baselines.of(name, own["threshold"], group)}
        for group, own in model["groups"].items()
        if wanted and not model["pinned"]
    }
    return _pick(model, _OF_MODELS) | {
        "provisional": model["verdict"] == "needs_labels" and not model["pinned"],
        # The band lies around the common cut, and holds for no group's own.
        "band": _pick(model["band"], _OF_BANDS) if model["band"] and not groups else None,
        "groups": groups,
        "groups_left_out": {
            group: "the threshold is pinned" if model["pinned"] else "too few rows have a score"
            for group in wanted
            if group not in groups
        },
        "unscored_share": round(model["unscored"] / result["rows"], 4),
        "baseline": baselines.of(name, model["threshold"]),
        "ungrouped_baseline": baselines.of(name, model["threshold"], "") if groups else None,
    }


def _source(name: str, sources: Mapping[str, Mapping[str, Any]]) -> Entry:
    """A model's identity, and the column of each imported score that it is or that it needs."""
    needs = traits_of(sources[name]["identity"]).needs
    columns = {each: sources[each]["column"] or each for each in needs}
    return _pick(sources[name], ("identity", "fingerprint", "column")) | {"needs": columns}


def _describe_texts(rows: Iterable[Row]) -> dict[str, Any]:
    references, lengths, questions = np.array(
        [(len(row.references), len(final_answer(row.response)), bool(row.question)) for row in rows]
    ).T
    shortest, longest = np.quantile(lengths, [0.02, 0.98], method="nearest").tolist()
    return {
        "most_references": max(1, int(references.max())),
        "has_questions": bool(questions.any()),
        "response_lengths": [shortest, longest],
    }


def _pick(source: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: source[key] for key in keys}
