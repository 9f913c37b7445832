"""Searching and filtering rows, and correcting their labels."""

import pytest

from support.app import opened

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


async def test_search_narrows_the_list_and_shows_the_texts(labelled):
    async with opened() as user:
        await user.press("4", "slash", "q")
        assert user.app.focused.value == "q"
        await user.enter("NUMBER137")
        await user.sees("1 row ", "question 137", "reference 137")
        await user.press("slash")
        await user.enter("100%")
        await user.sees("No row fits")
        await user.press("escape")
        await user.sees("of 200 rows")


async def test_filters_follow_the_cut_as_it_was_left(labelled):
    passed = [row for row in labelled if row["good"] >= 0.3 and not row["human"]]
    failed = [row for row in labelled if row["good"] < 0.3 and row["human"]]
    worst = max(passed, key=lambda row: row["good"])
    async with opened() as user:
        await user.press("3", "t")
        await user.enter("0.3")
        await user.press("4", "f")
        await user.sees("Wrongly passed", f" {len(passed)} rows", worst["question"])
        await user.press("f")
        await user.sees("Wrongly failed", f" {len(failed)} row")


async def test_the_cursor_runs_on_into_the_next_page(labelled):
    async with opened() as user:
        await user.press("4", "end", "down")
        await user.sees("51–100 of 200", "question 50 ")
        await user.press("up")
        await user.sees("1–50 of 200", "question 49 ")


async def test_a_label_is_corrected_from_its_row(workspace, labelled):
    was = labelled[0]["human"]
    async with opened() as user:
        await user.press("4", "enter", "x" if was else "m")
        await user.sees("(settled)")
    assert workspace.pool().labels[0] == 1 - was


async def test_a_row_that_was_never_drawn_cannot_be_labelled(workspace, truth):
    async with opened() as user:
        await user.press("4", "enter", "m")
        await user.sees("Nobody has labelled this row")
    assert workspace.status().labels == 0


def test_the_browser_finds_disputed_and_nearby_rows(workspace, labelled):
    workspace.add_labels({"r7": not labelled[7]["human"]}, who="ana")
    browser = workspace.browse()
    assert browser.find("disputed").tolist() == [7]
    scores = sorted((row["good"] for row in labelled), reverse=True)
    near = browser.find("near_cut", "good", scores[99])
    assert browser.scores["good"][near].tolist() == scores[50:150]
    assert not len(browser.find("wrongly_passed", "good", None))
