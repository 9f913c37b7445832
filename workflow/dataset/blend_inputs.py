"""Which models a workspace's blend is made of, and their values for the rows of a pool."""

import numpy as np

from ...db import scores, settings
from ...db.records import Model
from ...db.store import Store
from ..scorers.blend import named_inputs
from ..scorers.protocol import Scores
from ..scorers.registry import traits_of
from ..scorers.text_features import FEATURES
from ..stats.pool import Floats, Ints

_FEWEST_ROWS = 100


def blended_models(store: Store) -> list[Model]:
    """The models that the user has named, and the free ones unless some of those were named."""
    models, named = scores.models(store), settings.get(store, "blend", [])
    free = {model.name for model in models if _is_free(model)}
    chosen = free.union(named) if free.isdisjoint(named) else named
    return [model for model in models if model.name in chosen]


def _is_free(model: Model) -> bool:
    """A user's own function does not count, since the blend would then need it in order to run."""
    traits = traits_of(model.identity)
    return traits.computed and not (traits.paid or traits.runs_code) and traits.expense < 3


def score_inputs(store: Store, numbers: Ints) -> dict[str, Floats]:
    """The blended models' scores and outputs, but for a model that has scored hardly any row."""
    inputs: dict[str, Floats] = {}
    for model in blended_models(store):
        values = scores.read(store, model.name)[numbers]
        if np.isfinite(values).sum() >= min(_FEWEST_ROWS, len(numbers) / 2):
            stored = scores.read_outputs(store, model.name)
            outputs = {name: each[numbers] for name, each in sorted(stored.items())}
            inputs |= named_inputs(model.name, Scores(values, outputs))
    return inputs


def text_inputs(features: Floats, text_ids: Ints) -> dict[str, Floats]:
    """Each text feature by row. Texts beyond the end of `features` were not read, and get NaN."""
    padded = np.vstack([features, np.full(len(FEATURES), np.nan, dtype=features.dtype)])
    return dict(zip(FEATURES, padded.T.take(text_ids, axis=1, mode="clip"), strict=True))
