"""The blend and the cascade beside a workspace's own models: their scores and their specs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...db import scores, settings
from ...db.store import Store
from ..scorers.blend import BlendSpec
from ..scorers.cascade import CascadeSpec
from ..scorers.composite import CompositeSpec
from ..scorers.protocol import Spec
from ..scorers.registry import spec_of
from ..scoring.cache import fingerprint_of
from ..stats.blend import BLEND, CASCADE
from ..stats.blend.columns import Fitted
from ..stats.pool import Floats


def fitted_scores(fitted: Fitted, stored: Mapping[str, Floats], size: int) -> dict[str, Floats]:
    """By row number, as production would give them. A pool holds leave-one-out scores instead."""
    if not fitted.blend:
        return {}
    found = {BLEND: np.full(size, np.nan)}
    found[BLEND][fitted.pool.numbers] = fitted.blend.scores(fitted.pool.blend_inputs)
    if (cascade := fitted.cascade) and cascade.model in stored:
        return {**found, CASCADE: cascade.cascade.scores(found[BLEND], stored[cascade.model])}
    return dict(found)


def specs(store: Store, fitted: Fitted) -> dict[str, Spec]:
    """Every model's spec, the fitted ones last."""
    found = {model.name: spec_of(model.identity) for model in scores.models(store)}
    if blend := fitted.blend:
        used = {name for term in blend.terms for name in (term, term.rpartition("/")[0])}
        found[BLEND] = BlendSpec({name: found[name] for name in found if name in used}, blend)
    if cascade := fitted.cascade:
        parts = {name: found[name] for name in (BLEND, cascade.model)}
        found[CASCADE] = CascadeSpec(parts, cascade.model, cascade.cascade)
    return found


def sources(store: Store, fitted: Fitted) -> dict[str, dict[str, Any]]:
    stored = scores.models(store)
    columns = [settings.get(store, f"column:{model.name}", None) for model in stored]
    found: dict[str, dict[str, Any]] = {
        model.name: {
            "identity": model.identity,
            "fingerprint": fingerprint_of(store, model.name),
            # A column name that several models came under does not say whose scores it holds.
            "column": column if columns.count(column) == 1 else None,
        }
        for model, column in zip(stored, columns, strict=True)
    }
    for name, spec in specs(store, fitted).items():
        if isinstance(spec, CompositeSpec):
            found[name] = {
                "identity": spec.to_dict(),
                "fingerprint": [
                    value for part in spec.inputs for value in found[part]["fingerprint"]
                ],
                "column": None,
                "columns": {part: found[part]["column"] for part in spec.traits.needs},
            }
    return found
