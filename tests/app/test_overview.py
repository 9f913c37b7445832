"""The first screen, and the frame around every screen."""

import subprocess
import sys
import threading

import pytest

from cutline.ui.app.app import CutlineApp
from cutline.ui.app.terms import for_app
from cutline.ui.text import cut, interval
from cutline.workflow.workspace import Workspace
from support.app import LARGE, SMALL, User, opened
from support.rows import load, made_up

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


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
    figures = (good.precision, good.false_pass_rate, good.false_fail_rate)
    async with opened(size=LARGE) as user:
        start = f"★ good ready {cut('>=', good.threshold)} {interval(good.macro_f1)}"
        await user.sees(f"{start} {good.kappa.value:.2f}", " ".join(map(interval, figures)))
        await user.sees(f"Accuracy {interval(good.accuracy)} against", "noise no signal")
        assert "Weak" not in user.screen


async def test_weak_leads_every_tab_with_what_to_try(workspace):
    rows = made_up(600)
    load(workspace, [{**r, "good": r["good"] + 2 * r["noise"]} for r in rows], label="human")
    best = workspace.calibrate().models["good"]
    assert best.verdict == "weak"
    async with opened(size=LARGE) as user:
        await user.sees(" ".join(for_app(best.advice).split()[:8]))
        for tab in "1234567":
            await user.press(tab)
            banner = user.screen.splitlines()[1]
            assert banner.startswith(" Weak:") and "Press e" in banner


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


async def test_the_mouse_reaches_tabs_and_models(workspace, labelled):
    async with opened() as user:
        await user.click("OverviewPane ModelTable", (4, 3))
        await user.click("Tab#rows")
        await user.sees(f"{workspace.calibrate().ranking()[1]} passes")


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
        for tab in "1234567":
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
