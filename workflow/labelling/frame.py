"""A workspace's rows, with their scores, labels and decisions, as a pandas frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...db import rows
from ...db.store import Store
from ..stats.calibration.result import Calibration, ModelResult
from ..stats.pool import Floats, Pool

_TEXTS = ("id", "question", "reference", "response", "group")


def rows_frame(
    store: Store, pool: Pool, scores: Mapping[str, Floats], result: Calibration | None
) -> pd.DataFrame:
    size = min(map(len, scores.values()), default=rows.count(store))
    texts = (
        (id_, question, references[0] if len(references) == 1 else list(references), *rest)
        for _, id_, question, references, *rest in rows.stream(store, range(size))
    )
    labels = np.full(size, -1)
    labels[pool.numbers[pool.numbers < size]] = pool.labels[pool.numbers < size]
    columns: dict[str, Any] = {
        f"{name} score" if name in (*_TEXTS, "label", "decision") else name: values[:size]
        for name, values in scores.items()
    }
    columns["label"] = pd.arrays.BooleanArray(labels == 1, mask=labels < 0)
    if result:
        decisions = {
            name: _decisions(model, scores[name][:size])
            for name, model in result.models.items()
            if model.exportable and name in scores
        }
        if result.recommended in decisions:
            columns["decision"] = decisions[result.recommended]
        columns |= {f"{name} decision": values for name, values in decisions.items()}
    return pd.concat([pd.DataFrame(texts, columns=_TEXTS), pd.DataFrame(columns)], axis="columns")


def _decisions(model: ModelResult, scores: Floats) -> list[str]:
    assert model.threshold is not None
    passes = scores >= model.threshold if model.operator == ">=" else scores <= model.threshold
    decisions = np.where(np.isnan(scores), "unscored", np.where(passes, "pass", "fail"))
    return list(decisions.tolist())
