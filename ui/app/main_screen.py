"""The tabs, the pane under them, and the lines around it."""

import asyncio
from functools import cached_property
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup
from textual.screen import Screen
from textual.widgets import Footer, Static, Tab, Tabs

from .commands import COMMANDS, TABS
from .dialogs.base import Notice
from .dialogs.help import HelpDialog
from .jobs import Jobs
from .session import Session
from .syncing import Sync
from .widgets.pane import Pane
from .widgets.status_line import StatusLine, WeakBanner
from .wording import muted, words

if TYPE_CHECKING:
    from .steps.all import Steps


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"open('{name}')", title, show=False, id=name)
            for number, (name, title) in enumerate(TABS.items(), 1)
        ),
        *(command.binding() for command in COMMANDS.values() if command.key),
        Binding("ctrl+x", "stop_job", "Stop the running job", show=False, priority=True, id="stop"),
        Binding("question_mark,f1", "help", "Help", id="help"),
        Binding("q", "app.quit", "Quit", id="quit"),
    ]

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.jobs = Jobs()
        self.session = Session(path, self.jobs)
        self.sync = Sync(self.session)
        self.pane: Pane | None = None
        self._panes: dict[str, Pane] = {}
        self._keys: list[tuple[str, bool]] = []
        self._building = asyncio.Lock()

    @cached_property
    def steps(self) -> "Steps":
        from .steps.all import Steps

        return Steps(self.sync)

    def compose(self) -> ComposeResult:
        tabs = Tabs(
            *(
                Tab(words(muted(str(number)), title), id=name)
                for number, (name, title) in enumerate(TABS.items(), 1)
            )
        )
        tabs.can_focus = False
        yield HorizontalGroup(Static("Cutline", id="brand"), tabs, id="top")
        yield WeakBanner()
        yield Container(id="panes")
        yield from (self.session, self.sync, self.jobs, StatusLine(self.session, self.sync))
        yield Footer(compact=True)

    @on(Tabs.TabActivated)
    async def _tab_activated(self, message: Tabs.TabActivated) -> None:
        if message.tab.id == self.query_one(Tabs).active:
            await self._open(message.tab.id)

    async def action_open(self, name: str) -> None:
        self.query_one(Tabs).active = name
        await self._open(name)

    async def _open(self, name: str) -> None:
        """Panes are imported and built when they are first wanted."""
        async with self._building:
            if name not in self._panes:
                self._panes[name] = import_module(f".panes.{name}", __package__).PANE(self.sync)
                await self.query_one("#panes").mount(self._panes[name])
        if self.pane is not self._panes[name]:
            if self.pane:
                self.pane.display = False
            self.pane = self._panes[name]
            self.pane.enter()

    @on(Session.Changed)
    def _changed(self) -> None:
        if self.session.state:
            self.sync.start()
        self.query_one(StatusLine).show()
        self.query_one(WeakBanner).show(self.session.summary)
        if self.pane:
            self.pane.update()

    @on(Jobs.Ended)
    def _job_ended(self, message: Jobs.Ended) -> None:
        self.session.reload()
        if message.failure:
            self.app.push_screen(
                Notice(f"{message.title} failed", message.failure).add_class("-failure")
            )

    @on(events.ScreenSuspend)
    @on(events.ScreenResume)
    def _covered_or_uncovered(self) -> None:
        """The footer's keys do nothing while a dialog is open."""
        self.query(Footer).set(visible=self.app.screen is self)

    @on(Pane.Updated)
    def _refresh_footer(self) -> None:
        """Building the footer is slow, so it waits for a change in the keys that work."""
        keys = [(name, active.enabled) for name, active in self.active_bindings.items()]
        if keys != self._keys:
            self._keys = keys
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "step":
            return True
        state = self.session.state
        return bool(state and COMMANDS[str(parameters[0])].possible(state))

    def action_step(self, step: str) -> None:
        if self.check_action("step", (step,)):
            attrgetter(step)(self.steps)()

    def action_stop_job(self) -> None:
        self.jobs.stop()

    def action_help(self) -> None:
        if self.pane:
            self.app.push_screen(HelpDialog(TABS[self.query_one(Tabs).active], self.pane))
