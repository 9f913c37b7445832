"""What can be done from anywhere. One list feeds the keys, the palette and the help."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from textual.binding import Binding

if TYPE_CHECKING:
    from .state import WorkspaceState

TABS = {
    "overview": "Overview",
    "labelling": "Labelling",
    "calibration": "Calibration",
    "rows": "Rows",
    "label_here": "Label here",
    "export": "Export",
    "systems": "Systems",
}


def _always(state: "WorkspaceState") -> bool:
    return True


def _has_rows(state: "WorkspaceState") -> bool:
    return state.status.rows > 0


def _has_scores(state: "WorkspaceState") -> bool:
    return any(state.status.scored.values())


def _has_pushed(state: "WorkspaceState") -> bool:
    return state.team.stream is not None


def _has_studio(state: "WorkspaceState") -> bool:
    return state.studio in ("running", "own")


class Command(NamedTuple):
    step: str
    """The path of a method from `steps.all.Steps`."""
    title: str
    help: str
    key: str | None = None
    possible: Callable[["WorkspaceState"], bool] = _always

    def binding(self, label: str | None = None, key: str | None = None) -> Binding:
        """Shown in the footer if it has a `label`."""
        return Binding(
            key or self.key or "",
            f"screen.step('{self.step}')",
            label or self.title,
            show=label is not None,
            tooltip=self.title,
            id=self.step,
        )


# fmt: off
COMMANDS = {command.step: command for command in [
    Command("next", "Take the next step", "Whatever the overview advises", "n"),
    Command("data.import_rows", "Import responses", "Add the rows of a file", "i"),
    Command("data.import_labels", "Import labels", "From a table or a Label Studio export",
            possible=_has_rows),
    Command("data.score", "Score with models", "Pick models and see what they cost", "e",
            _has_rows),
    Command("data.forget", "Forget the selected model", "Drop its scores and keep the labels",
            possible=_has_scores),
    Command("data.set_blend", "Choose the blend's inputs", "Add imported or paid models",
            possible=_has_scores),
    Command("data.set_cascade", "Set the cascade", "Ask a judge about unclear rows only",
            possible=_has_scores),
    Command("data.set_objective", "Change the objective", "Say which mistake costs more", "o"),
    Command("data.audit", "Audit a threshold", "See what today's gets wrong",
            possible=_has_scores),
    Command("studio.draw", "Draw a batch", "Choose rows, and send them nowhere",
            possible=_has_scores),
    Command("studio.send", "Send a batch to Label Studio",
            "Starts the server if need be", possible=_has_scores),
    Command("studio.pull", "Fetch labels now", "Without waiting for the next sync",
            possible=_has_pushed),
    Command("studio.autopilot", "Autopilot on or off",
            "Keep the queue full until settled", possible=_has_scores),
    Command("studio.set_batches", "Set batch size and overlap",
            "How many rows go to two people"),
    Command("studio.edit_wording", "Edit the guidelines", "And the question put to labellers"),
    Command("studio.show_link", "Show the link and login", "For the labelling stream",
            possible=_has_pushed),
    Command("studio.invite", "Invite a labeller", "A sign-up link for Label Studio",
            possible=_has_studio),
    Command("studio.start", "Start Label Studio", "The local server",
            possible=lambda state: state.studio == "stopped"),
    Command("studio.stop", "Stop Label Studio", "Its labels are kept",
            possible=lambda state: state.studio in ("running", "starting")),
    Command("files.report", "Write the report", "One page for whoever approves",
            possible=_has_scores),
    Command("files.report_without_rows", "Write the report without rows", "It quotes no text",
            possible=_has_scores),
    Command("files.labels", "Export the labels", "With texts and weights, as CSV",
            possible=lambda state: state.status.labels > 0),
]}
# fmt: on
