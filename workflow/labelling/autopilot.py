"""What one step of the autopilot reports. `Workspace.autopilot_step` takes the step."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from .label_studio.pulling import Pulled
    from .label_studio.pushing import Pushed

INTERVAL = 3.0
"""Seconds between steps."""

Outcome = Literal["labelling", "closing", "offline", "settled", "spent", "exhausted"]

ENDINGS: dict[Outcome, str] = {
    "settled": "The verdicts are settled.",
    "spent": "The budget is spent before the verdicts are settled.",
    "exhausted": "No row is left to ask about.",
}


@dataclass(frozen=True)
class Step:
    outcome: Outcome
    sentence: str
    pulled: "Pulled | None" = None
    pushed: "Pushed | None" = None
    drawn: int = 0

    @property
    def finished(self) -> bool:
        return self.outcome in ENDINGS

    @property
    def offline(self) -> bool:
        return self.outcome == "offline"

    @property
    def news(self) -> bool:
        return bool(self.pushed or (self.pulled and self.pulled.news))
