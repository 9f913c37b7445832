"""Where labels would prove the most. A wrong forecast wastes labels, and breaks no promise."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..objective import Objective
from ..pool import Bools, Floats, Pool
from . import ledger
from .ledger import Study
from .proof import allowed_misses, passes, proven_by_study, target_in_file
from .stream import END, SHARES, Stream

_DEPTHS = np.geomspace(1e-4, END, 160)
_CAUTION = 0.5
"""Standard deviations of bad luck that a forecast allows for."""
_START = 0.03
"""The share of rows flagged by the first cut of a walk, when no label says better."""
_LATE_START = 0.25
_BACKUP = 0.05
"""The share of risk for each of two more walks: for rare positives, and for poor top scores."""
_FAVOURITE = 0.7


@dataclass(frozen=True, eq=False)
class Forecast:
    """What it would take for a study to prove each cut."""

    stream: Stream
    proven: Bools
    worth: Floats
    """(cuts,). The recall under a precision target, and the precision under a recall target."""
    costs: Floats
    """(cuts,). More labels. Infinite where no number of them is likely to do."""
    depths: Floats
    """(cuts, zones). How deep each zone must be labelled."""
    hope: int
    """The cut to work on while every cost is infinite."""

    @property
    def secured(self) -> float:
        return float(self.worth[self.proven].max(initial=0))


def forecast(study: Study, chance: Floats) -> Forecast:
    stream, pool = study.stream, study.stream.pool
    likely = _likely_positive(stream, chance)
    pending = ~pool.counted & (pool.askable | (pool.labels >= 0))
    hits, misses = stream.tally(
        _DEPTHS,
        np.where(pending, likely, stream.positive),
        np.where(pending, likely, ~stream.negative),
        stream.live,
    )
    spread = stream.flagged if stream.objective.kind == "precision" else stream.unflagged
    feared = misses + _CAUTION * np.sqrt(spread(_DEPTHS, pending * likely * (1 - likely))) - 0.5
    trials = (hits + misses).astype(int)

    cuts = np.arange(len(SHARES))
    flags = np.arange(len(SHARES) + 1) <= cuts[:, None]
    unasked = stream.by_zone(_DEPTHS, pool.askable)
    costs, depths = np.full(len(cuts), np.inf), np.zeros(flags.shape)
    hopes = []
    for walk, passed in zip(study.walks, passes(study), strict=True):
        allowed = allowed_misses(stream, walk).take(trials, mode="clip")
        shortfall = np.where(allowed < 0, np.inf, (feared - allowed) / np.sqrt(trials + 1))
        enough = shortfall <= 0
        depth = np.where(enough.any(axis=1), _DEPTHS[enough.argmax(axis=1)], np.inf)
        depth[passed] = 0
        if stream.objective.kind == "recall":
            needs = depth[:, None] * np.where(flags, stream.thinning, 1)
            hopes.append((0.0, len(cuts) - 1))
        else:
            # A cut needs all those before it on the walk, and each needs every zone it flags.
            depth[: walk.start] = 0
            needs = np.where(flags, np.append(depth, 0), 0)
            needs = np.maximum.accumulate(needs[:, ::-1], axis=1)[:, ::-1]
            needs[: walk.start] = np.inf
            hurdle = int(np.argmax(depth > 0))
            hopes.append((shortfall[hurdle].min(), hurdle))
        steps = np.searchsorted(_DEPTHS, needs).clip(max=len(_DEPTHS) - 1)
        cost = np.take_along_axis(unasked.T, steps, axis=0).sum(axis=1, where=needs > 0)
        cost[np.isinf(needs).any(axis=1)] = np.inf
        depths = np.where((cost < costs)[:, None], needs, depths)
        costs = np.minimum(cost, costs)
    _, hope = min(hopes, key=lambda option: option[0])
    return Forecast(stream, proven_by_study(study), worth(stream, chance), costs, depths, hope)


def worth(stream: Stream, chance: Floats) -> Floats:
    rows, positives = _flagged(stream, chance)
    whole = positives[-1] if stream.objective.kind == "precision" else rows
    return np.asarray(positives / np.maximum(whole, 1e-9))


def propose(
    pool: Pool, objective: Objective, models: list[int], chance: Floats, seed: int
) -> dict[str, Any]:
    """The record that opens a study of the target for each of `models`."""
    record = ledger.opening(pool, objective, seed)
    streams = [ledger.study(pool, objective, m, record, len(pool.batches)).stream for m in models]
    shares = np.full(len(models), ledger.next_share(pool, objective) / len(models))
    if pool.counted.any():
        favourite = np.argmax([_reach(stream, chance) for stream in streams])
        shares *= 1 - _FAVOURITE
        shares[favourite] += _FAVOURITE * ledger.next_share(pool, objective)
    for stream, share in zip(streams, shares.tolist(), strict=True):
        walks = [[start, share * part] for start, part in _starts(stream, chance).items()]
        record["walks"][pool.models[stream.model].name] = walks
    return record


def chance_of_positive(pool: Pool, objective: Objective, chance: Floats) -> Floats:
    """Each row's label where one counts, otherwise its predicted chance."""
    matching = np.where(pool.counted, pool.labels, chance)
    return matching if objective.positive == "match" else 1 - matching


