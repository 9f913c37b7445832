"""A gate for CI: whether a new run's answers are worse than an old run's, or under a floor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ...errors import InputError
from ..common.progress import Progress, silent
from ..importing.columns import Columns
from ..runtime.sharing import remembering
from ..runtime.threshold import Threshold
from ..runtime.thresholds import Thresholds
from .batch_scoring import score_rows
from .check_result import Check, CheckResult
from .checking import changed_models, coverage_check
from .comparison import Comparison, compare_runs
from .drift_report import Findings, ModelFindings, examine
from .intake import File, Intake
from .paired_test import MARGIN
from .pairing import GradedRow
from .spending import Bill
from .trust import doubts

_GET_LABELS = (
    "Labels are needed to settle this: import each file with `import_file(FILE, run=NAME)`, label "
    "a batch, and read the true rates from `rates()` or `compare(OLD, NEW)`."
)


class _Run:
    """One file, held in memory, with only the deciding model."""

    def __init__(self, intake: Intake) -> None:
        for name in list(intake.models)[1:]:
            intake.leave_out(name)
        self.intake, self.chunks = intake, list(intake.chunks())

    def grade(self, progress: Progress) -> tuple[Findings, list[GradedRow]]:
        model = self.intake.decider
        scored = score_rows(self.intake, self.chunks, progress)
        parts = ("ids", "questions", "references", "responses", "groups")
        texts = [list(chain(*(getattr(chunk, part) for chunk in self.chunks))) for part in parts]
        grades = scored.decisions(model).tolist(), scored.by_model[model.name].tolist()
        return examine(self.intake, scored), list(map(GradedRow, *texts, *grades))


def run_gate(
    data: File,
    thresholds: Thresholds,
    columns: Columns,
    *,
    baseline: File | None = None,
    min_pass_rate: float | None = None,
    margin: float = MARGIN,
    models: Sequence[str] = (),
    yes: bool = False,
    progress: Progress = silent,
) -> CheckResult:
    """Grade every row of `data`, and of `baseline`, with one model.

    It fails on a paired drop that is beyond chance and at least `margin`, and on a pass rate under
    `min_pass_rate`. A row that is the same in both files is scored once.
    """
    for argument, share in (("min_pass_rate", min_pass_rate), ("margin", margin)):
        if share is not None and not 0 <= share <= 1:
            raise InputError(f"`{argument}=` is a share from 0 to 1, such as 0.8, not {share:g}.")
    if len(set(models)) > 1:
        raise InputError("A gate is decided by one model. Name only one with `model=`.")
    runs = [_Run(Intake(data, thresholds, columns, models))]
    intake, model = runs[0].intake, runs[0].intake.decider
    if baseline is not None:
        runs.append(_Run(Intake(baseline, thresholds, columns, [model.name])))
    if not yes:
        _refuse_a_large_bill(runs)
    for run in runs:
        if changed := changed_models(run.intake):
            failure = Check("model", model.name, False, changed[model.name])
            return CheckResult(Findings(0, 0, {}, changed, intake.notes), [failure], [], gate=True)
    with remembering():
        (findings, rows), *earlier = [run.grade(progress) for run in runs]

    found, comparison = findings.models[model.name], None
    checks = [coverage_check(model.name, found, findings.errors)]
    if min_pass_rate is not None:
        checks.append(_floor_check(model.name, found, min_pass_rate))
    for _, old_rows in earlier:
        comparison = compare_runs(old_rows, rows, margin)
        checks.append(_pairing_check(model.name, len(comparison.pairs), len(old_rows)))
        checks.append(
            Check("regression", model.name, not comparison.regressed, comparison.sentence())
        )
        findings = replace(findings, notes=[*findings.notes, *_limits(model, comparison)])
    reasons = list(doubts(intake, found, rows, comparison))
    return CheckResult(
        findings, checks, [_GET_LABELS] if reasons else [], True, reasons, comparison
    )


def _refuse_a_large_bill(runs: list[_Run]) -> None:
    if (bill := Bill({model for run in runs for model in run.intake.computed})).paid:
        items = (item for run in runs for chunk in run.chunks for item in run.intake.items(chunk))
        bill.add(list({item[:3]: item for item in items}.values()))
        if bill.too_large():
            raise bill.refusal()


def _floor_check(name: str, found: ModelFindings, floor: float) -> Check:
    rate = found.passed / found.scored
    side = "meets" if rate >= floor else "is under"
    sentence = f"The pass rate of {rate:.2%} {side} the minimum of {floor:.2%}."
    return Check("min_pass_rate", name, rate >= floor, sentence)


def _pairing_check(name: str, pairs: int, old_rows: int) -> Check:
    """A run that broke off, or lost its hard questions, must not pass on what is left."""
    sentence = f"{pairs:,} of the baseline's {old_rows:,} rows could be compared"
    if 2 * pairs >= old_rows:
        return Check("pairing", name, True, f"{sentence}.")
    return Check("pairing", name, False, f"Only {sentence}. Give a baseline of the same questions.")


def _limits(model: Threshold, comparison: Comparison) -> Iterator[str]:
    """What the comparison could not see."""
    if comparison.only_old or comparison.only_new:
        yield (
            f"Rows that were not compared: {comparison.only_old:,} only in the baseline, and "
            f"{comparison.only_new:,} only in the new file."
        )
    if model.false_pass_rate is not None and model.false_fail_rate is not None:
        seen = 1 - model.false_pass_rate - model.false_fail_rate  # Youden's index
        if 0 < seen < 0.95:
            yield (
                "The grader's own errors shrink a change: a true drop of 10 points shows as about "
                f"{10 * seen:.1f}."
            )
