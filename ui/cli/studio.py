"""Commands for labelling: the local Label Studio, tasks out, labels in, and the team."""

from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Annotated, Any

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
    """Start Label Studio on this machine. The first start installs it and takes a few minutes."""
    from ...workflow.labelling.label_studio import address, project, server

    if not address.own_server():
        with show_progress() as progress:
            server.start(port, public_url, progress)
    facts, stream = _describe(), None
    if not as_json:
        _say_server(facts)
    if workspace_path(context).exists():
        with open_workspace(context) as workspace:
            stream = project.stream_link(workspace.store)
    if as_json:
        say_json({**facts, "stream": stream})
    else:
        say(f"Label at {stream}" if stream else "`cutline push` gives the link for labelling.")


def stop(as_json: Json = False) -> None:
    """Stop the local Label Studio. Its projects and accounts are kept."""
    from ...workflow.labelling.label_studio import server

    stopped = server.stop()
    if as_json:
        say_json({"stopped": stopped})
    else:
        say("Label Studio has stopped." if stopped else "Label Studio was not running.")


def status(
    password: Annotated[bool, typer.Option("--password", help="Show your password too.")] = False,
    as_json: Json = False,
) -> None:
    """Show whether Label Studio runs, where, and how to log in."""
    facts = _describe(password)
    if as_json:
        say_json(facts)
    else:
        _say_server(facts)


def invite(
    reset: Annotated[bool, typer.Option("--reset", help="Cancel the earlier link.")] = False,
    as_json: Json = False,
) -> None:
    """Print a link with which a colleague makes an account."""
    from ...workflow.labelling.label_studio.connection import invitation

    link = invitation(reset)
    if as_json:
        say_json({"invitation": link})
    else:
        say(link)
    remark("Whoever joins can read and change every project. Cancel the link with --reset.")


def push(
    context: typer.Context,
    overlap: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of rows that go to two people.")
    ] = 0.0,
    as_json: Json = False,
) -> None:
    """Send the drawn rows to Label Studio. No row is ever sent twice."""
    with open_workspace(context) as workspace, show_progress() as progress:
        pushed = workspace.push(overlap=overlap, progress=progress)
    if as_json:
        say_json(pushed.to_dict())
    else:
        say(f"{pushed.sentence}\nLabel at {pushed.stream}")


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
        pulled = workspace.pull()
    return say_json(pulled.to_dict()) if as_json else say(pulled.sentence)


def guidelines(
    context: typer.Context,
    question: Annotated[str | None, typer.Option(help="The question put to labellers.")] = None,
    text: Annotated[str | None, typer.Option(help="The guidelines under it.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="A text file that holds the guidelines.", dir_okay=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """Show or edit what labellers are asked. An empty text restores the default."""
    from ...workflow.importing.decoding import read_text
    from ...workflow.labelling import guidelines as asked

    if file and text is not None:
        raise InputError("Give the guidelines with --text or with --file, not both.")
    text = read_text(file) if file else text
    with open_workspace(context) as workspace:
        if (question, text) != (None, None):
            asked.write(workspace.store, question, text)
            remark("Labellers see this after the next `cutline push`.")
        words = asked.read(workspace.store)
    if as_json:
        say_json(words._asdict())
    else:
        say(f"{words.question}\n\n{words.guidelines}")


def agreement(context: typer.Context, as_json: Json = False) -> None:
    """Show who has labelled, how well they agree, and which labels deserve a second look."""
    from ...workflow.labelling import agreement, team

    with open_workspace(context) as workspace:
        agreed, progress = agreement.agreement(workspace.store), team.progress(workspace.store)
        doubts = workspace.second_looks()
        ties = [row.id for row in workspace.rows(agreed.ties)]
    if as_json:
        people, looks = progress.to_dict()["people"], [doubt.to_dict() for doubt in doubts]
        return say_json({**agreed.to_dict(), "ties": ties, "people": people, "second_look": looks})
    tell(agreed.sentence)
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
    return None


def _watch(
    workspace: "Workspace", budget: int | None, overlap: float | None, as_json: bool
) -> None:
    from ...workflow.labelling import autopilot
    from ...workflow.labelling.label_studio import queue

    last = ""
    while not (step := workspace.autopilot_step(budget, overlap=overlap)).finished:
        offline = step.outcome == "offline"
        if offline and not last:  # Only a server that has once answered is worth waiting for.
            raise ServiceError(step.sentence)
        if not last and (stream := queue.load(workspace.store).stream):
            remark(f"Label at {stream}")
        if step.outcome != last or step.news:
            remark(f"{step.sentence} Waiting for it." if offline else step.sentence)
        last = step.outcome
        sleep(autopilot.INTERVAL)
    _say_ending(workspace, step, as_json)


def _say_ending(workspace: "Workspace", step: "Step", as_json: bool) -> None:
    from ...workflow.labelling import agreement

    result, agreed = workspace.calibrate(), agreement.agreement(workspace.store)
    asked, waiting = len(workspace.asked()), len(workspace.waiting())
    if as_json:
        counts = {"asked": asked, "labels": result.labels, "waiting": waiting}
        say_json({"outcome": step.outcome, "sentence": step.sentence, **counts})
        return
    say(f"{step.sentence} Rows: {asked:,} asked about, {result.labels:,} labelled.")
    if waiting:
        say(f"Rows still in the queue: {waiting:,}. `cutline pull` takes any later labels.")
    if agreed.rows:
        tell(agreed.sentence)
    say(result.recommendation)
    if name := result.objective.model or result.recommended:
        say(f"{name}: {result.models[name].sentence}")


def _describe(password: bool = False) -> dict[str, Any]:
    from ...workflow.labelling.label_studio import address, connection, server

    if url := address.own_server():
        with connection.connect() as studio:
            email = studio.whoami()
        return {"own": True, "state": "running", "running": True, "url": url, "email": email}
    login = server.login()
    facts = {"own": False, **server.status().to_dict(), "email": login and login.email}
    return {**facts, "password": login.password} if password and login else facts


def _say_server(facts: dict[str, Any]) -> None:
    if facts["own"]:
        say(f"Using your own Label Studio at {facts['url']}, as {facts['email']}.")
    elif facts["state"] == "stopped":
        say("Label Studio is not running. Start it with `cutline studio start`.")
    else:
        password = facts.get("password") or f"in {facts['login_file']}"
        say(f"Label Studio is {facts['state']} at {facts['public_url'] or facts['url']}")
        say(f"Log in as {facts['email']}. The password is {password}")
