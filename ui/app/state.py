"""What the app knows of a workspace. These functions run in the background."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import InputError
from ...workflow.dataset.browsing import Browser
from ...workflow.labelling.guidelines import Wording
from ...workflow.labelling.team import TeamProgress
from ...workflow.stats.blend.explanation import Influence, Tradeoff
from ...workflow.stats.calibration.result import Calibration, Estimate, ModelResult
from ...workflow.stats.objective import Objective
from ...workflow.workspace import Workspace
from ...workflow.workspace.status import Status


@dataclass(frozen=True)
class WorkspaceState:
    """Counts and settings, which are quick to read."""

    inputs: str
    written: int
    """When the file last changed. Pushing changes the file, but no input of a calibration."""
    studio: str
    """`running`, `starting` or `stopped` for the local Label Studio, or `own` for the user's."""
    status: Status
    objective: Objective
    objective_chosen: bool
    team: TeamProgress
    wording: Wording
    blend_choice: tuple[str, ...]
    cascade_choice: str | None
    stored_summary: Calibration | None
    """The stored calibration, if it is current. It lacks curves, tables and groups."""

    @property
    def syncable(self) -> bool:
        """Whether there is a project, on a server that should answer."""
        return self.team.stream is not None and self.studio in ("running", "own")


@dataclass(frozen=True)
class Analysis:
    """The calibration and the row browser. Current while `inputs` equals the workspace's."""

    inputs: str
    browser: Browser
    result: Calibration | None = None
    error: Exception | None = None
    """Why calibration failed, if it did."""
    groups: tuple[str, ...] = ()
    influences: Sequence[Influence] = ()
    """What the blend leans on, the most first."""
    tradeoff: Tradeoff | None = None


def read_state(workspace: Workspace, known: WorkspaceState | None) -> WorkspaceState:
    """Gives `known` back, at next to no cost, unless something has changed."""
    try:
        written = workspace.path.stat().st_mtime_ns
    except FileNotFoundError:
        raise InputError(f"{workspace.path} has been moved or deleted.") from None
    # These are read first, so a change during the other reads is noticed the next time.
    now = workspace.inputs(), written, workspace.studio_state()
    if known and now == (known.inputs, known.written, known.studio):
        return known
    objective, stored = workspace.objective, workspace.stored_result()
    return WorkspaceState(
        *now,
        status=workspace.status(),
        objective=objective,
        objective_chosen=workspace.objective_chosen,
        team=workspace.team_progress(),
        wording=workspace.guidelines,
        blend_choice=workspace.blend_choice,
        cascade_choice=workspace.cascade_choice,
        stored_summary=_summary(stored, objective) if stored else None,
    )


def analyse(workspace: Workspace) -> Analysis:
    inputs, browser = workspace.inputs(), workspace.browse()
    if not browser.scores:
        return Analysis(inputs, browser)
    try:
        result = workspace.calibrate()
        influences, tradeoff = workspace.blend_weights(), workspace.cascade_tradeoff()
    except Exception as error:  # The rows can still be browsed and labelled.
        return Analysis(inputs, browser, error=error)
    if not result.models.keys() <= browser.scores.keys() and workspace.inputs() != inputs:
        return analyse(workspace)  # A model arrived between the two reads.
    groups = workspace.pool().group_names
    return Analysis(inputs, browser, result, None, groups, influences, tradeoff)


def _summary(stored: dict[str, Any], objective: Objective) -> Calibration:
    def simple(fields: dict[str, Any]) -> dict[str, Any]:
        """The fields that are single values or estimates."""
        return {
            name: Estimate(**value) if isinstance(value, dict) else value
            for name, value in fields.items()
            if not isinstance(value, dict | list) or ("value" in value and name != "groups")
        }

    models = {name: ModelResult(**simple(model)) for name, model in stored["models"].items()}
    kept = ("rows", "labels", "recommended", "recommendation", "settled", "notes")
    return Calibration(objective, models=models, **{name: stored[name] for name in kept})
