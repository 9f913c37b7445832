"""The cuts that a study's labels certify, by fixed-sequence testing.

Each cut has one test: do its hits ever reach a boundary, as the stream is read? Whether they do
is settled by the stream, and labels only uncover it. Rows without a label are taken at their
worst, so it does not matter which rows were asked about, which were answered, or how often
anyone looked.

Precision need not fall as a cut flags more. A sequence therefore takes the cuts in turn from a
fixed start, and ends at the first that has not passed. To certify any bad cut it must pass the
first bad one on its way, so the whole sequence spends the alpha of one test (Maurer, Hothorn and
Lehmacher 1995). A few sequences with different starts split alpha, and one that gets as far as
the next start hands its alpha on: the fallback procedure (Wiens 2003). Recall does rise with
every cut, and a pass at one cut implies a pass at all that flag more, so it needs no start.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...pool import Bools, Floats
from .binomial import boundary, boundary_for_estimate, hits_needed, scale_odds, tail
from .preregistration import Study
from .prevalence import most_positives, reweighted, target_in_file
from .stream import END, SHARES, Stream, Tally

_PACE = {"precision": 80, "recall": 40}
"""The trials that a hundred or two labels give to one cut."""
_START, _LATE_START = 0.04, 0.25
"""Unless a study has its own: the share of rows that the main sequence's first cut flags, and
the late one's."""
_BACKUP = 0.04
"""The part of alpha for an early sequence (rare positives) and a late one (poor top scores)."""
_MAX_DEPTHS = 400


@dataclass(frozen=True, eq=False)
class FixedSequence:
    start: int
    needed: Floats
    """The boundary."""
    passed: Bools
    """(cuts,). Whether each cut's own test has passed."""


def sequences(study: Study) -> list[FixedSequence]:
    """In the order of their starts."""
    stream = study.stream
    depths = stream.places[stream.order[stream.positive[stream.order]]] / stream.thinning
    depths = depths[depths < END] * (1 + 1e-12)  # A test can only pass just after a hit.
    tally = stream.evidence(np.append(depths[:: len(depths) // _MAX_DEPTHS + 1], END))
    found: list[FixedSequence] = []
    alpha = 0.0
    for start, part in sorted(_starts(study).items()):
        arrived = bool(found) and found[-1].passed[found[-1].start : start].all()
        alpha = part * study.alpha + (alpha if arrived and study.starts else 0)
        needed = _boundary(stream, alpha, study.pace or _PACE[stream.objective.kind])
        found.append(FixedSequence(start, needed, shortfall(tally, needed).min(axis=1) <= 0))
    return found


def certified(study: Study, tested: list[FixedSequence]) -> Bools:
    """(cuts,). Which cuts the sequences have reached."""
    reached = np.zeros(len(SHARES), dtype=bool)
    for sequence in tested:
        if study.stream.objective.kind == "recall":
            reached |= np.logical_or.accumulate(sequence.passed)
        else:
            reached[sequence.start :] |= np.logical_and.accumulate(
                sequence.passed[sequence.start :]
            )
    return reached & ~_contradicted(study.stream)


def shortfall(tally: Tally, needed: Floats) -> Floats:
    """How many hits are lacking for a pass, on all the trials and on their effective number."""
    hits, misses, effective = tally
    lacking = hits_needed(needed, misses) - hits
    return np.maximum(lacking, hits_needed(needed, misses * effective) - hits * effective)


def _starts(study: Study) -> dict[int, float]:
    """The first cut of each sequence, with its part of alpha. None of its labels has a say."""
    stream = study.stream
    if stream.objective.kind == "recall":
        return {0: 1.0}
    if study.starts:
        flagged = np.searchsorted(np.sort(stream.zones[stream.order]), range(len(SHARES)), "right")
        parts: defaultdict[int, float] = defaultdict(float)
        for share, weight in study.starts:
            parts[int(np.abs(flagged - share * len(stream.order)).argmin())] += weight
        return {start: part / sum(parts.values()) for start, part in parts.items()}
    # A cut that flags fewer rows than this has too few to pass with a miss or two.
    fewest = -8 / np.log(stream.objective.value) / max(len(stream.order), 1)
    shares = np.minimum([fewest, max(_START, 1.5 * fewest), 1], _LATE_START)
    early, main, late = np.searchsorted(SHARES, shares).tolist()
    backups = [start for start in (early, late) if not 0.5 < SHARES[start] / SHARES[main] < 2]
    return {main: 1 - _BACKUP * len(backups)} | dict.fromkeys(backups, _BACKUP)


def _boundary(stream: Stream, alpha: float, pace: float) -> Floats:
    objective = stream.objective
    if reweighted(objective):
        target = target_in_file(objective, most_positives(stream, alpha / 2))
        return boundary_for_estimate(target, alpha / 2)
    return boundary(scale_odds(objective.value, stream.thinning), alpha, pace)


def _contradicted(stream: Stream) -> Bools:
    """Cuts that clearly fail on the labelled rows left out, which may be of another kind."""
    left_out = ~stream.members & stream.pool.counted
    if not left_out.any():
        return np.zeros(len(SHARES), dtype=bool)
    others = replace(stream, members=left_out, seen=np.zeros_like(left_out), thinning=1)
    hits, misses, _ = others.evidence(np.array([END]))
    target = target_in_file(stream.objective, stream.positive[left_out].mean())
    return tail(misses[:, 0], hits[:, 0], 1 - target) < 1 - stream.objective.confidence
