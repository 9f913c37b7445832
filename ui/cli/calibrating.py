"""Commands that show and overrule the calibrated thresholds."""

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...workflow.common.wording import digits
from ..terms import for_command_line
from ..text import count, cut, interval, percent
from .common import Json, open_workspace, say, say_json, say_table

if TYPE_CHECKING:
    from ...workflow.stats.calibration.result import Calibration, ModelResult
    from ...workflow.stats.curve import Point

_FEW_MODELS = 3
_COLUMNS: dict[str, tuple[str, ...]] = {
    "macro-f1": ("macro_f1", "accuracy"),
    "false-pass": ("accuracy", "false_fail_rate"),
    "cost": ("accuracy", "false_fail_rate"),
}
_TITLES = {
    "macro_f1": "macro-F1",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "false_pass_rate": "false passes",
    "false_fail_rate": "false fails",
}
_SENTENCES = ("sentence", "advice", "notes", "recommendation")


def calibrate(
    context: typer.Context,
    at: Annotated[
        float | None, typer.Option(metavar="THRESHOLD", help="Audit the threshold in use today.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="The model that --at is for. [default: those it can be meant for]"),
    ] = None,
    by_group: Annotated[bool, typer.Option("--by-group", help="Fit a cut for each group.")] = False,
    prevalence: Annotated[
        float | None, typer.Option(help="The positive class's share in production, for this run.")
    ] = None,
    table: Annotated[
        bool, typer.Option("--table", help="Add each model's table of thresholds.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Show every model's figures, not only the best one's.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show each model's threshold, figures and verdict."""
    with open_workspace(context) as workspace:
        result = workspace.calibrate(at=at, model=model, by_group=by_group, prevalence=prevalence)
    if as_json:
        say_json(_reworded(result.to_dict()))
    else:
        say_calibration(result, tables=table, details=details)


def pin(
    context: typer.Context,
    model: str,
    threshold: Annotated[float | None, typer.Argument(help="Leave it out to unpin.")] = None,
) -> None:
    """Overrule a model's threshold. It exports as pinned, with no guarantee."""
    with open_workspace(context) as workspace:
        workspace.pin(model, threshold)
    say(f"Unpinned {model}." if threshold is None else f"Pinned {model} at {threshold}.")


def say_calibration(result: "Calibration", *, tables: bool = False, details: bool = False) -> None:
    """From the least to the most important, so that the summary stays on the screen."""
    ranking = result.ranking()
    details = details or tables or len(ranking) <= _FEW_MODELS
    for name in reversed(ranking):
        model = result.models[name]
        say(name)
        _say_wrapped(model.sentence)
        if details or name == ranking[0] or model.audit:
            _say_details(model, result, tables)
            say()
    _say_summary(result)
    say()
    for note in result.notes:
        _say_wrapped(note, indent="")
    if not details:
        say("For every model's details, add --details.")
    if result.recommended:
        best = result.models[result.recommended]
        passes = cut(best.operator, best.threshold)
        say(f"Recommended: {result.recommended} {passes} ({_verdict(best)})")
    _say_wrapped(result.recommendation, indent="")
    if result.systems and result.objective.question != "threshold":
        _say_wrapped(result.systems.sentence, indent="")


def _say_summary(result: "Calibration") -> None:
    objective, ranking = result.objective, result.ranking()
    columns = _COLUMNS.get(objective.kind, ("precision", "recall", "f1"))
    positive = f", positive class {objective.positive}" if "precision" in columns else ""
    say(
        f"{objective.spec}{positive}: {count(result.labels, 'label')} "
        f"on {count(result.rows, 'row')}, {objective.confidence:.0%} intervals"
    )
    columns = (*columns, "false_pass_rate")

    def cells(name: str) -> tuple[str, ...]:
        model = result.models[name]
        # Without a threshold, the figures are those of passing everything.
        figures = (None if model.threshold is None else getattr(model, it) for it in columns)
        return name, _verdict(model), cut(model.operator, model.threshold), *map(interval, figures)

    say_table(
        ("model", "verdict", "passes", *map(_TITLES.__getitem__, columns)), map(cells, ranking)
    )
    baseline = result.models[ranking[0]].pass_everything if ranking else None
    if baseline and "accuracy" in columns:
        everything, nothing = percent(baseline.accuracy), percent(1 - baseline.accuracy)
        say(f"Accuracy is {everything} for passing every row, and {nothing} for failing every row.")


def _verdict(model: "ModelResult") -> str:
    return f"{model.verdict}, pinned" if model.pinned else model.verdict


def _reworded(value: Any, key: str = "") -> Any:
    """A result's plain data, with its sentences in the terms of the command line."""
    if isinstance(value, dict):
        return {name: _reworded(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_reworded(item, key) for item in value]
    return for_command_line(value) if isinstance(value, str) and key in _SENTENCES else value


def _say_details(model: "ModelResult", result: "Calibration", tables: bool) -> None:
    if model.guarantee:
        _say_wrapped(model.guarantee)
    if model.average_precision and model.roc_auc:
        _say_wrapped(
            f"Average precision {model.average_precision.value:.3f} (chance "
            f"{model.chance_precision:.3f}), ROC AUC {model.roc_auc.value:.3f} (chance 0.5)."
        )
    if model.threshold_range:
        _say_wrapped("Plausible cuts: {:.5g} to {:.5g}.".format(*model.threshold_range))
    if model.point:
        _say_wrapped(_confusion(model.point, model))
    for rank, best in enumerate(model.highlights, 1):
        macro = result.objective.kind == "macro-f1"
        measure, value = ("macro-F1", best.macro_f1) if macro else ("F1", best.f1)
        _say_wrapped(
            f"Best {measure} #{rank}: {value:.3f} at {cut(model.operator, best.threshold)} "
            f"(precision {best.precision:.3f}, recall {best.recall:.3f})"
        )
    if band := model.band:
        _say_wrapped(
            f"With review: pass at {cut(model.operator, band.pass_at)}, fail beyond "
            f"{digits(band.fail_at)}. That decides {percent(band.automated)} of rows, "
            f"{interval(band.error_rate)} of them wrongly."
        )
    if model.audit:
        _say_wrapped(model.audit.sentence)
        _say_wrapped(_confusion(model.audit.point, model))
    if result.by_group or any(group.unfair for group in model.groups.values()):
        _say_groups(model)
    if tables and model.table:
        _say_thresholds(model)


def _confusion(point: "Point", model: "ModelResult") -> str:
    counts = point.confusion
    text = (
        f"At {cut(model.operator, point.threshold)}, {counts.passed_matches:,.0f} matches and "
        f"{counts.passed_mismatches:,.0f} mismatches pass; {counts.failed_matches:,.0f} matches "
        f"and {counts.failed_mismatches:,.0f} mismatches fail. F1 {point.f1:.3f}"
    )
    if (everything := model.pass_everything) and (nothing := model.fail_everything):
        text += (
            f" (passing everything: {everything.f1:.3f}), accuracy {point.accuracy:.2%} (passing "
            f"everything: {everything.accuracy:.2%}; nothing: {nothing.accuracy:.2%}), "
            f"kappa {point.kappa:.2f}"
        )
    return f"{text}."


def _say_groups(model: "ModelResult") -> None:
    say_table(
        ("  group", "rows", "labels", "passes", "pass rate", "match rate", "F1", ""),
        (
            (
                f"  {name}",
                f"{group.rows:,}",
                f"{group.labels:,}",
                cut(model.operator, group.threshold),
                percent(group.pass_rate),
                interval(group.match_rate),
                interval(group.f1),
                "unfair" if group.unfair else "",
            )
            for name, group in model.groups.items()
        ),
    )


def _say_thresholds(model: "ModelResult") -> None:
    say_table(
        ("  passes", "pass rate", "precision", "recall", "F1", "false passes"),
        (
            (
                f"  {cut(model.operator, p.threshold)}",
                *map(percent, (p.pass_rate, p.precision, p.recall, p.f1, p.false_pass_rate)),
            )
            for p in model.table
        ),
    )


def _say_wrapped(text: str, indent: str = "  ") -> None:
    text = for_command_line(text)
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        say(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent * 2))
    else:
        say(indent + text)
