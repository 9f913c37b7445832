"""Commands that say how good each system is, compare two, and show how the results moved."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from ..text import count, cut, interval, percent
from .common import Json, open_workspace, say, say_json, say_table, tell

if TYPE_CHECKING:
    from ...db.records import Row
    from ...workflow.stats.rates.result import Flip, Rate
    from ...workflow.workspace.history import HistoryEntry

_TEXT_WIDTH = 60


def rates(context: typer.Context, as_json: Json = False) -> None:
    """Show the true share of right answers, overall and for each run or group."""
    with open_workspace(context) as workspace:
        result, aimed = workspace.rates(), workspace.objective.question == "rates"
    if as_json:
        say_json(result.to_dict())
        return
    alone = f"{result.grader or 'grader'} alone"
    say_table(
        ("", "rows", "labels", f"right ({result.confidence:.0%} interval)", "these rows", alone),
        (
            (name, f"{r.rows:,}", f"{r.labels:,}", interval(r), _file_range(r), percent(r.grader))
            for name, r in (*result.groups.items(), ("overall", result.overall))
        ),
    )
    say()
    say("The interval is for further questions like these. The range beside it is for these rows.")
    tell(*result.notes, result.sentence)
    if not result.settled and not aimed:
        say("To spend labels on this question: cutline objective rates")


def compare(
    context: typer.Context,
    a: Annotated[str, typer.Argument(help="The run or group to compare against.")],
    b: Annotated[str, typer.Argument(help="The run or group that may be better or worse.")],
    margin: Annotated[
        float, typer.Option(help="Rates closer than this are the same. 0.02 is two points.")
    ] = 0.02,
    show: Annotated[int, typer.Option(min=0, help="How many rows to list each way.")] = 10,
    as_json: Json = False,
) -> None:
    """Say whether B is better than A, and on which rows they differ."""
    with open_workspace(context) as workspace:
        result = workspace.compare(a, b, margin=margin)
        listed = (*result.regressed[:show], *result.improved[:show])
        rows = {row.number: row for row in workspace.rows([n for f in listed for n in (f.a, f.b)])}
        aimed = set(workspace.objective.compared or ()) == {a, b}
    if as_json:
        say_json(result.to_dict())
        return
    _say_flips(f"Better in {b}", result.improved, show, (a, b), rows)
    _say_flips(f"Worse in {b}", result.regressed, show, (a, b), rows)
    difference = result.difference
    say(
        f"The answers differ on {result.differing:,} of {count(result.questions, 'question')}, "
        f"and have {count(difference.labels, 'label')}."
    )
    say(
        f"On these very questions the difference is {100 * difference.file_low:+.1f} to "
        f"{100 * difference.file_high:+.1f} points."
    )
    if difference.grader is not None:
        say(f"{result.grader} alone would say {100 * difference.grader:+.1f} points.")
    tell(*result.notes, result.sentence)
    if not result.settled and not aimed:
        say(f"To spend labels on this question: cutline objective {_objective(a, b)}")


def history(context: typer.Context, as_json: Json = False) -> None:
    """Show how thresholds, verdicts and rates moved from one calibration to the next."""
    with open_workspace(context) as workspace:
        result = workspace.history()
    if as_json:
        say_json(result.to_dict())
    elif not result.entries:
        tell("Nothing has been calibrated yet. Run `calibrate()`.")
    else:
        headers = ("when (UTC)", "objective", "rows", "labels", "right", "thresholds")
        say_table(headers, map(_history_line, result.entries))
        say("* the recommended model")


def _objective(a: str, b: str) -> str:
    import shlex

    from ...workflow.stats.objective import Objective

    return shlex.quote(Objective(question="compare", compared=(a, b)).spec)


def _file_range(rate: "Rate") -> str:
    if rate.file_high - rate.file_low < 1e-9:
        return percent(rate.value)
    return f"{100 * rate.file_low:.0f}–{100 * rate.file_high:.0f}"


def _say_flips(
    title: str,
    flips: tuple["Flip", ...],
    show: int,
    names: tuple[str, str],
    rows: Mapping[int, "Row"],
) -> None:
    if not flips:
        return
    labelled = sum(flip.labelled for flip in flips)
    say(f"{title}: {labelled:,} by their labels, and {len(flips) - labelled:,} more by prediction")
    if show:
        say_table(
            ("id", "question", *names, "shown by"),
            (_flip_line(flip, rows[flip.a], rows[flip.b]) for flip in flips[:show]),
        )
    say()


def _flip_line(flip: "Flip", a: "Row", b: "Row") -> tuple[str, ...]:
    texts = (b.question or " | ".join(b.references), a.response, b.response)
    return (
        flip.b_id,
        *(_shortened(text) for text in texts),
        "labels" if flip.labelled else f"prediction, {flip.chance:.0%}",
    )


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _TEXT_WIDTH else f"{text[: _TEXT_WIDTH - 1]}…"


def _history_line(entry: "HistoryEntry") -> tuple[str, ...]:
    right = [interval(entry.overall), *(f"{g} {interval(r)}" for g, r in entry.groups.items())]
    if entry.difference:
        right.append(f"{entry.comparison}: {100 * entry.difference.value:+.1f} points")
    thresholds = (
        f"{name}{'*' * (name == entry.recommended)} {cut(model.operator, model.threshold)} "
        f"{'pinned' if model.pinned else model.verdict}"
        for name, model in entry.models.items()
    )
    return (
        entry.at[:16].replace("T", " "),
        entry.objective,
        f"{entry.rows:,}",
        f"{entry.labels:,}",
        "\n".join(right),
        "\n".join(thresholds),
    )
