"""What the app knows of a workspace. These functions run in the background."""

from dataclasses import dataclass

from ...workflow.browsing import Browser
from ...workflow.calibration.result import Calibration
from ...workflow.labelling import address, queue, server, team, wording
from ...workflow.objective import Objective
from ...workflow.status import Status
from ...workflow.workspace import Workspace
from .background import explain


@dataclass(frozen=True)
class Standing:
    """All that is quick to read."""

    inputs: str
    written: int
    """When the file last changed. Pushing changes the file, but no input of a calibration."""
    studio: str
    """`running`, `starting` or `stopped` for the local Label Studio, or `own` for the user's."""
    status: Status
    objective: Objective
    team: team.TeamProgress
    wording: wording.Wording
    overlap: float
    """The share of rows that the last push gave to two people."""


@dataclass(frozen=True)
class Findings:
    """All that takes a calibration. It is current while `inputs` are the workspace's."""

    inputs: str
    browser: Browser
    result: Calibration | None = None
    problem: str | None = None
    """Why calibration failed, if it did."""


def read_standing(workspace: Workspace, known: Standing | None) -> Standing:
    """Gives `known` back, at next to no cost, unless something has changed."""
    studio = "own" if address.own_server() else server.status().state
    store = workspace.store
    with store.reading():
        now = workspace.inputs(), workspace.path.stat().st_mtime_ns, studio
        if known and now == (known.inputs, known.written, known.studio):
            return known
        labelling = team.progress(store), wording.read(store), queue.load(store).overlap
        return Standing(*now, workspace.status(), workspace.objective, *labelling)


def read_findings(workspace: Workspace, standing: Standing) -> Findings:
    result = problem = None
    try:
        if any(standing.status.scored.values()):
            result = workspace.calibrate()
    except Exception as error:  # The rows can still be browsed and labelled.
        problem = explain(error)
    return Findings(standing.inputs, Browser(workspace.store), result, problem)
