"""Commands for labelling: the local Label Studio, tasks out, labels in, and the team."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import astuple
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ...errors import InputError, ServiceError
from .common import (
    Json,
    open_workspace,
    remark,
    say,
    say_json,
    say_table,
    show_progress,
    tell,
    workspace_path,
)

if TYPE_CHECKING:
    from ...workflow.labelling.autopilot import Step
    from ...workflow.workspace import Workspace
    from ...workflow.workspace.hosting import Hosting

_BUDGET = 300


def start(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="[default: 8080, or any free port]")
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(help="The https address of your own proxy in front of it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Start this workspace's Label Studio. The very first start takes minutes, to install it."""
    with _hosting(context) as studio, show_progress() as progress:
        studio.start_studio(port=port, public_url=public_url, progress=progress)
        facts, stream = studio.studio_status(), None
    if not as_json:
        _say_server(facts)
    if workspace_path(context).exists():
        with open_workspace(context) as workspace, show_progress() as progress:
            stream = workspace.labelling_link(progress=progress)
            facts = workspace.studio_status()
    if as_json:
        say_json({**facts, "stream": stream})
    else:
        say(_directions(stream) if stream else "`cutline push` gives the link for labelling.")


def stop(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Stop every workspace's server.")] = False,
    as_json: Json = False,
) -> None:
    """Stop this workspace's Label Studio. Its project and accounts are kept."""
    outside = not (context.obj or workspace_path(context).exists())
    with _hosting(context) as studio:
        stopped = studio.stop_studio(all=every or outside)
    if as_json:
        say_json({"stopped": stopped})
    else:
        say("Label Studio has stopped." if stopped else "Label Studio was not running.")


def status(
    context: typer.Context,
    password: Annotated[bool, typer.Option("--password", help="Show your password too.")] = False,
    as_json: Json = False,
) -> None:
    """Show whether this workspace's Label Studio runs, where, and how to log in."""
    with _hosting(context) as studio:
        facts = studio.studio_status()
        if password and (login := studio.studio_login()):
            facts["password"] = login.password
    if as_json:
        say_json(facts)
    else:
        _say_server(facts)


def invite(
    context: typer.Context,
    reset: Annotated[bool, typer.Option("--reset", help="Cancel the earlier link.")] = False,
    as_json: Json = False,
) -> None:
    """Print a link with which a colleague makes an account and starts labelling."""
    with _hosting(context) as studio, show_progress() as progress:
        link = studio.invite(reset=reset, progress=progress)
        own = studio.studio_state() == "own"
    if as_json:
        say_json({"invitation": link})
    else:
        say(link)
    reach = "every project on your server" if own else "this workspace's tasks, and no other's"
    remark(f"Whoever joins can read and change {reach}. Cancel the link with --reset.")


def push(
    context: typer.Context,
    overlap: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of rows that go to two people.")
    ] = 0.0,
    as_json: Json = False,
) -> None:
    """Send the drawn rows to Label Studio. No row is ever sent twice."""
    with (
        open_workspace(context) as workspace,
        _naming_a_new_server(workspace),
        show_progress() as progress,
    ):
        pushed = workspace.push(overlap=overlap, progress=progress)
    if as_json:
        say_json(pushed.to_dict())
    else:
        tell(pushed.sentence, _directions(pushed.stream))


