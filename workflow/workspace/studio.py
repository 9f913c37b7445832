"""Labelling in Label Studio: the guidelines, tasks out, labels in, and the team."""

from typing import TYPE_CHECKING

from ...db.store import Store
from ..common.arguments import whole_number
from ..common.progress import Progress, silent
from ..labelling import guidelines as wording
from .calibrating import BATCH_SIZE, Calibrating
from .hosting import Hosting

if TYPE_CHECKING:
    from ..labelling.agreement import Agreement, Doubt
    from ..labelling.autopilot import Step
    from ..labelling.label_studio.pulling import Pulled
    from ..labelling.label_studio.pushing import Pushed
    from ..labelling.team import TeamProgress


class Studio(Calibrating, Hosting):
    @property
    def _hosted(self) -> Store:
        return self.store

    @property
    def guidelines(self) -> wording.Wording:
        """What labellers are asked: the `question`, and the `guidelines` under it."""
        return wording.read(self.store)

    def set_guidelines(
        self,
        question: str | None = None,
        text: str | None = None,
        *,
        old_labels: wording.OldLabels | None = None,
    ) -> wording.Wording:
        """Change what labellers are asked. None keeps a text, and "" restores its default.

        Once rows have answers, `old_labels` must say whether those still hold: "keep" them, or
        "retire" them and have the drawn rows labelled again. The next `push` sends the new words.
        """
        return wording.write(self.store, question, text, old_labels)

    def labelling_link(self, *, progress: Progress = silent) -> str:
        """Where people label. Makes the project if need be, and sends it the current guidelines."""
        from ..labelling.label_studio.hosting import wake
        from ..labelling.label_studio.project import stream_link

        wake(self.store, progress, sending=True)
        return stream_link(self.store)

    def push(self, *, overlap: float = 0.0, progress: Progress = silent) -> "Pushed":
        """Send waiting rows to Label Studio, a share `overlap` of them to two people.

        When no row waits, that share of the answered rows is sent for a second opinion.
        """
        from ..labelling.label_studio.pushing import push

        return push(self.store, overlap, progress)

    def pull(self, *, progress: Progress = silent) -> "Pulled":
        """Fetch new, edited and deleted annotations from Label Studio."""
        from ..labelling.label_studio.hosting import wake
        from ..labelling.label_studio.pulling import pull

        wake(self.store, progress)
        return pull(self.store)

    def autopilot_step(
        self, budget: int | None = None, *, overlap: float | None = None, size: int = BATCH_SIZE
    ) -> "Step":
        """Pull, and given a `budget`, draw and push a batch of `size` when the queue runs low.

        Call it every few seconds until the step is `finished`. The budget counts every row that
        the workspace has asked about, so it holds across runs. `overlap` defaults to that of the
        last push. Before it finishes it closes the queue, which the next `push` opens again.
        """
        from .autopilot import step

        return step(self, budget, overlap, size)

    def team_progress(self) -> "TeamProgress":
        """The batches, each labeller's count and pace, and what still waits. Asks no network."""
        from ..labelling.team import progress

        return progress(self.store)

    def agreement(self) -> "Agreement":
        """How well the labellers agree (Krippendorff's alpha), with the ties and their comments."""
        from ..labelling.agreement import agreement

        return agreement(self.store)

    def second_looks(self, limit: int = 10) -> "list[Doubt]":
        """Up to `limit` labels to check: ties, split votes, then those the scores speak against."""
        from ..labelling.agreement import second_looks

        limit, predicted = whole_number("limit", limit), None
        if self.models() and self.status().labels:
            numbers, chance = self.pool().numbers, self.calibrate().match_chance
            if chance is not None and len(chance) == len(numbers):
                predicted = numbers, chance
        return second_looks(self.store, predicted, limit)
