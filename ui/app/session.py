"""The open workspace, kept up to date for every pane."""

import gc
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from textual.message import Message
from textual.widget import Widget

from .background import Lane
from .widgets.jobs import Jobs

if TYPE_CHECKING:
    from ...workflow.stats.calibration.result import Calibration
    from ...workflow.workspace import Workspace
    from .state import Findings, Standing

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
        self._jobs = jobs
        self.standing: Standing | None = None
        self.findings: Findings | None = None
        self.problem: str | None = None
        """Why the workspace cannot be read, while it cannot."""
        self.chosen_model: str | None = None
        self.moved_cuts: dict[str, float] = {}
        """Cuts that the user is trying out. They are stored only when pinned."""
        self.audited: float | None = None
        """The threshold in use today, once the user has named it."""
        self._reading, self._calibrating = Lane(self), Lane(self)
        self.writing = Lane(self, keep_all=True)

    @property
    def result(self) -> "Calibration | None":
        return self.findings.result if self.findings else None

    @property
    def headlines(self) -> "Calibration | None":
        """The result, or until the first one is in, what the workspace has stored of it."""
        return self.standing.headlines if self.standing and not self.findings else self.result

    @property
    def stale(self) -> bool:
        """Whether the workspace has changed since the findings were made."""
        return not (self.findings and self.standing) or self.findings.inputs != self.standing.inputs

    @property
    def model(self) -> str | None:
        """The model that the user is looking at, which at first is the recommended one."""
        if not (result := self.headlines):
            return None
        wishes = self.chosen_model, result.recommended, *result.models
        return next((name for name in wishes if name in result.models), None)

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
        self._reading.run(self._read, self._have_standing, self._have_problem)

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

    def _read(self) -> "Standing":
        from ...workflow.workspace import Workspace
        from .state import read_standing

        if not hasattr(self, "workspace"):
            self.workspace = Workspace(self.path)
        return read_standing(self.workspace, self.standing)

    def _have_standing(self, standing: "Standing") -> None:
        if standing is not self.standing or self.problem:
            self.standing, self.problem = standing, None
            self.post_message(self.Changed())
        if self.stale and not (self._calibrating.busy or self._jobs.rewriting):
            self._calibrating.run(self._find, self._have_findings, self._have_problem)

    def _find(self) -> "Findings":
        from .state import read_findings

        import_module(".steps.all", __package__)  # Here, where it holds up no key press.
        findings = read_findings(self.workspace)
        if self.findings is None:
            gc.freeze()  # Searching the imported libraries for garbage would stall the screen.
        return findings

    def _have_findings(self, findings: "Findings") -> None:
        self.findings = findings
        self.post_message(self.Changed())
        self.reload()

    def _have_problem(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.post_message(self.Changed())
