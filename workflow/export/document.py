"""The contents of a thresholds file, from which every export format is written."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import __version__
from ...db import settings
from ..calibration.result import Calibration, ModelResult
from ..pool import Bools, Floats, Pool
from ..scoring.cache import fingerprint_of
from .drift import baseline
from .snapshot import snapshot
from .thresholds import FORMAT, VERSION, Entry

if TYPE_CHECKING:
    from ..workspace import Workspace

Document = dict[str, Any]

_FIGURES = ("false_pass_rate", "false_fail_rate", "precision", "recall", "f1")
_KEPT = (
    *("threshold", "operator", "verdict", "pinned", "guarantee", "sentence"),
    *_FIGURES,
    *("average_precision", "roc_auc", "threshold_range", "band"),
)
_KEPT_OF_GROUPS = ("threshold", "rows", "labels", *(f for f in _FIGURES if f != "false_fail_rate"))


def usable(model: ModelResult) -> bool:
    return model.threshold is not None and (model.pinned or model.verdict != "no_signal")


def build(workspace: "Workspace", by_group: bool) -> Document:
    result, pool = snapshot(
        workspace, lambda: (workspace.calibrate(by_group=by_group), workspace.pool())
    )
    identities = {model.name: model.identity for model in workspace.models()}
    columns = {name: settings.get(workspace.store, f"column:{name}", None) for name in identities}
    plain = result.to_dict()
    entries = {}
    for column, (name, model) in enumerate(result.models.items()):
        if usable(model):
            entry = _entry(plain["models"][name], result.by_group and not model.pinned)
            _add_baselines(entry, pool, column, result)
            entries[name] = {
                **entry,
                "identity": identities[name],
                "fingerprint": fingerprint_of(workspace.store, name),
                # A column name that several models came under does not say whose scores it holds.
                "column": columns[name] if [*columns.values()].count(columns[name]) == 1 else None,
            }
    return {
        "format": FORMAT,
        "version": VERSION,
        "recommended": result.recommended,
        "models": dict(sorted(entries.items(), key=lambda item: _rank(item[0], result))),
        "left_out": {
            name: f"{model.verdict}: {model.sentence}"
            for name, model in result.models.items()
            if name not in entries
        },
        "provenance": {
            "cutline": __version__,
            "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "workspace": workspace.path.name,
            **{key: plain[key] for key in ("objective", "options", "rows", "labels", "notes")},
            "most_references": max(
                len(row.references) for row in workspace.rows(pool.numbers[pool.subsample].tolist())
            ),
        },
    }


def _rank(name: str, result: Calibration) -> tuple[bool, int]:
    return name != result.recommended, sum(pair.worse == name for pair in result.comparisons)


def _entry(model: dict[str, Any], by_group: bool) -> Entry:
    entry = {key: model[key] for key in _KEPT}
    entry["provisional"] = model["verdict"] == "needs_labels" and not model["pinned"]
    entry["groups"] = {
        name: {key: group[key] for key in _KEPT_OF_GROUPS}
        for name, group in model["groups"].items()
        if by_group
    }
    if entry["groups"]:
        entry["band"] = None  # It lies around the common cut, and holds for no group's own.
    return entry


def _add_baselines(entry: Entry, pool: Pool, column: int, result: Calibration) -> None:
    sign = -1 if pool.models[column].distance else 1
    closeness = pool.scores[:, column]
    scored = pool.subsample & np.isfinite(closeness)
    weights = _production_weights(pool, result)

    def describe(rows: Bools, cut: float) -> dict[str, Any] | None:
        if not weights[rows].sum():
            return None
        found = baseline(
            sign * closeness[rows], closeness[rows] >= sign * cut, weights[rows]
        )._asdict()
        if result.objective.prevalence is not None:  # The weights are only as sure as the labels.
            found["rows"] = max(1, min(found["rows"], int(pool.counted[rows].sum())))
        return found

    entry["baseline"] = describe(scored, entry["threshold"])
    for name, group in entry["groups"].items():
        members = pool.groups == pool.group_names.index(name)
        group["baseline"] = describe(scored & members, group["threshold"])


def _production_weights(pool: Pool, result: Calibration) -> Floats:
    """Weights that give the rows the mix of matches that is expected in production."""
    prevalence = result.objective.prevalence
    if prevalence is None or result.match_chance is None:
        return np.ones(len(pool))
    wanted = prevalence if result.objective.positive == "match" else 1 - prevalence
    matching = np.where(pool.counted, pool.labels, result.match_chance)
    present = float(np.clip(matching[pool.subsample].mean(), 1e-9, 1 - 1e-9))
    return matching * wanted / present + (1 - matching) * (1 - wanted) / (1 - present)
