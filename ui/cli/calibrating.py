"""Commands that show and overrule the calibrated thresholds."""

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from ..text import count, cut, interval, percent
from .common import Json, open_workspace, say, say_json, say_table

if TYPE_CHECKING:
    from ...workflow.stats.calibration.result import Calibration, ModelResult
    from ...workflow.stats.curve import Point


def calibrate(
    context: typer.Context,
    at: Annotated[
        float | None, typer.Option(metavar="THRESHOLD", help="Audit the threshold in use today.")
    ] = None,
    by_group: Annotated[bool, typer.Option("--by-group", help="Fit a cut for each group.")] = False,
    prevalence: Annotated[
        float | None, typer.Option(help="The positive class's share in production, for this run.")
    ] = None,
    table: Annotated[
        bool, typer.Option("--table", help="Add each model's table of thresholds.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show each model's threshold, figures and verdict."""
    with open_workspace(context) as workspace:
        result = workspace.calibrate(at=at, by_group=by_group, prevalence=prevalence)
    if as_json:
        say_json(result.to_dict())
    else:
        say_calibration(result, tables=table)


def pin(
    context: typer.Context,
    model: str,
    threshold: Annotated[float | None, typer.Argument(help="Leave it out to unpin.")] = None,
) -> None:
    """Overrule a model's threshold. It exports as pinned, with no guarantee."""
    with open_workspace(context) as workspace:
        workspace.pin(model, threshold)
    say(f"Unpinned {model}." if threshold is None else f"Pinned {model} at {threshold}.")


def say_calibration(result: "Calibration", *, tables: bool = False) -> None:
    """The details of each model first, so that the summary stays on the screen."""
    for name, model in result.models.items():
        say(name)
        _say_model(model, result.by_group, tables)
        say()
    objective = result.objective
    say(
        f"{objective.spec}, positive class {objective.positive}: {count(result.labels, 'label')} "
        f"on {count(result.rows, 'row')}, {objective.confidence:.0%} intervals"
    )
    say_table(
        ("model", "verdict", "passes", "precision", "recall", "F1", "false passes"),
        (
            (
                name,
                model.verdict,
                cut(model.operator, model.threshold),
                *map(interval, (model.precision, model.recall, model.f1, model.false_pass_rate)),
            )
            for name, model in result.models.items()
        ),
    )
    say()
    for sentence in (*result.notes, result.recommendation):
        _say_wrapped(sentence, indent="")


def _say_model(model: "ModelResult", by_group: bool, tables: bool) -> None:
    _say_wrapped(model.sentence)
    if model.guarantee:
        _say_wrapped(model.guarantee)
    if model.unscored:
        _say_wrapped(f"Left out for want of a score: {count(model.unscored, 'row')}.")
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
        _say_wrapped(
            f"Best F1 #{rank}: {best.f1:.3f} at {cut(model.operator, best.threshold)} "
            f"(precision {best.precision:.3f}, recall {best.recall:.3f})"
        )
    if band := model.band:
        _say_wrapped(
            f"With review: pass at {cut(model.operator, band.pass_at)}, fail beyond "
            f"{band.fail_at:.5g}. That decides {percent(band.automated)} of rows, "
            f"{interval(band.error_rate)} of them wrongly."
        )
    if model.audit:
        _say_wrapped(model.audit.sentence)
        _say_wrapped(_confusion(model.audit.point, model))
    if by_group or any(group.unfair for group in model.groups.values()):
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
            f"everything: {everything.accuracy:.2%}; nothing: {nothing.accuracy:.2%})"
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
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        say(textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent * 2))
    else:
        say(indent + text)
