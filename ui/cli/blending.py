"""The commands `blend` and `cascade`."""

from typing import Annotated

import typer

from ...errors import InputError
from ..text import NO_FIGURE, percent
from .common import Json, open_workspace, remark, say, say_json, say_table

_SHOWN = 10


def blend(
    context: typer.Context,
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL]...", help="Imported or paid models join the free ones."),
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the free models.")] = False,
    explain: Annotated[
        str | None, typer.Option(metavar="ID", help="Say why it scored this row as it did.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what the blend leans on, or choose the models that it weighs.

    The blend is a chance of a match, fitted on your labels from the texts' words and the scores
    that cost nothing. Naming free models leaves the other free ones out.
    """
    if models and reset:
        raise InputError("Name models or give --reset, not both.")
    with open_workspace(context) as workspace:
        if models or reset:
            workspace.set_blend(*(models or ()))
        why = None if explain is None else workspace.explain(explain)
        weights, named = workspace.blend_weights(), workspace.blend_choice
    if as_json:
        say_json(why.to_dict() if why else {"named": named, "weights": [*map(vars, weights)]})
    elif why:
        lines = ((each.title, f"{each.value:.3g}", f"{each.push:+.2f}") for each in why.reasons)
        say_table(("input", "value", "towards a match"), list(lines)[:_SHOWN])
        say(f"\n{why.sentence}")
    elif weights:
        lines = ((each.title, f"{each.weight:+.2f}", percent(each.share)) for each in weights)
        say_table(("the blend leans on", "weight", "share"), list(lines)[:_SHOWN])
        remark("A weight is the change in log odds for one standard deviation of its input.")
    else:
        say("There is no blend: the rows have no scores yet, or their texts give nothing to fit.")


def cascade(
    context: typer.Context,
    model: Annotated[str | None, typer.Argument(help="A costly model, such as a judge.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Drop the cascade.")] = False,
    as_json: Json = False,
) -> None:
    """Let the blend decide the clear rows and MODEL the rest, and show what that saves."""
    if model and remove:
        raise InputError("Name a model or give --remove, not both.")
    with open_workspace(context) as workspace:
        if model or remove:
            workspace.set_cascade(model)
        found, chosen = workspace.cascade_tradeoff(), workspace.cascade_choice
    if as_json:
        return say_json(found.to_dict() if found else {"model": chosen})
    if not found:
        waiting = f"The cascade to {chosen} needs a blend, and scores of {chosen} that differ."
        return say(waiting if chosen else "There is no cascade. `cutline cascade MODEL` adds one.")
    say_table(
        ("rows sent", "errors", "$ for 1,000 rows", ""),
        (
            (
                f"{option.share_sent:.0%}",
                percent(option.error),
                NO_FIGURE if option.cost is None else f"{option.cost:.3f}",
                "chosen" if option == found.chosen else "",
            )
            for option in found.options
        ),
    )
    say(f"\n{found.sentence}")
    return remark("These are estimates. `cutline calibrate` gives them with their intervals.")
