"""The first screen, and the frame around every screen."""

import subprocess
import sys
import threading

import pytest

from cutline import Workspace
from cutline.ui.app.app import CutlineApp
from cutline.ui.text import cut, interval
from support.app import LARGE, SMALL, User, opened

pytestmark = pytest.mark.anyio


@pytest.fixture
def gate(monkeypatch):
    """The app's calibrations wait while this is clear."""
    gate, calibrate = threading.Event(), Workspace.calibrate

    def held(self, **options):
        gate.wait()
        return calibrate(self, **options)

    gate.set()
    monkeypatch.setattr(Workspace, "calibrate", held)
    yield gate
    gate.set()


async def test_it_shows_each_models_threshold_verdict_and_figures(workspace, labelled):
    good = workspace.calibrate().models["good"]
    figures = (good.precision, good.recall, good.f1, good.false_pass_rate)
    async with opened(size=LARGE) as user:
        row = " ".join(["★ good ready", cut(">=", good.threshold), *map(interval, figures)])
        await user.sees(row, "noise no signal", "200 rows · 200 labels")


async def test_it_asks_which_mistake_costs_more_before_the_export(labelled):
    async with opened() as user:
        await user.press("n")
        await user.sees("Which mistake costs more?")
        await user.press("enter")
        await user.sees("Export the thresholds")
        await user.press("n")
        await user.sees("thresholds.json")


async def test_the_stored_result_is_shown_before_the_statistics_are_loaded(
    workspace, labelled, gate
):
    threshold = workspace.calibrate().models["good"].threshold
    gate.clear()
    async with CutlineApp(workspace.path).run_test() as pilot:
        await User(pilot).sees(f"good ready {cut('>=', threshold)}")


async def test_an_outdated_result_is_marked_and_cannot_be_exported(workspace, labelled, gate):
    async with opened() as user:
        await user.press("6")
        gate.clear()
        workspace.pin("good", 0.777)
        await user.sees("calibrating…")
        await user.pilot.press("w", "c")
        assert user.app.screen is user.main and not user.app.clipboard
        assert user.main.query_one("ExportPane .result").styles.opacity < 1
        gate.set()
        await user.sees('"threshold": 0.777')
        await user.press("1")
        await user.sees("good pinned >= 0.777")


async def test_the_mouse_reaches_tabs_and_models(labelled):
    async with opened() as user:
        await user.click("OverviewPane ModelTable", (4, 3))
        await user.click("Tab#rows")
        await user.sees("noise passes")


async def test_the_palette_finds_and_runs_a_command(labelled):
    async with opened() as user:
        await user.press("ctrl+p")
        await user.sees("Write the report")
        assert "Invite a labeller" not in user.screen
        await user.type("audit")
        await user.sees("Audit a threshold")
        await user.until(lambda: "Write the report" not in user.screen)
        await user.press("enter")
        await user.sees("Which threshold do you use today?")


async def test_every_tab_has_help_and_survives_any_size_and_theme(labelled):
    async with opened() as user:
        for tab in "123456":
            await user.press(tab, "question_mark")
            await user.sees(" ".join(user.main.pane.ABOUT.split()), "Quit")
            await user.press("escape", "ctrl+t")
            for size in (12, 5), LARGE, SMALL:
                await user.pilot.resize_terminal(*size)
            await user.sees("200 labels")


def test_the_first_paint_waits_for_no_heavy_import():
    code = "import sys, cutline.ui.app.app, cutline.ui.app.panes.overview; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "textual" in loaded
    assert not {"numpy", "sqlalchemy", "sklearn", "httpx"}.intersection(loaded)
