"""Driving the app as a user would, and reading what is on its screen."""

import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

from cutline.ui.app.app import CutlineApp
from cutline.ui.app.palette import offers

SMALL, LARGE = (80, 24), (160, 48)

_PATIENCE = float(os.environ.get("APP_TEST_PATIENCE", 120))
"""Seconds to wait for a screen, which a loaded machine can need."""


class User:
    """After each thing that they do, they wait for the work that it started."""

    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        """Put text in the focused field, in place of what it holds."""
        self.app.focused.value = text
        await self.settle()

    async def enter(self, text):
        await self.type(text)
        await self.press("enter")

    async def pick(self, selector, value):
        self.app.screen.query_one(selector).value = value
        await self.settle()

    async def click(self, selector, offset=(0, 0)):
        assert await self.pilot.click(selector, offset)
        await self.settle()

    async def command(self, title):
        """Run a command that the palette offers."""
        self.main.call_later(next(offer.run for offer in offers(self.main) if offer.title == title))
        await self.settle()

    async def settle(self):
        """Wait until no work is left in the background, and the screen has stopped changing."""
        seen = []

        def still():
            busy = any(not worker.is_finished for worker in self.app.workers)
            seen.append(None if busy else self.screen)
            return not busy and seen[-2:] == [seen[-1]] * 2

        await self.pilot.pause(0)
        await self.until(still)

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"Waited in vain at\n{self.screen}\n{self.toasts}"
            await self.pilot.pause(0.01)

    async def sees(self, *texts):
        await self.until(lambda: all(text in f"{self.prose} {self.toasts}" for text in texts))

    @property
    def strips(self):
        """The screen's lines, with their styles."""
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        """The text on the screen."""
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    @property
    def prose(self):
        """That of the open dialog or else the screen, without frames or line breaks."""
        screen = self.app.screen
        left, top, right, bottom = next(iter(screen.query("#dialog")), screen).region.corners
        strips = self.strips[top:bottom]
        return " ".join(" ".join(s.crop(left, right).text for s in strips).replace("│", "").split())

    @property
    def toasts(self):
        return " ".join(toast.message for toast in self.app._notifications)


@asynccontextmanager
async def opened(path="cutline.db", size=SMALL, *, notifications=False):
    """The app, once it has read and calibrated the workspace."""
    app = CutlineApp(Path(path))
    async with app.run_test(size=size, notifications=notifications) as pilot:
        user, session = User(pilot), app.main.session
        await user.until(lambda: not session.stale or session.error)
        await user.settle()
        yield user
