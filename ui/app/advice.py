"""The one next step, as the app offers it."""

from typing import TYPE_CHECKING, NamedTuple

from ..text import count

if TYPE_CHECKING:
    from .session import Session
    from .state import Standing


class Advice(NamedTuple):
    step: str | None
    """The path of a method from `steps.all.Steps`. None while there is nothing to do but wait."""
    title: str
    reason: str


_ALONE = "To label them here instead, press 5."


def advise(session: "Session", standing: "Standing", batch_size: int) -> Advice:
    status = standing.status
    step, waiting = status.next_step, count(status.waiting, "row")
    if step == "import":
        return Advice("data.import_rows", "Import a file", "It needs responses and references.")
    if step == "score":
        return Advice("data.score", "Pick models", "Each model scores every response.")
    if session.stale:
        return Advice(None, "Calibrating…", "The next step depends on what the labels show.")
    if step == "export":
        return Advice("show_export", "Export the thresholds", "More labels would change little.")
    if step == "rethink":
        reason = "More labels will not help these models. Or press o for another objective."
        return Advice("data.score", "Try another model", reason)
    if step == "push":
        return Advice("studio.send", f"Send {waiting} to Label Studio", _ALONE)
    if step == "pull" and standing.studio == "stopped":
        return Advice("studio.send", "Start Label Studio again", f"It holds {waiting}. {_ALONE}")
    if step == "pull":
        reason = f"Labels arrive by themselves. {_ALONE}"
        return Advice("studio.show_link", f"Label {waiting} in Label Studio", reason)
    return Advice("studio.send", f"Send the next {batch_size} rows to Label Studio", _ALONE)
