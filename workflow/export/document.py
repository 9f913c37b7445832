"""The contents of a thresholds file, from which every export format is written.

Released files stay readable: keys may be added here, but never renamed or given another meaning.
"""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from ... import __version__
from ...db import settings
from ..runtime.drift import question_code
from ..runtime.threshold import Entry
from ..runtime.thresholds import FORMAT, VERSION, Document
from ..scoring.cache import fingerprint_of
from ..stats.calibration.result import Calibration, ModelResult
from ..workspace.snapshot import snapshot
from .baselines import Baselines

if TYPE_CHECKING:
    from ..workspace import Workspace

_FIGURES = ("false_pass_rate", "precision", "recall", "f1")
_OF_MODELS = (
    *("threshold", "operator", "verdict", "pinned", "guarantee", "sentence"),
    *_FIGURES,
    *("false_fail_rate", "average_precision", "roc_auc", "threshold_range"),
)
_OF_GROUPS = ("threshold", "rows", "labels", *_FIGURES)
_OF_BANDS = ("pass_at", "fail_at", "automated", "error_rate")
_OF_RESULTS = ("objective", "options", "rows", "labels", "notes")

_WHY_LEFT_OUT = {
    "no_signal": "its score tells matches from mismatches hardly better than chance",
    "unreachable": "no threshold of its score meets the target",
    "needs_labels": "it has no threshold until there are more labels",
}


def build(workspace: "Workspace", by_group: bool) -> Document:
    result, pool = snapshot(
        workspace, lambda: (workspace.calibrate(by_group=by_group), workspace.pool())
    )
    questions, most_references = [], 1
    for row in workspace.rows(pool.numbers[pool.subsample].tolist()):
        questions.append(question_code(row.question, row.references))
        most_references = max(most_references, len(row.references))
    baselines, plain = Baselines(pool, result, questions), result.to_dict()
    sources = _sources(workspace)
    entries = {
        name: _entry(name, plain["models"][name], result.by_group, baselines) | sources[name]
        for name in ranking(result)
        if usable(result.models[name])
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "recommended": next(iter(entries), None),
        "models": entries,
        "left_out": {
            name: f"{_WHY_LEFT_OUT[model.verdict]} ({model.verdict})"
            for name, model in result.models.items()
            if name not in entries
        },
        "provenance": {
            "cutline": __version__,
            "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "workspace": workspace.path.name,
            **_pick(plain, _OF_RESULTS),
            "most_references": most_references,
        },
    }


def usable(model: ModelResult) -> bool:
    return model.threshold is not None and (model.pinned or model.verdict != "no_signal")


def ranking(result: Calibration) -> list[str]:
    """The recommended model, the other usable ones from best to worst, and then the rest."""

    def place(name: str) -> tuple[bool, bool, int]:
        beaten = sum(pair.worse == name for pair in result.comparisons)
        return name != result.recommended, not usable(result.models[name]), beaten

    return sorted(result.models, key=place)


def _entry(name: str, model: dict[str, Any], by_group: bool, baselines: Baselines) -> Entry:
    groups = {
        group: _pick(own, _OF_GROUPS) | {"baseline": baselines.of(name, own["threshold"], group)}
        for group, own in model["groups"].items()
        if by_group and not model["pinned"]
    }
    return _pick(model, _OF_MODELS) | {
        "provisional": model["verdict"] == "needs_labels" and not model["pinned"],
        # The band lies around the common cut, and holds for no group's own.
        "band": _pick(model["band"], _OF_BANDS) if model["band"] and not groups else None,
        "groups": groups,
        "baseline": baselines.of(name, model["threshold"]),
    }


def _sources(workspace: "Workspace") -> dict[str, dict[str, Any]]:
    """How production gets each model's scores: by computing them, or from a column."""
    store, models = workspace.store, workspace.models()
    columns = [settings.get(store, f"column:{model.name}", None) for model in models]
    return {
        model.name: {
            "identity": model.identity,
            "fingerprint": fingerprint_of(store, model.name),
            # A column name that several models came under does not say whose scores it holds.
            "column": column if columns.count(column) == 1 else None,
        }
        for model, column in zip(models, columns, strict=True)
    }


def _pick(source: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: source[key] for key in keys}