def _starts(stream: Stream, chance: Floats) -> dict[int, float]:
    """The first cut of each walk, with its part of the risk."""
    if stream.objective.kind == "recall":
        return {0: 1.0}
    # Cuts that flag fewer rows than this have too few to pass with a miss or two.
    fewest = -8 / np.log(stream.objective.value) / max(stream.live.sum(), 1)
    early, main, late = np.searchsorted(
        SHARES, np.minimum([fewest, max(_START, 1.5 * fewest), 1], _LATE_START)
    ).tolist()
    if stream.pool.counted.any():
        margin, rows = _margins(stream, chance)
        clearance = (margin * np.sqrt(np.minimum(rows, 200)))[early:]
        if clearance.max() > 0:
            main = early + int(np.flatnonzero(clearance >= 0.8 * clearance.max())[-1])
    starts = {main: 1.0}
    for backup in {early, late}:
        if not 0.5 < SHARES[backup] / SHARES[main] < 2:
            starts[backup] = _BACKUP
            starts[main] -= _BACKUP
    return starts


def _reach(stream: Stream, chance: Floats) -> float:
    """The worth of the best cut that is expected to meet the target."""
    return float(worth(stream, chance)[_margins(stream, chance)[0] > 0].max(initial=0))


def _margins(stream: Stream, chance: Floats) -> tuple[Floats, Floats]:
    """How far each cut is expected to be above the target, and the rows that it flags."""
    rows, positives = _flagged(stream, chance)
    whole = rows if stream.objective.kind == "precision" else positives[-1]
    target = target_in_file(stream.objective, positives[-1] / max(rows[-1], 1))
    return positives / np.maximum(whole, 1e-9) - target, rows


def _flagged(stream: Stream, chance: Floats) -> tuple[Floats, Floats]:
    """The rows that each cut flags, and the positives expected among them."""
    pool = stream.pool
    positive = chance_of_positive(pool, stream.objective, chance)
    rows, positives = (
        np.bincount(stream.zones, pool.weights * values, len(SHARES) + 1).cumsum()[:-1]
        for values in (1, positive)
    )
    return rows, positives


def _likely_positive(stream: Stream, chance: Floats) -> Floats:
    """The mean chance of each row's zone: the very rows that come next must not sway the draw."""
    positive = chance if stream.objective.positive == "match" else 1 - chance
    rows = np.maximum(np.bincount(stream.zones), 1)
    return np.asarray(np.bincount(stream.zones, positive) / rows)[stream.zones]
