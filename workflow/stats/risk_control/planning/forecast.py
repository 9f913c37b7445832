"""How many more labels would certify each cut, and where they would have to go."""

from dataclasses import dataclass

import numpy as np

from ...pool import UNDECIDED, Bools, Floats
from ..proof.fixed_sequence import FixedSequence, certified, sequences, shortfall
from ..proof.preregistration import Study
from ..proof.stream import END, SHARES, Stream, Tally
from .reach import plausible

_DEPTHS = np.geomspace(2e-4, END, 140)
_FLAGS = np.arange(len(SHARES) + 1) <= np.arange(len(SHARES))[:, None]
"""(cuts, zones). Whether a cut flags a zone."""
_OPTIMISM = 50
"""How many labels it takes to half believe that precision is not well above the target."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """What it would take for a study to prove each cut."""

    stream: Stream
    alpha: float
    certified: Bools
    merit: Floats
    """(cuts,). The recall under a precision target, and the precision under a recall target."""
    costs: Floats
    """(cuts,). More labels. Infinite where no number of them is likely to do."""
    depths: Floats
    """(cuts, zones). How deep each zone must be labelled."""
    exploration: Floats
    """(zones,). Where to label while every cost is infinite."""
    ceiling: float
    """A hopeful guess at the precision there, which ranks models that all have far to go."""
    unreachable: bool

    @property
    def secured(self) -> float:
        return float(self.merit[self.certified].max(initial=0))

    def within(self, labels: float) -> float:
        """The merit that so many more labels would likely secure."""
        return float(self.merit[self.costs <= labels].max(initial=0))


def forecast(study: Study, chance: Floats) -> Forecast:
    """`chance` is each row's predicted chance of a match."""
    stream, pool = study.stream, study.stream.pool
    tally = _expected(stream, chance)
    unasked = stream.by_zone(_DEPTHS, pool.askable & ~stream.copies, stream.zones)
    costs, depths = np.full(len(SHARES), np.inf), np.zeros(_FLAGS.shape)
    nearest = []
    tested = sequences(study)
    for sequence in tested:
        lacking = shortfall(tally, sequence.needed) / np.sqrt(tally.hits + tally.misses + 1)
        enough = lacking <= 0
        depth = np.where(enough.any(axis=1), _DEPTHS[enough.argmax(axis=1)], np.inf)
        needs = _needs(stream, sequence, np.where(sequence.passed, 0, depth))
        steps = np.searchsorted(_DEPTHS, needs).clip(max=len(_DEPTHS) - 1)
        cost = np.take_along_axis(unasked.T, steps, axis=0).sum(axis=1, where=needs > 0)
        cost[np.isinf(needs).any(axis=1)] = np.inf
        depths = np.where((cost < costs)[:, None], needs, depths)
        costs = np.minimum(cost, costs)
        next_cut = sequence.start + int(np.argmin(sequence.passed[sequence.start :]))
        nearest.append((lacking[next_cut].min(), next_cut))
    next_cut = min(nearest)[1] if stream.objective.kind == "precision" else -1
    positives = _chance_of_positive(stream, chance)
    open_zones = plausible(stream, positives)
    return Forecast(
        stream=stream,
        alpha=study.alpha,
        certified=certified(study, tested),
        merit=merit(stream, chance),
        costs=costs,
        depths=depths,
        exploration=_exploration(next_cut, open_zones),
        ceiling=_ceiling(stream, positives, _FLAGS[next_cut][stream.zones]),
        unreachable=not open_zones.any(),
    )


def merit(stream: Stream, chance: Floats) -> Floats:
    """(cuts,). The expected value of whichever of precision and recall is not the target."""
    rows, positives = (
        np.bincount(stream.zones, stream.pool.weights * values, len(SHARES) + 1).cumsum()[:-1]
        for values in (1, _chance_of_positive(stream, chance))
    )
    whole = positives[-1] if stream.objective.kind == "precision" else rows
    return np.asarray(positives / np.maximum(whole, 1e-9))


def _chance_of_positive(stream: Stream, chance: Floats) -> Floats:
    """Each row's label where one counts, otherwise its predicted chance."""
    predicted = chance if stream.objective.positive == "match" else 1 - chance
    return np.where(stream.pool.counted, stream.positive, predicted)


def _exploration(next_cut: int, open_zones: Bools) -> Floats:
    """The next cut to pass. If that is hopeless, every cut still in doubt, each about equally."""
    if not open_zones.any():
        return np.ones(len(open_zones))
    if (open_zones & _FLAGS[next_cut]).any():
        return np.asarray(_FLAGS[next_cut], dtype=float)
    return np.maximum.accumulate((open_zones / np.append(SHARES, 1))[::-1])[::-1]


def _ceiling(stream: Stream, positives: Floats, rows: Bools) -> float:
    """The expected share of positives among `rows`, plus about a standard error."""
    expected = positives[rows].sum() / max(rows.sum(), 1)
    return float(expected + 0.5 / np.sqrt(stream.pool.counted[rows].sum() + 10))


def _expected(stream: Stream, chance: Floats) -> Tally:
    """The tally to expect once every open row has its label."""
    pool, zones = stream.pool, stream.zones
    # A zone's mean stands for its rows, so that what comes next in it does not sway the draw.
    sizes = np.maximum(np.bincount(zones), 1)
    likely = (np.bincount(zones, _chance_of_positive(stream, chance)) / sizes)[zones]
    if stream.objective.kind == "precision":
        # Labels read too widely serve later cuts, and those read too deeply are wasted.
        optimism = _OPTIMISM / (_OPTIMISM + np.sum(pool.counted & stream.members & ~stream.seen))
        likely += optimism * np.maximum(0.7 + 0.3 * stream.objective.value - likely, 0)
    pending = ~pool.counted & (pool.labels != UNDECIDED)
    surely, maybe = (np.where(pending, likely, it) for it in (stream.positive, ~stream.negative))
    return stream.tally(_DEPTHS, surely, maybe)


def _needs(stream: Stream, sequence: FixedSequence, depth: Floats) -> Floats:
    """(cuts, zones). How deep each zone must be read to prove a cut, if its test needs `depth`."""
    if stream.objective.kind == "recall":
        return depth[:, None] * np.where(_FLAGS, stream.thinning, 1)
    # A cut needs all those before it on the sequence, and each of them every zone that it flags.
    depth = np.where(np.arange(len(depth)) < sequence.start, 0, depth)
    needs = np.where(_FLAGS, np.append(depth, 0), 0)
    needs = np.maximum.accumulate(needs[:, ::-1], axis=1)[:, ::-1]
    needs[: sequence.start] = np.inf
    return needs
