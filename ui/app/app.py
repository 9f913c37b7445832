"""The app's entry point. Nothing that this module imports is slow, so the first paint is quick."""

import os
import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from ..text import printable
from .background import THREAD_NAME, Failed
from .commands import offered
from .main_screen import MainScreen
from .themes import DARK, LIGHT

_GRACE_SECONDS = 0.5


class CutlineApp(App[None]):
    TITLE = "Cutline"
    CSS_PATH: ClassVar = sorted(Path(__file__).with_name("styles").glob("*.tcss"))
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "switch_theme", "Light or dark", show=False, id="theme"),
    ]

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.main = MainScreen(path)
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = LIGHT.name if os.environ.get("CUTLINE_THEME") == "light" else DARK.name

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return offered(self.main) if screen is self.main else ()

    def on_failed(self, message: Failed) -> None:
        self.notify(printable(message.reason), severity="error", timeout=15, markup=False)

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    async def action_quit(self) -> None:
        """Leave once the labels that were given are stored."""
        if self.main.session.writing.busy:
            self.notify("Saving your last changes…")
        self.main.session.writing.after(self.exit)


def run(path: Path) -> None:
    app = CutlineApp(path)
    app.run()
    standing = app.main.session.standing
    if standing and standing.studio == "running":
        print("Label Studio is still running. `cutline studio stop` stops it.", file=sys.stderr)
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
