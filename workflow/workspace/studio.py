"""Labelling in Label Studio: the server, tasks out, labels in, and the team."""

from typing import TYPE_CHECKING

from ...errors import InputError
from ..common.progress import Progress, silent
from ..labelling import guidelines as wording
from .calibrating import BATCH_SIZE, Calibrating

if TYPE_CHECKING:
    from ..labelling.agreement import Agreement, Doubt
    from ..labelling.autopilot import Step
    from ..labelling.label_studio.pulling import Pulled
    from ..labelling.label_studio.pushing import Pushed
    from ..labelling.label_studio.server import Login
    from ..labelling.team import TeamProgress


class Studio(Calibrating):
    @property
    def guidelines(self) -> wording.Wording:
        """What labellers are asked: the `question`, and the `guidelines` under it."""
        return wording.read(self.store)

    def set_guidelines(
        self, question: str | None = None, text: str | None = None
    ) -> wording.Wording:
        """Change what labellers are asked. None keeps a text, and "" restores its default."""
        return wording.write(self.store, question, text)

    def studio_state(self) -> str:
        """`running`, `starting` or `stopped`, or `own` for the user's server. Asks no network."""
        from ..labelling.label_studio import address, server

        try:
            return "own" if address.own_server() else server.status().state
        except InputError:  # A bad address concerns only the steps that use it, and they say so.
            return "own"

    def studio_login(self) -> "Login | None":
        """The owner's `email` and `password`. None before the first start, or on an own server."""
        from ..labelling.label_studio import address, server

        return None if address.own_server() else server.login()

    def start_studio(
        self, *, port: int | None = None, public_url: str | None = None, progress: Progress = silent
    ) -> None:
        """Start this workspace's Label Studio, unless it runs or the user has named their own."""
        from ..labelling.label_studio import address, server

        if not address.own_server():
            server.start(port, public_url, progress)

    def stop_studio(self) -> bool:
        """Stop this workspace's Label Studio, and say whether it was running."""
        from ..labelling.label_studio import server

        return server.stop()

    def invite(self, *, reset: bool = False, progress: Progress = silent) -> str:
        """A link with which a colleague makes an account. `reset` cancels the earlier link."""
        from ..labelling.label_studio.connection import invitation

        return invitation(reset)

    def labelling_link(self) -> str:
        """Where people label. Makes the project if need be, and sends it the current guidelines."""
        from ..labelling.label_studio.project import stream_link

        return stream_link(self.store)

    def push(self, *, overlap: float = 0.0, progress: Progress = silent) -> "Pushed":
        """Send waiting rows to Label Studio, a share `overlap` of them to two people."""
        from ..labelling.label_studio.pushing import push

        return push(self.store, overlap, progress)

    def pull(self) -> "Pulled":
        """Fetch new, edited and deleted annotations from Label Studio."""
        from ..labelling.label_studio.pulling import pull

        return pull(self.store)

    def autopilot_step(
        self, budget: int | None = None, *, overlap: float | None = None, size: int = BATCH_SIZE
    ) -> "Step":
        """Pull, and given a `budget`, draw and push a batch of `size` when the queue runs low."""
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

        predicted = None
        if self.models() and self.status().labels:
            numbers, chance = self.pool().numbers, self.calibrate().match_chance
            if chance is not None and len(chance) == len(numbers):
                predicted = numbers, chance
        return second_looks(self.store, predicted, limit)
