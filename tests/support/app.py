"""Driving the app as a user would, and reading what is on its screen."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from cutline.ui.app.app import CutlineApp

SMALL, LARGE = (80, 24), (160, 48)


async def settle(pilot):
    """Wait until no work is left in the background, and the screen shows its results."""
    while True:
        await pilot.pause()
        if not (workers := [worker for worker in pilot.app.workers if not worker.is_finished]):
            return
        await asyncio.gather(*(worker.wait() for worker in workers), return_exceptions=True)


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await settle(self.pilot)

    async def type(self, text):
        """Put text in the focused field, in place of what it holds."""
        self.app.focused.value = text
        await settle(self.pilot)

    async def click(self, selector, offset=(0, 0)):
        assert await self.pilot.click(selector, offset)
        await settle(self.pilot)

    async def command(self, title):
        """Run a command of the palette."""
        offered = {entry.title: entry for entry in self.app.get_system_commands(self.main)}
        self.main.call_later(offered[title].callback)
        await settle(self.pilot)

    async def until(self, condition):
        """Wait for something that the app's own timers bring about."""
        async with asyncio.timeout(120):
            while not condition():
                await self.pilot.pause(0.05)

    @property
    def screen(self):
        """The text on the screen."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def prose(self):
        """The same without frames or line breaks, for sentences that wrap."""
        return " ".join(self.screen.replace("│", " ").split())

    @property
    def toasts(self):
        return " ".join(toast.message for toast in self.app._notifications)


@asynccontextmanager
async def opened(path, size=SMALL):
    async with CutlineApp(Path(path)).run_test(size=size) as pilot:
        user = User(pilot)
        await user.until(lambda: user.main.session.standing or user.main.session.problem)
        await settle(pilot)
        yield user
