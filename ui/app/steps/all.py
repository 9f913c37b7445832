"""The steps by name, as `commands` and `advice` refer to them."""

from operator import attrgetter
from typing import TYPE_CHECKING

from ..advice import advise
from .base import StepGroup
from .data import DataSteps
from .files import FileSteps
from .studio import StudioSteps

if TYPE_CHECKING:
    from ..main_screen import MainScreen


class Steps(StepGroup):
    def __init__(self, main: "MainScreen") -> None:
        super().__init__(main)
        self.data, self.studio, self.files = DataSteps(main), StudioSteps(main), FileSteps(main)

    def next(self) -> None:
        step = advise(self.standing, self.session.stale, self.main.sync.batch_size).step
        if step is None:
            self.say("Still calibrating. The next step depends on the result.")
        else:
            attrgetter(step)(self)()

    def show_export(self) -> None:
        self.main.call_later(self.main.action_open, "export")
