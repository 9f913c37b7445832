"""The cuts that the labels prove. Nothing here depends on a model of the labels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..objective import Objective
from ..pool import Bools, Floats, Ints, Pool
from .binomial import LOOKS, allowance, highest_rate, nested_allowance, scale_odds, tail
from .ledger import Study, Walk, census_share
from .stream import END, SHARES, Stream

_PACE = {"precision": 80, "recall": 45}
"""The trials that a hundred or so labels give to one cut."""
_MAX_DEPTHS = 1000
_COVERAGE = 0.9
"""Labels stop describing the pool once more than a tenth of it has arrived after them."""
_ALL = np.array([END])


def proven_by_study(study: Study) -> Bools:
    """Which cuts the study's walks have reached."""
    proven = np.zeros(len(SHARES), dtype=bool)
    for walk, passed in zip(study.walks, passes(study), strict=True):
        if study.stream.objective.kind == "recall":
            proven |= np.logical_or.accumulate(passed)
        else:
            proven[walk.start :] |= np.logical_and.accumulate(passed[walk.start :])
    return proven & _holds_on_labelled_files(study.stream)


def passes(study: Study) -> Iterator[Bools]:
    """For each walk, the cuts whose own test has passed at some depth."""
    stream = study.stream
    depths = np.sort(stream.places[stream.live & stream.positive]) / stream.thinning
    depths = depths[depths < END] * (1 + 1e-12)
    depths = np.append(depths[:: len(depths) // _MAX_DEPTHS + 1], END)
    trials, misses, distinct = _evidence(stream, depths)
    for walk in study.walks:
        allowed = allowed_misses(stream, walk)
        passed = misses <= allowed.take(trials, mode="clip")
        # Twins share one judgement, so the same rate must also pass on that many trials.
        passed &= misses * distinct <= allowed.take(distinct, mode="clip") * trials
        yield passed.any(axis=1)


def allowed_misses(stream: Stream, walk: Walk) -> Ints:
    objective = stream.objective
    if not reweighted(objective):
        target = scale_odds(objective.value, stream.thinning)
        return allowance(target, walk.risk, _PACE[objective.kind])
    rows = np.flatnonzero(stream.live & ~(stream.seen & stream.negative))
    negatives = stream.negative[rows[np.argsort(stream.places[rows])]].cumsum()
    looks = LOOKS[len(rows) >= LOOKS]
    risk = walk.risk / 2
    shares = highest_rate(looks - negatives[looks - 1], negatives[looks - 1], risk / len(LOOKS))
    return nested_allowance(target_in_file(objective, shares.min(initial=1)), risk)


def censuses(pool: Pool, objective: Objective, model: int) -> Iterator[tuple[Stream, Bools]]:
    """What is proven by all the rows, and by those declared a uniform sample.

    Their labels may have been seen before the target and the model were chosen, so the risk is
    divided among all cuts and models, and the bounds hold for every target at once.
    """
    risk = (1 - objective.confidence) * census_share(pool) / 2 / len(pool.models)
    nobody = np.zeros(len(pool), dtype=bool)
    ends = [b.horizon for b in pool.batches if b.kind == "whole" and _covers(pool, b.horizon)]
    everyone = pool.subsample & (np.arange(len(pool)) < max(ends, default=len(pool)))
    samples = [(everyone, risk)]
    declared = [b for b in pool.batches if b.kind == "random"]
    if declared and _covers(pool, declared[-1].horizon):
        members = nobody.copy()
        members[np.concatenate([batch.rows for batch in declared])] = True
        samples.append((members, risk / (len(declared) * (len(declared) + 1))))
    for members, share in samples:
        stream = Stream(pool, objective, model, 0, members, nobody)
        yield stream, _proven_at_once(stream, share)


def reweighted(objective: Objective) -> bool:
    return objective.kind == "precision" and objective.prevalence is not None


def target_in_file(objective: Objective, positives: float) -> float:
    """The precision that a file with this share of positives must show for the target to hold."""
    if objective.prevalence is None or not reweighted(objective):
        return objective.value
    factor = positives / max(1 - positives, 1e-12) * (1 / objective.prevalence - 1)
    return scale_odds(objective.value, factor)


def _proven_at_once(stream: Stream, risk: float) -> Bools:
    live = stream.live
    # A small sample cannot tell close cuts apart, and each one tested costs it power.
    stride = int(np.clip(100 / np.sqrt(live.sum() + 1), 1, 8))
    tested = np.unique(stream.cuts[::-stride])
    target = stream.objective.value
    if reweighted(stream.objective):
        risk /= 2
        negatives = stream.negative[live].sum()
        share = highest_rate(live.sum() - negatives, negatives, risk)
        target = target_in_file(stream.objective, float(share))
    trials, misses, distinct = (counts[:, 0] for counts in _evidence(stream, _ALL))
    chance = tail(misses * distinct / np.maximum(trials, 1), distinct, target)
    chance = np.maximum(chance, tail(misses, trials, target))
    return np.isin(stream.cuts, tested) & (chance <= risk / len(tested))


def _evidence(stream: Stream, depths: Floats) -> tuple[Ints, Ints, Ints]:
    """Trials, misses, and trials on distinct texts, each (cuts, depths)."""
    labels = stream.positive, ~stream.negative
    hits, misses = stream.tally(depths, *labels, stream.live)
    distinct = np.add(*stream.tally(depths, *labels, stream.original))
    return (hits + misses).astype(int), misses.astype(int), distinct.astype(int)


def _holds_on_labelled_files(stream: Stream) -> Bools:
    """A study leaves out the files that were labelled before it, which may be of another kind."""
    pool = stream.pool
    members = np.zeros(len(pool), dtype=bool)
    for batch in pool.batches:
        if batch.kind == "whole":
            members[batch.rows] = ~stream.members[batch.rows] & pool.subsample[batch.rows]
    if not members.any():
        return np.ones(len(SHARES), dtype=bool)
    files = replace(stream, members=members, seen=np.zeros_like(members), thinning=1)
    trials, misses, _ = _evidence(files, _ALL)
    target = target_in_file(stream.objective, stream.positive[members].mean())
    return np.asarray(misses <= (1 - target) * trials)[:, 0]


def _covers(pool: Pool, horizon: int) -> bool:
    return bool(pool.subsample[:horizon].sum() >= _COVERAGE * pool.subsample.sum())
