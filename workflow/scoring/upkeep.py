"""Scoring that happens unasked. It is free, and runs no code that a workspace names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from ...db import scores
from ...db.store import Store
from ...errors import CutlineError
from ..scorers.protocol import Context, Options, Spec
from ..scorers.registry import spec_of
from ..stats.pool import Ints


def rescore_corrected(store: Store) -> None:
    """Score anew, all or nothing, with each quick model that this release has corrected."""
    corrected = {
        name: current
        for name, spec in _free(store)
        if not spec.traits.slow and (current := spec.updated(Options())) != spec
    }
    if corrected:
        # A read-only workspace keeps its old scores.
        with suppress(CutlineError), store.writing():
            _score(store, corrected, np.empty(0, dtype=np.int64), anew=True)


def score_drawn(store: Store, numbers: Sequence[int]) -> None:
    """Give newly drawn rows the scores of the models that cover only a sample."""
    wanted = np.array(numbers, dtype=np.int64)
    for name, spec in _free(store):
        if np.isnan(scores.read(store, name)[wanted]).any() and spec.updated(Options()) == spec:
            # The batch stands if the model cannot be loaded here. `score` fills the gap later.
            with suppress(CutlineError):
                _score(store, {name: spec}, wanted, anew=False)


def _free(store: Store) -> Iterator[tuple[str, Spec]]:
    for model in scores.models(store):
        traits = (spec := spec_of(model.identity)).traits
        if traits.computed and not (traits.paid or traits.runs_code):
            yield model.name, spec


def _score(store: Store, specs: dict[str, Spec], wanted: Ints, anew: bool) -> None:
    from .plan import ScoringPlan
    from .planning import plan_model
    from .run import run

    parts = (plan_model(store, *each, wanted, Context(), anew=anew) for each in specs.items())
    run(store, ScoringPlan(tuple(parts)))
