"""No failure of a server, a file or a model closes or freezes the app."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from cutline.workflow.workspace import Workspace
from support.app import opened

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


async def test_a_file_that_is_no_workspace_is_named_on_every_tab():
    Path("cutline.db").write_text("Dear diary, " * 100)
    async with opened() as user:
        for tab in "1234567":
            await user.press(tab, "n", "o", "m", "right", "w")
            await user.sees("is not a Cutline workspace")


async def test_a_workspace_that_vanishes_is_reported_until_it_is_back(workspace, labelled):
    async with opened() as user:
        workspace.path.rename("elsewhere.db")
        await user.sees("has been moved or deleted")
        Path("elsewhere.db").replace(workspace.path)
        await user.sees("good ready")


async def test_bad_files_are_explained_and_import_nothing(workspace):
    Path("empty.csv").touch()
    Path("twice.csv").write_text("id,reference,response\n1,a,b\n1,c,d\n")
    async with opened() as user:
        await user.press("i")
        await user.enter("missing.csv")
        await user.sees("There is no file")
        await user.enter("empty.csv")
        await user.sees("empty.csv has no rows")
        await user.press("escape", "i")
        await user.enter("twice.csv")
        await user.press("enter")
        await user.sees("Importing failed")
        await user.press("escape")
        await user.sees("Press n to choose a file")
    assert workspace.status().rows == 0


async def test_a_file_that_cannot_be_written_is_explained(workspace, labelled):
    async with opened() as user:
        await user.press("6", "w")
        await user.enter("no/such/folder.json")
        await user.sees("Cannot write")


async def test_a_model_that_fails_is_explained(truth, openai):
    openai.always = "no-credit"
    async with opened() as user:
        await user.press("e")
        user.app.screen.query_one("SelectionList").deselect_all()
        await user.pick("Input", "openai:text-embedding-3-small")
        await user.press("enter", "enter")
        await user.sees("Scoring failed", "credit")


async def test_rows_can_be_read_and_labelled_when_calibration_breaks(workspace, truth, monkeypatch):
    workspace.sample(2)
    monkeypatch.setattr(Workspace, "calibrate", lambda *_, **__: 1 / 0)
    async with opened() as user:
        await user.sees("ZeroDivisionError")
        await user.press("4")
        await user.sees("of 200 rows")
        await user.press("5", "m")
        await user.sees("1 label")


async def test_a_bad_server_address_spoils_only_the_steps_that_need_it(truth, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_URL", "not an address")
    async with opened() as user:
        await user.press("2", "s")
        await user.sees("LABEL_STUDIO_URL must be")
        await user.press("escape", "5")
        await user.sees("25 left")


async def test_the_app_goes_on_while_a_server_stalls(truth, silent_studio):
    async with opened() as user:
        await user.press("2")
        await user.pilot.press("s")
        await user.sees("Connecting to Label Studio")
        await user.pilot.press("4")
        await user.sees("of 200 rows")
        await user.pilot.press("ctrl+x")
        await user.sees("stopping")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_process_ends_on_q_while_a_server_stalls(workspace, truth, silent_studio):
    workspace.set_objective("f1")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "cutline"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.STDOUT) as app:
        os.close(theirs)
        try:
            read_until(ours, b"to Label Studio")
            os.write(ours, b"n")
            connection, _ = silent_studio.accept()
            with connection:
                os.write(ours, b"q")
                read_until(ours, b"\x1b[?1049l")  # The terminal gets its own screen back.
                assert app.wait(30) == 0
        finally:
            app.kill()
            os.close(ours)


def read_until(terminal, wanted):
    shown = b""
    while wanted not in shown:
        shown += os.read(terminal, 1 << 16)
