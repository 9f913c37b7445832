"""The commands `score` and `cache`."""

import sys
from typing import Annotated

import typer

from ...workflow.scorers.endpoint import Access
from .common import Json, open_workspace, remark, say, say_json, say_table, show_progress, tell


def score(
    context: typer.Context,
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL]...",
            help="lexical:MEASURE, local:NAME, st:ORG/NAME, openai:NAME, azure:DEPLOYMENT, "
            "cross:ORG/NAME, judge:NAME or python:MODULE:FUNCTION.",
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept the cost.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the cost.")] = False,
    all_rows: Annotated[
        bool, typer.Option("--all", help="Score every row of a large file, not a sample.")
    ] = False,
    dimensions: Annotated[int | None, typer.Option(help="Ask for shorter vectors.")] = None,
    prefix: Annotated[str, typer.Option(help="Put this before every text, like 'query: '.")] = "",
    name: Annotated[str | None, typer.Option(help="The model's name in the workspace.")] = None,
    base_url: Annotated[
        str | None,
        typer.Option(help="A server that needs no key. For one that does, set OPENAI_BASE_URL."),
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for a server.")] = Access.timeout,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Score anew if the model behind a name has changed.")
    ] = False,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Run the Python code that the workspace names.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score each response against its references.

    With no model named: the free local and lexical ones, and those that the workspace has.
    """
    with open_workspace(context) as workspace:
        plan = workspace.plan_scoring(
            *(models or ()),
            name=name,
            dimensions=dimensions,
            prefix=prefix,
            base_url=base_url,
            timeout=timeout,
            all_rows=all_rows,
            refresh=refresh,
            trust_code=trust_code,
        )
        for note in plan.notes:
            remark(note)
        if dry_run:
            if as_json:
                return say_json(plan.to_dict())
            return tell(*(part.sentence for part in plan.models))
        if plan.paid and (yes or sys.stdin.isatty()):
            remark("\n".join(part.sentence for part in plan.models if part.paid))
            yes = yes or typer.confirm("Go ahead?", abort=True, err=True)
        with show_progress() as progress:
            scored = workspace.run_scoring(plan, yes=yes, progress=progress)
    if as_json:
        return say_json(scored.to_dict())
    return tell(*scored.sentences)


def cache(
    context: typer.Context,
    clear: Annotated[
        bool, typer.Option("--clear", help="Drop the vectors. Scores and labels stay.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show the size of the workspace's cached vectors, or clear them."""
    with open_workspace(context) as workspace:
        usage = workspace.cache_usage()
        if clear:
            workspace.clear_cache()
    count, size = sum(part.vectors for part in usage), sum(part.bytes for part in usage)
    if as_json:
        models = {part.space: {"vectors": part.vectors, "bytes": part.bytes} for part in usage}
        say_json({"vectors": count, "bytes": size, "models": models, "cleared": clear})
    elif clear:
        say(f"Cleared {count:,} vectors ({size / 1e6:,.1f} MB). The scores stay.")
    elif usage:
        lines = ((part.space, f"{part.vectors:,}", f"{part.bytes / 1e6:,.1f}") for part in usage)
        say_table(("model", "vectors", "MB"), lines)
    else:
        say("No vectors are cached.")
