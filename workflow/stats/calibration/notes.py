"""What a reader must know before trusting a calibration's figures."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...common.wording import digits, listed
from ..objective import Objective
from ..pool import Pool
from .groups import without_own_cut
from .result import ModelResult


def on_labels(pool: Pool, objective: Objective) -> Iterator[str]:
    if uncounted := np.count_nonzero((pool.labels >= 0) & ~pool.counted):
        yield (
            f"Labels on {uncounted:,} rows only steer the next batch, since how those rows were "
            "chosen is unknown. If they are a uniform sample, import them with `random=True`."
        )
    if objective.prevalence is not None:
        yield (
            f"Figures assume that {100 * objective.prevalence:g}% of rows are a "
            f"{objective.positive}, whatever the share in the file."
        )


def on_scores(models: Mapping[str, ModelResult]) -> Iterator[str]:
    """Models that lack the same number of scores share a note."""
    lacking: dict[int, list[str]] = {}
    for name, result in models.items():
        if result.unscored and result.curve:
            lacking.setdefault(result.unscored, []).append(name)
    for rows, names in lacking.items():
        yield (
            f"The figures of {listed(names)} leave out {rows:,} {'row' if rows == 1 else 'rows'} "
            "with no score. Models are compared on the rows that they share."
        )


def on_audit(at: float, audited: Sequence[str], models: Mapping[str, ModelResult]) -> Iterator[str]:
    if not audited:
        yield f"{digits(at)} lies outside every model's range, so it was audited for none."
    elif len(audited) < len(models):
        yield (
            f"{digits(at)} was audited for {listed(audited)}. To audit it for another model, name "
            "that one with `model=`."
        )


def on_groups(
    pool: Pool, name: str, result: ModelResult, *, by_group: bool, splittable: bool
) -> Iterator[str]:
    """How the cut of the model `name`, which is the one to use, treats the groups."""
    unfair = [
        f"{found.pass_rate:.0%} of {group}, where about {found.match_rate.value:.0%} match"
        for group, found in result.groups.items()
        if found.unfair
    ]
    if unfair:
        advice = " Try a cut for each group (`by_group=True`)." if splittable else ""
        more = f"; it misjudges {len(unfair)} groups in all" if len(unfair) > 3 else ""
        yield f"{name} passes {'; '.join(unfair[:3])}{more}.{advice}"
    if by_group and not result.pinned:
        model = [it.name for it in pool.models].index(name)
        for reason, groups in without_own_cut(pool, model).items():
            yield (
                f"{name} uses its common cut on the groups that have {reason}: {', '.join(groups)}."
            )
