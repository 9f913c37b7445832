"""How the risk of a false promise is shared among all the tests that a workspace ever runs.

The first batch drawn for a target carries a *pledge*, which fixes the target, the models, the
order of the stream and a share of the risk before any label of that stream exists. The shares
of all pledges and of the census (see `census`) sum to at most 1.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any
from zlib import crc32

import numpy as np

from ..objective import Objective
from ..pool import Batch, Pool
from .stream import Stream

_LATER_PLEDGES = 0.07
"""The share for all pledges after the first."""
_CENSUS_FIRST, _CENSUS_LATE = 0.5, 0.03
"""The census's share, by whether it had any labels before the first pledge."""
_COMMON_TARGETS = {0.8, 0.85, 0.9, 0.95}
_COMMON_PART = 0.015
"""A pledge keeps this part for each common target, so that its labels outlive a change of mind."""
_COVERAGE = 0.9


@dataclass(frozen=True)
class Pledge:
    measure: str
    target: float
    models: dict[str, int]
    """Each model's name, with a checksum of its scores."""
    seed: int
    earlier: int
    """How many drawn or declared batches there were when the order was drawn."""
    labelled_files: list[list[int]]
    """The first and last row number of each file that was wholly labelled by then."""
    census: float
    turn: int = 0
    """Counts from 0. A pledge replaces an earlier one with the same turn."""

    def share(self, target: float) -> float:
        """The share of the workspace's risk that tests one of the models at `target`."""
        whole = 1 - self.census - _LATER_PLEDGES
        if self.turn:
            whole = _LATER_PLEDGES * nth_share(self.turn)
        parts = dict.fromkeys(_COMMON_TARGETS - {self.target}, _COMMON_PART)
        parts[self.target] = 1 - sum(parts.values())
        return whole * parts.get(target, 0) / len(self.models)


@dataclass(frozen=True, eq=False)
class Study:
    """One model's stream, with the target that it tests and its share of the risk."""

    stream: Stream
    share: float

    @property
    def risk(self) -> float:
        return self.share * (1 - self.stream.objective.confidence)


def nth_share(n: int) -> float:
    """1/2, 1/6, 1/12...: however long the series gets, it sums to under 1."""
    return 1 / (n * (n + 1))


def census_share(pool: Pool) -> float:
    return next((pledge.census for pledge, _ in _pledges(pool)), _CENSUS_FIRST)


def covers(pool: Pool, horizon: int) -> bool:
    """Labels stop speaking for the pool once over a tenth of it has arrived after them."""
    return bool(pool.subsample[:horizon].sum() >= _COVERAGE * pool.subsample.sum())


def studies(pool: Pool, objective: Objective, model: int) -> Iterator[Study]:
    """The model's studies of this target, and of higher ones, whose cuts meet it too."""
    for pledge, horizon in _pledges(pool):
        if (
            pledge.measure == _measure(objective)
            and pledge.models.get(pool.models[model].name) == _checksum(pool, model, horizon)
            and covers(pool, horizon)
        ):
            for target in sorted({objective.value, max(objective.value, pledge.target)}):
                if pledge.share(target):
                    yield _study(pool, replace(objective, value=target), model, pledge, horizon)


def open_studies(
    pool: Pool, objective: Objective, models: list[int], seed: int
) -> tuple[list[Study], dict[str, Any]]:
    """A study of this very target for each model, and the plan that pledges any new ones."""
    fresh = _next_pledge(pool, objective, models, seed)
    # A new pledge starts from no labels, so it must offer a much larger share to be worth making.
    running = {
        model: study
        for model in models
        for study in studies(pool, objective, model)
        if study.stream.objective == objective and 4 * study.share >= fresh.share(objective.value)
    }
    if len(running) == len(models):
        return list(running.values()), {}
    if fresh.turn < len(_pledges(pool)):  # It replaces the last pledge, so it must serve all.
        running = {}
    lacking = [model for model in models if model not in running]
    pledge = _next_pledge(pool, objective, lacking, seed)
    new = [_study(pool, objective, model, pledge, len(pool)) for model in lacking]
    return [*running.values(), *new], {"pledge": asdict(pledge)}


def _next_pledge(pool: Pool, objective: Objective, models: list[int], seed: int) -> Pledge:
    """The pledge that a batch drawn now would make for these models."""
    stored = _stored(pool)
    files = [pool.numbers[b.rows[[0, -1]]].tolist() for b in pool.batches if b.kind == "whole"]
    census = _CENSUS_FIRST if any(b.kind != "drawn" for b in pool.batches) else _CENSUS_LATE
    names = _checksums(pool, models, len(pool))
    new = Pledge(_measure(objective), objective.value, names, seed, len(stored), files, census)
    if not (pledges := _pledges(pool)):
        return new
    last, horizon = pledges[-1]
    # A pledge that got no label has risked nothing, and gives up its turn.
    answered = any(pool.counted[batch.rows].any() for batch in stored[last.earlier :])
    new = replace(new, turn=last.turn + answered, census=last.census)
    same_scores = last.models == _checksums(pool, models, horizon)
    same_aim = same_scores and (last.measure, last.target) == (new.measure, new.target)
    if same_aim or not answered:
        # No label has swayed this choice, so the order and its labels carry over.
        return replace(
            new, seed=last.seed, earlier=last.earlier, labelled_files=last.labelled_files
        )
    return new


def _study(pool: Pool, objective: Objective, model: int, pledge: Pledge, horizon: int) -> Study:
    # Files and uniform samples that were labelled beforehand are left out whole, which leaves
    # the rest uniform. Drawn rows were picked by their scores, so they must stay.
    members, seen = np.ones(len(pool), dtype=bool), np.zeros(len(pool), dtype=bool)
    for first, last in pledge.labelled_files:
        members &= (pool.numbers < first) | (pool.numbers > last)
    for batch in _stored(pool)[: pledge.earlier]:
        if batch.kind == "random":
            members[batch.rows] = False
        else:
            seen[pool.text_ids[batch.rows]] = True
    # A missed positive tells more than a caught one, so labels are worth more among unflagged
    # rows. This ratio is the best one where the cut flags half of the pool.
    thinning = min((1 / pledge.target - 1) ** 0.5, 1) if objective.kind == "recall" else 1
    stream = Stream(
        pool, objective, model, pledge.seed, horizon, members, seen[pool.text_ids], thinning
    )
    return Study(stream, pledge.share(objective.value))


def _pledges(pool: Pool) -> list[tuple[Pledge, int]]:
    """The pledges that stand, each with the horizon of its batch."""
    made = [(Pledge(**b.plan["pledge"]), b.horizon) for b in pool.batches if "pledge" in b.plan]
    return list({pledge.turn: (pledge, horizon) for pledge, horizon in made}.values())


def _stored(pool: Pool) -> list[Batch]:
    """The batches whose order in time is known."""
    return [batch for batch in pool.batches if batch.kind != "whole"]


def _measure(objective: Objective) -> str:
    measure = f"{objective.kind} of {objective.positive}"
    if objective.kind == "precision" and objective.prevalence:  # Recall is the same at any.
        return f"{measure} at {objective.prevalence}"
    return measure


def _checksums(pool: Pool, models: list[int], horizon: int) -> dict[str, int]:
    return {pool.models[model].name: _checksum(pool, model, horizon) for model in models}


def _checksum(pool: Pool, model: int, horizon: int) -> int:
    """Other scores would be another test, which needs a share of its own."""
    scores = pool.scores[:horizon, model][pool.subsample[:horizon]]
    return crc32(np.nan_to_num(scores, nan=np.inf).tobytes())
