"""The state of the rates, and of an objective's comparison, for a calibration to keep."""

from ..objective import Objective
from ..pool import Pool
from .comparison import compare_systems
from .rates import estimate_rates
from .result import Rates, SystemComparison, SystemsSummary
from .sample import Sample


def summarise_systems(pool: Pool, objective: Objective) -> SystemsSummary:
    sample = Sample(pool)
    rates = estimate_rates(sample, objective.confidence, main_only=True)
    comparison = objective.compared and compare_systems(
        sample, *objective.compared, objective.confidence
    )
    asked: Rates | SystemComparison = comparison or rates
    return SystemsSummary(
        overall=rates.overall,
        groups=rates.groups,
        difference=comparison.difference if comparison else None,
        verdict=comparison.verdict if comparison else None,
        settled=asked.settled,
        labels_needed=asked.labels_needed,
        sentence=asked.sentence,
    )
