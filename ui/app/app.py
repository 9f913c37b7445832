"""The app's entry point. Nothing that this module imports is slow, so the first paint is quick."""

import gc
import os
import shlex
import sys
import threading
import time
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from ..text import printable
from .background import THREAD_NAME, Failed
from .main_screen import MainScreen
from .palette import Palette
from .themes import DARK, LIGHT

_GRACE_SECONDS = 0.5


class CutlineApp(App[None]):
    TITLE = "Cutline"
    COMMANDS: ClassVar = {Palette}
    CSS_PATH: ClassVar = sorted(Path(__file__).with_name("styles").glob("*.tcss"))
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "switch_theme", "Light or dark", show=False, id="theme"),
    ]

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.main = MainScreen(path)
        self._leaving = False
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = LIGHT.name if os.environ.get("CUTLINE_THEME") == "light" else DARK.name

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette" or self.screen is self.main

    def on_failed(self, message: Failed) -> None:
        self.notify(printable(message.reason), severity="error", timeout=15, markup=False)

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    async def action_quit(self) -> None:
        """Leave once the labels that were given are stored, or at once when asked twice."""
        writing = self.main.session.writing
        if self._leaving or not writing.busy:
            self.exit()
            return
        self._leaving = True
        self.notify("Saving your last changes. Quit again to leave without them.", timeout=60)
        writing.after(self.exit)


def run(path: Path) -> None:
    # Painting makes so many objects that a full collection would stall every twentieth key.
    gc.set_threshold(2000, 10, 50)
    app = CutlineApp(path)
    app.run()
    state = app.main.session.state
    if state and state.studio == "running":
        print("Label Studio is still running. `cutline studio stop` stops it.", file=sys.stderr)
    if budget := app.main.sync.budget:
        resume = f"cutline -w {shlex.quote(str(path))} pull --watch --auto --budget {budget}"
        print(printable(f"Autopilot has stopped. `{resume}` goes on with it."), file=sys.stderr)
    if not _background_ends_soon():
        # A step is stuck in a call that cannot be interrupted. Every step survives being killed.
        sys.stdout.flush()
        os._exit(app.return_code or 0)
    if app.return_code:
        sys.exit(app.return_code)


def _background_ends_soon() -> bool:
    deadline = time.monotonic() + _GRACE_SECONDS
    threads = [thread for thread in threading.enumerate() if thread.name == THREAD_NAME]
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return not any(thread.is_alive() for thread in threads)
