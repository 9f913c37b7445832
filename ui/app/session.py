"""The open workspace, kept up to date for every pane."""

import gc
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from textual.message import Message
from textual.widget import Widget

from .background import WorkQueue
from .jobs import Jobs

if TYPE_CHECKING:
    from ...workflow.stats.calibration.result import Calibration
    from ...workflow.workspace import Workspace
    from .state import Analysis, WorkspaceState

T = TypeVar("T")

_WATCH_SECONDS = 1.0


class Session(Widget):
    """Opens the workspace after the first paint, watches it, and calibrates when it changes.

    It draws nothing. Being a widget gives it timers, workers and a place to post from.
    """

    workspace: "Workspace"

    class Changed(Message):
        """Something that panes show has changed."""

    def __init__(self, path: Path, jobs: Jobs) -> None:
        super().__init__()
        self.display = False
        self.path = path
        self.jobs = jobs
        self.state: WorkspaceState | None = None
        self.analysis: Analysis | None = None
        self.error: str | None = None
        """Why the workspace cannot be read, while it cannot."""
        self.chosen_model: str | None = None
        self.moved_cuts: dict[str, float] = {}
        """Cuts that the user is trying out. They are stored only when pinned."""
        self.audited: float | None = None
        """The threshold in use today, once the user has named it."""
        self._reading, self._calibrating = WorkQueue(self), WorkQueue(self)
        self.writing = WorkQueue(self, keep_all=True)

    @property
    def result(self) -> "Calibration | None":
        return self.analysis.result if self.analysis else None

    @property
    def summary(self) -> "Calibration | None":
        """The result or, until the first one is in, its stored summary."""
        return self.state.stored_summary if self.state and not self.analysis else self.result

    @property
    def stale(self) -> bool:
        """Whether the workspace has changed since it was last analysed."""
        return not (self.analysis and self.state) or self.analysis.inputs != self.state.inputs

    @property
    def model(self) -> str | None:
        """The model that the user is looking at, which at first is the recommended one."""
        if not (result := self.summary):
            return None
        candidates = self.chosen_model, result.recommended, *result.models
        return next((name for name in candidates if name in result.models), None)

    @property
    def cut(self) -> float | None:
        """That model's cut, as the user has left it."""
        return self.cut_of(self.model) if self.model else None

    def cut_of(self, model: str) -> float | None:
        found = self.result.models.get(model) if self.result else None
        return self.moved_cuts.get(model, found.threshold) if found else None

    def on_mount(self) -> None:
        self.call_after_refresh(self.reload)
        self.set_interval(_WATCH_SECONDS, self._watch_file)

    def reload(self) -> None:
        self._reading.run(self._read, self._have_state, self._have_error)

    def change(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda _: None,
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """Make a quick change to the workspace, after those asked for earlier."""

        def done(result: T) -> None:
            then(result)
            self.reload()

        self.writing.run(work, done, otherwise)

    def _watch_file(self) -> None:
        if not self._reading.busy:
            self.reload()

    def _read(self) -> "WorkspaceState":
        from ...workflow.workspace import Workspace
        from .state import read_state

        if not hasattr(self, "workspace"):
            self.workspace = Workspace(self.path)
        return read_state(self.workspace, self.state)

    def _have_state(self, state: "WorkspaceState") -> None:
        if state is not self.state or self.error:
            self.state, self.error = state, None
            self.post_message(self.Changed())
        if self.stale and not (self._calibrating.busy or self.jobs.rewriting):
            self._calibrating.run(self._analyse, self._have_analysis, self._have_error)

    def _analyse(self) -> "Analysis":
        from .state import analyse

        import_module(".steps.all", __package__)  # Here, where it holds up no key press.
        analysis = analyse(self.workspace)
        if self.analysis is None:
            gc.freeze()  # Searching the imported libraries for garbage would stall the screen.
        return analysis

    def _have_analysis(self, analysis: "Analysis") -> None:
        self.analysis = analysis
        self.post_message(self.Changed())
        self.reload()

    def _have_error(self, error: str) -> None:
        if error != self.error:
            self.error = error
            self.post_message(self.Changed())
