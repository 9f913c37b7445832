"""The command palette: one line for each thing that can be done as things stand."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from .commands import COMMANDS, TABS
from .wording import key, muted, plain, words

if TYPE_CHECKING:
    from .main_screen import MainScreen

_TITLE_WIDTH = 30


class Offer(NamedTuple):
    title: str
    help: str
    key: str | None
    run: Callable[[], object]

    def shown(self, title: Content) -> Content:
        return words(
            key(f"{self.key or '':>2}"), title.truncate(_TITLE_WIDTH, pad=True), muted(self.help)
        )


def offers(main: "MainScreen") -> Iterator[Offer]:
    state = main.session.state
    for step, title, about, shortcut, possible in COMMANDS.values():
        if state and possible(state):
            yield Offer(title, about, shortcut, partial(main.action_step, step))
    for number, (name, title) in enumerate(TABS.items(), 1):
        yield Offer(f"Go to {title}", "", str(number), partial(main.action_open, name))
    yield Offer("Light or dark theme", "", "^t", partial(main.run_action, "app.switch_theme"))
    yield Offer("Help", "What this tab shows, and every key", "?", main.action_help)
    yield Offer("Quit", "Everything is saved", "q", main.app.action_quit)


class Palette(Provider):
    async def discover(self) -> Hits:
        for offer in offers(cast("MainScreen", self.screen)):
            yield DiscoveryHit(offer.shown(plain(offer.title)), offer.run, offer.title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for offer in offers(cast("MainScreen", self.screen)):
            if score := matcher.match(offer.title):
                shown = offer.shown(matcher.highlight(offer.title))
                yield Hit(score, shown, offer.run, offer.title)