def pull(
    context: typer.Context,
    watch: Annotated[bool, typer.Option("--watch", help="Keep pulling until Ctrl-C.")] = False,
    auto: Annotated[
        bool, typer.Option("--auto", help="Also draw and push batches until the verdicts settle.")
    ] = False,
    budget: Annotated[
        int | None,
        typer.Option(min=1, help=f"The most rows to ask about, in all. [default: {_BUDGET}]"),
    ] = None,
    overlap: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="As for push. [default: that of the last push]"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fetch new, edited and deleted annotations from Label Studio."""
    if not auto and (budget, overlap) != (None, None):
        raise InputError("--budget and --overlap go with --watch --auto.")
    with open_workspace(context) as workspace:
        if watch or auto:
            return _watch(workspace, (budget or _BUDGET) if auto else None, overlap, as_json)
        with show_progress() as progress:
            pulled = workspace.pull(progress=progress)
    return say_json(pulled.to_dict()) if as_json else tell(pulled.sentence)


def guidelines(
    context: typer.Context,
    question: Annotated[str | None, typer.Option(help="The question put to labellers.")] = None,
    text: Annotated[str | None, typer.Option(help="The guidelines under it.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="A text file that holds the guidelines.", dir_okay=False)
    ] = None,
    old_labels: Annotated[
        Literal["keep", "retire"] | None,
        typer.Option(help="Whether labels given under the earlier words still count."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show or edit what labellers are asked. An empty text restores the default."""
    from ...workflow.importing.decoding import read_text

    if file and text is not None:
        raise InputError("Give the guidelines with --text or with --file, not both.")
    text = read_text(file) if file else text
    if old_labels and (question, text) == (None, None):
        raise InputError("--old-labels goes with a new --question, --text or --file.")
    with open_workspace(context) as workspace:
        if (question, text) != (None, None):
            workspace.set_guidelines(question, text, old_labels=old_labels)
            remark("Labellers see this after the next `cutline push`.")
        words = workspace.guidelines
    if as_json:
        say_json(words._asdict())
    else:
        say(f"{words.question}\n\n{words.guidelines}")


def agreement(context: typer.Context, as_json: Json = False) -> None:
    """Show who has labelled, how well they agree, and which labels deserve a second look."""
    with open_workspace(context) as workspace:
        agreed, progress = workspace.agreement(), workspace.team_progress()
        doubts = workspace.second_looks()
        ties = [row.id for row in workspace.rows(agreed.ties)]
    if as_json:
        people, looks = progress.to_dict()["people"], [doubt.to_dict() for doubt in doubts]
        return say_json({**agreed.to_dict(), "ties": ties, "people": people, "second_look": looks})
    tell(agreed.sentence)
    if progress.second_opinions:
        say(f"Rows that wait for a second opinion: {progress.second_opinions:,}.")
    if progress.people:
        say()
        say_table(
            ["who", "labels", "unsure or skipped", "seconds each"],
            [
                [p.who, f"{p.labels:,}", f"{p.passed:,}", f"{p.seconds:.1f}" if p.seconds else ""]
                for p in progress.people
            ],
        )
    if doubts:
        say()
        say_table(["row", "why to look again"], [[d.row.id, d.reason] for d in doubts])
    if agreed.comments:
        say()
        say_table(["row", "who", "answer", "comment"], map(astuple, agreed.comments))
    return None


def _watch(
    workspace: "Workspace", budget: int | None, overlap: float | None, as_json: bool
) -> None:
    from ...workflow.labelling.autopilot import INTERVAL

    with _naming_a_new_server(workspace):
        step = workspace.autopilot_step(budget, overlap=overlap)
    if step.offline:  # Only a server that has once answered is worth waiting for.
        raise ServiceError(step.sentence)
    if not step.finished and (stream := workspace.team_progress().stream):
        remark(_directions(stream))
    last = ""
    drafts: tuple[str, ...] = ()
    while not step.finished:
        unsent = step.pulled.drafts if step.pulled else drafts
        if step.outcome != last or (step.news and last != "closing") or unsent != drafts:
            remark(step.sentence + " Waiting for it." * step.offline)
        last, drafts = step.outcome, unsent
        sleep(INTERVAL)
        step = workspace.autopilot_step(budget, overlap=overlap)
    _say_ending(workspace, step, as_json)


def _say_ending(workspace: "Workspace", step: "Step", as_json: bool) -> None:
    result, agreed, team = workspace.calibrate(), workspace.agreement(), workspace.team_progress()
    asked, waiting = len(workspace.asked()), team.waiting + team.second_opinions
    if step.pulled and step.pulled.drafts:
        remark(step.pulled.sentence)
    if as_json:
        counts = {"asked": asked, "labels": result.labels, "waiting": waiting}
        say_json({"outcome": step.outcome, "sentence": step.sentence, **counts})
        return
    tell(f"{step.sentence} Rows: {asked:,} asked about, {result.labels:,} labelled.")
    if waiting:
        say(f"Rows left unasked: {waiting:,}. `cutline push` puts them back in the queue.")
    if agreed.rows:
        tell(agreed.sentence)
    tell(result.recommendation)
    if name := result.objective.model or result.recommended:
        tell(f"{name}: {result.models[name].sentence}")


def _hosting(context: typer.Context) -> AbstractContextManager["Hosting"]:
    """The workspace, or before the first import a stand-in that makes no file."""
    from ...workflow.workspace.hosting import Hosting

    return open_workspace(context) if workspace_path(context).exists() else nullcontext(Hosting())


@contextmanager
def _naming_a_new_server(workspace: "Workspace") -> Iterator[None]:
    """A server that starts along the way has a login which the user has not been told."""
    was_stopped = workspace.studio_state() == "stopped"
    yield
    if was_stopped and workspace.studio_state() == "running":
        remark("This workspace has a server of its own. `cutline studio status` gives the login.")


def _directions(stream: str) -> str:
    from ...workflow.labelling.label_studio.project import directions

    return directions(stream)


def _say_server(facts: dict[str, Any]) -> None:
    if facts["own"]:
        say(f"Using your own Label Studio at {facts['url']}, as {facts['email']}.")
        return
    if facts["state"] == "stopped":
        say("Label Studio is not running. Start it with `cutline studio start`.")
    else:
        password = facts.get("password") or f"in {facts['login_file']}"
        say(f"Label Studio is {facts['state']} at {facts['public_url'] or facts['url']}")
        say(f"Log in as {facts['email']}. The password is {password}")
    if facts["others"]:
        others = ", ".join(facts["others"])
        say(f"Other workspaces' servers run at {others}. `cutline studio stop --all` stops them.")
