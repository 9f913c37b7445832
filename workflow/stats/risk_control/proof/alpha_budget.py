"""The split of alpha among all the tests that a workspace ever runs: a weighted Bonferroni bound.

Each function gives a share of 1 - confidence. The preregistrations and the fixed-sample test
together get at most 1.
"""

from ...objective import Positive

_LATER_PREREGISTRATIONS = 0.07
_FIXED_SAMPLE_FIRST, _FIXED_SAMPLE_LATE = 0.5, 0.03
_COMMON_TARGETS = {0.8, 0.85, 0.9, 0.95}
_COMMON_TARGET_SHARE = 0.015
_MEASURE_SHARE = {"match": 0.4, "mismatch": 0.1}
"""For each of precision and recall, by the positive class."""
FAVOURED_MODELS = 3


def fixed_sample_share(has_labels: bool) -> float:
    """The first preregistration settles it, by whether that test has any labels by then."""
    return _FIXED_SAMPLE_FIRST if has_labels else _FIXED_SAMPLE_LATE


def preregistration_share(turn: int, fixed_sample: float) -> float:
    """`turn` counts from 0."""
    if turn:
        return _LATER_PREREGISTRATIONS * _nth(turn)
    return 1 - fixed_sample - _LATER_PREREGISTRATIONS


def target_share(target: float, registered: float) -> float:
    """Within a preregistration. Each common target keeps a little, for a change of mind."""
    shares = dict.fromkeys(_COMMON_TARGETS - {registered}, _COMMON_TARGET_SHARE)
    shares[registered] = 1 - sum(shares.values())
    return shares.get(target, 0)


def fixed_sample_test_share(positive: Positive, files: int, turn: int) -> float:
    """Within the fixed-sample share: one measure of the `turn`th scores, on `files` files."""
    return _MEASURE_SHARE[positive] * _arrival(files, 1) * _arrival(turn + 1, FAVOURED_MODELS)


def _arrival(n: int, favoured: int) -> float:
    """The share of the nth to arrive, however many may follow."""
    return 0.85 / favoured if n <= favoured else 0.15 * _nth(n - favoured)


def _nth(n: int) -> float:
    """1/2, 1/6, 1/12...: however long the series gets, it sums to under 1."""
    return 1 / (n * (n + 1))
