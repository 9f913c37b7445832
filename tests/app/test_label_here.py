"""Labelling in the terminal."""

import re

import pytest

from cutline.db import labels
from cutline.errors import InputError
from cutline.workflow.workspace import Workspace
from support.app import LARGE, opened
from support.rows import load, made_up

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


def answers(workspace):
    return {vote.row: vote.answer for vote in labels.standing(workspace.store)}


async def test_each_key_stores_one_answer_and_no_score_is_shown(workspace, truth):
    async with opened(size=LARGE) as user:
        await user.press("5", "n")
        rows = workspace.waiting()
        for row, key in zip(rows, "mxus", strict=False):
            await user.sees(f"{row.question} ", f"{row.response} ")
            assert not re.search(r"\d\.\d", user.screen)
            await user.press(key)
        await user.click("#match")
        await user.sees("20 left", "3 labels")
    given = ["match", "mismatch", "unsure", "skipped", "match"]
    assert answers(workspace) == {r.number: answer for r, answer in zip(rows, given, strict=False)}


async def test_undo_brings_rows_back_even_from_a_finished_batch(workspace, truth):
    first, second = workspace.sample(2)
    async with opened() as user:
        await user.press("5", "m", "m")
        await user.sees("Done: 2 answers")
        await user.press("z", "z")
        await user.sees(f"{first.response} ", "2 left", "0 labels")
        assert workspace.waiting() == [first, second]
        await user.press("x")
    assert answers(workspace) == {first.number: "mismatch"}


async def test_answers_typed_just_before_quitting_are_all_stored(workspace, truth):
    rows = workspace.sample(8)
    async with opened() as user:
        await user.press("5")
        with workspace.store.writing():  # Another command is writing, so the answers queue up.
            await user.pilot.press(*"mxmxmxmx", "q")
            assert "Saving your last changes" in user.toasts
        await user.until(lambda: user.app._exit)
    assert [answers(workspace)[row.number] for row in rows] == ["match", "mismatch"] * 4


async def test_the_row_in_view_stays_while_others_are_answered_elsewhere(workspace, truth):
    first, second, third = workspace.sample(3)
    async with opened() as user:
        await user.press("5")
        workspace.add_labels({first.id: True, second.id: True}, who="ana")
        await user.sees("2 left", f"{first.response} ")
        await user.press("m")
        await user.sees(f"{third.response} ")


async def test_an_answer_that_cannot_be_stored_is_asked_again(workspace, truth, monkeypatch):
    def full(*_, **__):
        raise InputError("The disk is full.")

    first, _ = workspace.sample(2)
    monkeypatch.setattr(Workspace, "add_labels", full)
    async with opened() as user:
        await user.press("5", "m")
        await user.sees("Your answer was not stored", "The disk is full.")
        await user.press("escape")
        await user.sees(f"{first.response} ", "2 left")


async def test_a_reasoning_models_working_is_not_shown(workspace):
    (row,) = made_up(1)
    load(workspace, [{**row, "response": "<think>Maybe Canberra? No.</think> Sydney"}])
    workspace.sample(1)
    async with opened() as user:
        for tab in "54":
            await user.press(tab)
            await user.sees("Sydney", "reasoning left out")
            assert "Canberra" not in user.screen


async def test_labellers_comments_can_be_read(workspace, truth):
    (row,) = workspace.sample(1)
    workspace.add_labels({row.id: "unsure"}, who="ana", comment="The [b]reference[/b] is stale.")
    async with opened() as user:
        await user.press("2")
        await user.sees("c 1 comment")
        await user.press("c")
        await user.sees(f"{row.id} · ana unsure The [b]reference[/b] is stale.")


@pytest.mark.parametrize(("keys", "labels_left"), [(["down"], 5), (["down", "down"], 0)])
async def test_new_guidelines_ask_whether_old_labels_hold(workspace, truth, keys, labels_left):
    workspace.add_labels({row.id: truth[row.id] for row in workspace.sample(5)})
    before = workspace.guidelines
    async with opened() as user:
        await user.press("2", "g")
        await user.enter("Is it polite?")
        await user.sees("Do the old labels still hold?", "5 rows")
        await user.press("enter", "ctrl+s")
        assert workspace.guidelines == before
        await user.press(*keys, "enter")
    assert workspace.guidelines.question == "Is it polite?"
    assert workspace.status().labels == labels_left
