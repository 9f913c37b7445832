"""Whatever comes from a file, a person or a server is shown as it is, and steers nothing."""

import pytest

from support.app import LARGE, opened
from support.data import write_jsonl
from support.rows import load, made_up

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

HOSTILE = "[/b][red]\x1b[2J<b>"
SHOWN = r"[/b][red]\x1b[2J<b>"


def shows_it(user, times=1):
    assert "\x1b" not in user.screen
    assert user.screen.count(SHOWN) >= times, user.screen


@pytest.fixture
def hostile(workspace):
    """Ids, texts, a group, a model, a labeller and the guidelines all hold markup and escapes."""
    texts = ("id", "question", "reference", "response")
    records = [
        {**row, **{name: f"{HOSTILE}{row[name]}" for name in texts}, "group": HOSTILE + "AB"[i % 2]}
        for i, row in enumerate(made_up(120))
    ]
    truth = load(workspace, records, scores={HOSTILE: "good"})
    *done, tied, _ = workspace.sample(60)
    workspace.add_labels({row.id: truth[row.id] for row in done}, who=HOSTILE)
    workspace.add_labels({tied.id: True}, who=HOSTILE)
    workspace.add_labels({tied.id: False}, who="ana")
    workspace.set_guidelines(HOSTILE.replace("\x1b", r"\x1b"), SHOWN, old_labels="keep")


async def test_on_every_tab(hostile):
    async with opened(size=LARGE) as user:
        shows_it(user, 2)
        for keys, times in [
            (["2"], 5),
            (["enter"], 5),
            (["escape", "3", "right"], 3),
            (["v"], 5),
            (["4"], 40),
            (["5"], 5),
            (["6"], 1),
            (["7"], 3),
        ]:
            await user.press(*keys)
            shows_it(user, times)


async def test_in_dialogs_and_notifications(hostile):
    async with opened(size=LARGE, notifications=True) as user:
        await user.press("3", "a", "enter")
        shows_it(user)
        await user.press("escape", "right", "p")
        await user.sees(f"{SHOWN} is pinned")
        await user.command("Forget the selected model")
        await user.sees(f"Drop every score of {SHOWN}?")
        await user.press("escape", "o")
        await user.pick("#model", HOSTILE)
        await user.sees(f"Spend labels on {SHOWN}")


async def test_in_file_names_columns_and_errors(tmp_path):
    rows = [{"id": HOSTILE, "reference": text, "response": text, HOSTILE: 1} for text in "ab"]
    write_jsonl(tmp_path / "[red]\x1b[2J.jsonl", rows)
    async with opened("[b]\x1b.db", LARGE) as user:
        await user.sees(r"[b]\x1b.db")
        await user.press("i")
        await user.type("jsonl")
        await user.sees(r"[red]\x1b[2J.jsonl")
        await user.press("enter")
        await user.sees(r"Columns of [red]\x1b[2J.jsonl", SHOWN)
        await user.press("enter")
        await user.sees("Importing failed", "[/b][red]")
        assert "\x1b" not in user.screen


async def test_a_very_long_response_can_be_read_to_its_end(workspace):
    (row,) = made_up(1)
    load(workspace, [{**row, "response": "Rất dài. 很长。" * 1700 + "THE END"}])
    workspace.sample(1)
    async with opened() as user:
        await user.press("5")
        assert "Rất dài. 很长。" in user.screen and "THE END" not in user.screen
        await user.press("end")
        await user.sees("THE END")


async def test_tabs_push_no_word_out_of_sight(workspace):
    (row,) = made_up(1)
    words = [f"word{number}x" for number in range(20)]
    load(workspace, [{**row, "response": "\t".join(words)}])
    workspace.sample(1)
    async with opened() as user:
        await user.press("5")
        await user.sees(*words)
