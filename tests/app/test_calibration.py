"""Moving, pinning and auditing the cut."""

import numpy as np
import pytest

from support.app import LARGE, opened
from support.rows import load, made_up

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


def matrix(records, passes):
    """The confusion matrix as the screen words it, counted from the records."""
    passed = np.array([passes(row["good"]) for row in records])
    match = np.array([row["human"] for row in records], bool)
    return [
        f"{name} {np.sum(kind & passed)} {np.sum(kind & ~passed)}"
        for name, kind in ((" match", match), ("mismatch", ~match))
    ]


async def test_arrows_move_the_cut_and_the_figures_follow(workspace, labelled):
    start = workspace.calibrate().models["good"].threshold
    first, second = sorted((r for r in labelled if r["good"] >= start), key=lambda r: r["good"])[:2]
    async with opened(size=LARGE) as user:
        await user.press("3", "right", "right")
        await user.sees(
            "moved",
            "2 more rows would fail",
            first["response"],
            second["response"],
            *matrix(labelled, lambda score: score > second["good"]),
        )
        await user.press("left", "left", "left")
        await user.sees("1 more row would pass")
        await user.press("r")
        await user.sees(*matrix(labelled, lambda score: score >= start))
        assert "moved" not in user.screen
    assert not workspace.pins


async def test_raising_the_cut_of_a_distance_passes_more_rows(workspace):
    records = [{**row, "good": 1 - row["good"]} for row in made_up(100)]
    load(workspace, records, scores={}, distances={"good": "good"}, label="human")
    async with opened() as user:
        await user.press("3", "right")
        await user.sees("1 more row would pass")
        await user.press("t")
        await user.enter("0.25")
        await user.sees("Pass <= 0.25", *matrix(records, lambda score: score <= 0.25))


async def test_a_pinned_cut_is_exported_without_a_guarantee(workspace, labelled):
    async with opened() as user:
        await user.press("3", "t")
        await user.enter("0.7")
        await user.press("p")
        await user.sees("Pass >= 0.7 · pinned")
        await user.press("6")
        await user.sees('"threshold": 0.7,', '"pinned": true', '"guarantee": null')
        await user.press("3", "p")
        await user.sees("has its calibrated cut again")
    assert not workspace.pins


async def test_b_visits_the_three_best_points(workspace, labelled):
    best = workspace.calibrate().models["good"].highlights
    async with opened() as user:
        await user.press("3")
        visited = set()
        for _ in best:
            await user.press("b")
            visited.add(user.main.session.cut)
    assert visited == {point.threshold for point in best}


async def test_a_click_on_a_plot_puts_the_cut_there(labelled):
    async with opened(size=LARGE) as user:
        await user.press("3")
        plot = user.main.query_one("#distribution")
        await user.click("#distribution", (plot.cell(0.8, 0)[0] + 1, 5))
        assert user.main.session.cut == pytest.approx(0.8, abs=0.03)


async def test_v_goes_through_the_views(labelled):
    async with opened() as user:
        await user.press("3")
        for title in "Rows by score", "row by row", "Own cut", "Threshold table", "Precision ↑":
            await user.press("v")
            await user.sees(title)


async def test_a_new_objective_moves_the_cut(workspace, labelled):
    async with opened() as user:
        await user.press("3", "left")
        await user.press("o", "down", "enter")
        await user.enter("40")
        strict = workspace.calibrate().models["good"].threshold
        await user.sees("cost:false-pass=40", *matrix(labelled, lambda score: score >= strict))


async def test_the_audit_judges_todays_threshold(workspace, labelled):
    sentence = workspace.calibrate(at=0.8).models["good"].audit.sentence
    async with opened() as user:
        await user.press("3", "a", "enter")
        await user.sees(sentence[:40])


async def test_without_labels_there_is_no_cut_to_move_or_pin(workspace, truth):
    async with opened() as user:
        await user.press("3", "right", "b", "t", "p")
        await user.sees("No cut", "Needs labels of both kinds")
    assert not workspace.pins
