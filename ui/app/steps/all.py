"""The steps by name, as `commands` and `advice` refer to them."""

from operator import attrgetter

from ..advice import advise
from ..syncing import Sync
from .base import StepGroup
from .data import DataSteps
from .files import FileSteps
from .studio import StudioSteps


class Steps(StepGroup):
    def __init__(self, sync: Sync) -> None:
        super().__init__(sync)
        self.data, self.studio, self.files = DataSteps(sync), StudioSteps(sync), FileSteps(sync)

    def next(self) -> None:
        step = advise(self.state, self.session.stale, self.sync.batch_size).step
        if step is None:
            self.say("Still calibrating. The next step depends on the result.")
        else:
            attrgetter(step)(self)()

    def show_export(self) -> None:
        self._open("export")

    def show_systems(self) -> None:
        self._open("systems")

    def _open(self, tab: str) -> None:
        self.session.call_later(self.session.run_action, f"screen.open('{tab}')")
