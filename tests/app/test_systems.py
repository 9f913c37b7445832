"""The Systems tab, runs, and the objectives that spend labels on them."""

from pathlib import Path

import pytest

from cutline.ui.text import interval
from support.app import LARGE, opened
from support.data import write_jsonl
from support.rows import load, made_up

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


@pytest.fixture
def runs(workspace):
    """Two labelled runs, of which the second breaks 30 of the first's right answers."""
    first = made_up(150)
    broken = [row["id"] for row in first if row["human"]][:30]
    worse = {"response": "no idea", "human": 0, "good": 0.1}
    load(workspace, first, "v1.jsonl", label="human", run="v1")
    second = [row | worse if row["id"] in broken else row for row in first]
    load(workspace, second, "v2.jsonl", label="human", run="v2")


async def test_the_newest_two_runs_are_compared_with_the_rows_that_changed(workspace, runs):
    rates = workspace.rates().groups
    async with opened() as user:
        await user.press("7")
        await user.sees(f"A v1 {interval(rates['v1'])}", f"B v2 {interval(rates['v2'])}")
        await user.sees("worse · -20.0 points", "worse labelled")
        first, second = (
            line for line in user.screen.splitlines() if "│ A v" in line or "│ B v" in line
        )
        assert first.index("●") > second.index("●")
        await user.press("b")
        await user.sees("B v1", "A v2", "better · +20.0 points")
        user.main.query_one("#changes").focus()
        await user.press("enter")
        await user.sees("B is better", "A: v2 no idea")


async def test_the_history_lists_earlier_calibrations(workspace, runs):
    workspace.calibrate()
    workspace.set_objective("cost:false-pass=9")
    async with opened(size=LARGE) as user:
        await user.press("7")
        await user.sees("History")
        assert user.main.query_one("#history").row_count == 2
        assert "macro-f1" in user.screen


async def test_labels_are_spent_on_a_comparison_or_on_the_rates(workspace, runs):
    async with opened() as user:
        await user.press("7", "l", "enter")
        assert workspace.objective.spec == "compare:v1,v2"
        await user.press("o")
        await user.pick("#a", "v2")
        await user.press("ctrl+s")
        await user.sees("two different")
        await user.pick("#b", "v1")
        await user.press("ctrl+s")
        assert workspace.objective.spec == "compare:v2,v1"
        await user.press("o", "up", "enter")
    assert workspace.objective.spec == "rates"


async def test_a_file_is_imported_as_a_named_run(workspace, truth):
    write_jsonl(Path("new.jsonl"), [row | {"response": "changed"} for row in made_up(20)])
    async with opened() as user:
        await user.press("7")
        await user.sees("as a named run")
        await user.press("i")
        await user.enter("new.jsonl")
        await user.pick("#run", "v2")
        await user.press("ctrl+s")
        await user.sees("B v2")
    assert workspace.runs()[-1] == "v2"
