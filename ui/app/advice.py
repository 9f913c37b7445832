"""The one next step, as the app offers it."""

from typing import TYPE_CHECKING, NamedTuple

from ..text import count

if TYPE_CHECKING:
    from .state import WorkspaceState


class Advice(NamedTuple):
    step: str | None
    """The path of a method from `steps.all.Steps`. None while there is nothing to do but wait."""
    title: str
    reason: str


_ALONE = "To label them here instead, press 5."


def advise(state: "WorkspaceState", calibrating: bool, batch_size: int) -> Advice:
    status = state.status
    step, waiting = status.next_step, count(status.waiting, "row")
    if step == "import":
        return Advice("data.import_rows", "Choose a file", "")
    if step == "score":
        return Advice("data.score", "Pick models", "Some responses have no score yet.")
    if step == "calibrate" and calibrating:
        return Advice(None, "Calibrating…", "The next step depends on what the labels show.")
    # Asked before the first batch is drawn for it, and at the latest before the export.
    due = step == "export" or (not status.batches and step != "rethink")
    if due and not state.objective_chosen:
        reason = "Passing a wrong answer, or failing a right one? The thresholds depend on it."
        return Advice("data.set_objective", "Say which mistake costs more", reason)
    if step == "export":
        return Advice("show_export", "Export the thresholds", "The verdicts are settled.")
    if step in ("rates", "compare"):
        return Advice("show_systems", "Read the answer", "More labels would change little.")
    if step == "rethink":
        reason = "More labels will not help. Try a judge, or press o for another objective."
        return Advice("data.score", "Try another model", reason)
    if step == "push":
        return Advice("studio.send", f"Send {waiting} to Label Studio", _ALONE)
    if step == "pull" and state.studio == "stopped":
        return Advice("studio.send", "Start Label Studio again", f"It holds {waiting}. {_ALONE}")
    if step == "pull":
        reason = f"Labels arrive by themselves. {_ALONE}"
        return Advice("studio.show_link", f"Label {waiting} in Label Studio", reason)
    return Advice("studio.send", f"Send {count(batch_size, 'row')} to Label Studio", _ALONE)
