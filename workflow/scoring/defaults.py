"""The free models that score a workspace when none is named, and the rows that they cover."""

from collections.abc import Mapping

import numpy as np

from ...db import rows, scores
from ...db.store import Store
from ..scorers import catalogue
from ..scorers.protocol import Spec
from ..scorers.registry import parse_spec
from ..stats.pool import Ints
from .coverage import FEWEST_ROWS, Coverage

# Seconds of one core. The neural models share out two cores, so all of it takes about 90 s.
_LEXICAL_SECONDS, _NEURAL_SECONDS = 10, 150
_LANGUAGE_ROWS = 200


def default_rows(
    store: Store, coverage: Coverage, known: Mapping[str, Spec], all_rows: bool, notes: list[str]
) -> dict[str, Ints]:
    """Each default model's name, with the rows that it should have scored."""

    def shares(names: tuple[str, ...], seconds: float) -> dict[str, Ints]:
        specs = {name: known.get(name) or parse_spec(name) for name in names}
        if all_rows:
            return {name: coverage.every_row(spec.traits.slow) for name, spec in specs.items()}
        return _within(store, coverage, specs, seconds)

    multilingual = (catalogue.MULTILINGUAL,)
    neural = multilingual if catalogue.MULTILINGUAL in known else catalogue.FOR_ENGLISH
    chosen = shares(neural, _NEURAL_SECONDS)
    if neural != multilingual and not _new_rows_are_english(store, chosen):
        chosen = shares(neural := multilingual, _NEURAL_SECONDS)
        notes.append(f"The texts are not all English, so the local model is {neural[0]}.")
    notes += [
        f"The texts are so long that {name} would take many minutes, so it is left out. "
        f"`score({name!r})` runs it."
        for name in neural
        if name not in chosen
    ]
    return shares(catalogue.LEXICAL, _LEXICAL_SECONDS) | chosen


def _within(
    store: Store, coverage: Coverage, specs: dict[str, Spec], seconds: float
) -> dict[str, Ints]:
    """One sample for all these models, so that they can be compared and blended row by row.

    Where the time allows no sample worth having, the slowest model is left out.
    """
    fewest = len(coverage.sample(FEWEST_ROWS))
    while specs:
        count = coverage.affordable(list(specs.values()), seconds)
        if count >= fewest or not any(spec.traits.slow for spec in specs.values()):
            whole = _can_finish(store, coverage, specs, count, seconds)
            return dict.fromkeys(specs, coverage.needed[: None if whole else max(count, fewest)])
        slowest = min(specs, key=lambda name: coverage.affordable([specs[name]], seconds))
        specs = {name: spec for name, spec in specs.items() if name != slowest}
    return {}


def _can_finish(
    store: Store, coverage: Coverage, specs: dict[str, Spec], count: int, seconds: float
) -> bool:
    """Whether earlier runs went beyond the sample, and have left no more than there is time for."""
    columns = [scores.read(store, name)[coverage.needed] for name in specs]
    scored = np.isfinite(columns).all(axis=0)
    if not (scored & ~coverage.asked[coverage.needed])[count:].any():
        return False
    rest = coverage.needed[~scored]
    return coverage.affordable(list(specs.values()), seconds, rest) == len(rest)


def _new_rows_are_english(store: Store, chosen: dict[str, Ints]) -> bool:
    for name, numbers in chosen.items():
        if len(unscored := numbers[np.isnan(scores.read(store, name)[numbers])]):
            from .language import is_english

            return is_english(list(rows.stream(store, unscored[:_LANGUAGE_ROWS].tolist())))
    return True
