"""The best cut of a model that is certified for a target, and exactly what is promised for it."""

from dataclasses import dataclass

import numpy as np

from ...objective import Objective
from ...pool import Pool
from .fixed_sample_test import ScoreRecord, fixed_sample_test
from .fixed_sequence import certified, sequences
from .preregistration import studies
from .prevalence import reweighted
from .stream import Stream


@dataclass(frozen=True, eq=False)
class Certificate:
    stream: Stream
    index: int
    """The cut's position in `stream.cuts`."""
    promise: str

    @property
    def cut(self) -> float:
        """Rows pass from this score up, in the pool's orientation."""
        return float(self.stream.cuts[self.index])


def certify(
    pool: Pool, objective: Objective, model: int, tested: tuple[ScoreRecord, ...] = ()
) -> Certificate | None:
    """The certified cut that flags most under a precision target, and least under a recall one.

    `tested` are the scores that the fixed-sample test has been used on before.
    """
    target = objective.tested
    tests = [(it.stream, certified(it, sequences(it))) for it in studies(pool, target, model)]
    if fixed := fixed_sample_test(pool, target, model, tested):
        tests.append(fixed)
    found = [(stream, int(cut)) for stream, cuts in tests for cut in np.flatnonzero(cuts)]
    if not found:
        return None
    lowest = (target.kind == "precision") == (target.positive == "match")
    stream, cut = (min if lowest else max)(found, key=lambda it: it[0].cuts[it[1]])
    return Certificate(stream, cut, _promise(objective, later_rows=stream.horizon < len(pool)))


def _promise(objective: Objective, later_rows: bool) -> str:
    kind, fate = ("matches", "pass") if objective.positive == "match" else ("mismatches", "fail")
    share = f"{100 * objective.value:.6g}% of the"
    claim = {
        "precision": f"at least {share} responses that {fate} will be {kind}",
        "recall": f"at least {share} {kind} will {fate}",
        "false-pass": f"at most {share} mismatches will pass",
    }[objective.kind]
    source = "from the same source as the imported ones"
    if later_rows:
        source += " (bar the latest few, which were not sampled)"
    if objective.prevalence and reweighted(objective):
        source += f" but with {100 * objective.prevalence:.6g}% {kind}"
    return (
        f"With {100 * objective.confidence:.6g}% confidence, {claim}, in the long run, on future "
        f"rows {source}, as your labellers would judge them. This allows for having looked after "
        "every batch, and for having picked this model and this target from several."
    )
