"""Checking that exported thresholds still fit a new file. `gate` tests the answers themselves."""

from collections.abc import Iterator, Sequence

from ...errors import InputError
from ..common.progress import Progress, silent
from ..importing.chunk import Chunk
from ..importing.columns import Columns
from ..importing.thinning import Thinner
from ..runtime.threshold import ModelChangedError
from ..runtime.thresholds import Thresholds
from .batch_scoring import score_rows
from .check_result import Check, CheckResult
from .drift_report import ON_DRIFT, ModelFindings, examine
from .intake import File, Intake
from .spending import affordable

MAX_ROWS = 5000
_MOST_UNSCORED = 0.2

_NOT_ACCURACY = (
    "This does not show whether the answers got worse. To test that, name an earlier run's file "
    "with `baseline=`, or set `min_pass_rate=`."
)


def check_thresholds(
    data: File,
    thresholds: Thresholds,
    columns: Columns,
    *,
    models: Sequence[str] = (),
    max_rows: int = MAX_ROWS,
    yes: bool = False,
    progress: Progress = silent,
) -> CheckResult:
    """Test each model for a change, for missing scores and for drift.

    A slow or paid model reads at most `max_rows` rows to find out.
    """
    intake = Intake(data, thresholds, columns, models)
    changed = changed_models(intake)
    chunks = _sampled(intake, max_rows)
    scored = score_rows(
        intake, affordable(intake, chunks, [] if yes else intake.computed), progress
    )
    findings = examine(intake, scored, changed)
    checks = [Check("model", name, False, sentence) for name, sentence in changed.items()]
    errors = round(intake.errors * findings.rows / intake.rows)  # As many as a sample would hold.
    for name, found in findings.models.items():
        # A model that only ever covered a part of the rows is held to that, unless it decides.
        usual = 0 if name in intake.required else intake.models[name].unscored_share
        checks.append(coverage_check(name, found, errors, usual))
        if sentences := list(found.comparisons()):
            checks.append(Check("drift", name, not found.drifted, "\n".join(sentences)))
    return CheckResult(findings, checks, [*([ON_DRIFT] if findings.drifted else []), _NOT_ACCURACY])


def changed_models(intake: Intake) -> dict[str, str]:
    """Load each model, and leave out those that are not the calibrated ones, saying why."""
    changed = {}
    for model in intake.computed:
        try:
            _ = model.scorer
        except ModelChangedError as error:
            changed[model.name] = str(error)
            intake.leave_out(model.name)
        except InputError as error:  # It may need a key, a package or leave to run code.
            if model.name in intake.required:
                raise
            intake.leave_out(model.name, str(error))
    return changed


def coverage_check(name: str, found: ModelFindings, errors: int, usual: float = 0) -> Check:
    """A pass rate says little where many rows have no score, or ended in `errors`.

    The share `usual` had no score at calibration either.
    """
    missing = found.unscored + errors
    rows = found.scored + missing
    if found.scored and missing <= (usual + _MOST_UNSCORED * (1 - usual)) * rows:
        return Check("coverage", name, True, f"{found.scored:,} of {rows:,} rows have a score.")
    sentence = f"{missing:,} of {rows:,} rows have no score, too many to leave out."
    return Check("coverage", name, False, sentence)


def _sampled(intake: Intake, max_rows: int) -> Iterator[Chunk]:
    """The rows, or a uniform sample of them where that saves time or money."""
    if not any(model.spec.traits.slow or model.spec.traits.paid for model in intake.computed):
        yield from intake.chunks()
        return
    with Thinner(max_rows) as thinner:
        yield from thinner.offer(intake.chunks(), by_id=False)
    if thinner.seen > max_rows:
        intake.notes.append(f"Used a uniform sample of the file's {thinner.seen:,} rows.")
