"""Previewing and writing thresholds, labels and the report."""

import csv
import json
from pathlib import Path

import pytest

from cutline import load_thresholds
from cutline.workflow.export.exporting import FORMATS
from support.app import opened

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


async def test_the_previewed_thresholds_are_written(workspace, labelled):
    threshold = workspace.calibrate().models["good"].threshold
    async with opened() as user:
        await user.press("6")
        await user.sees(f'"threshold": {threshold}', "1 threshold ·", "left out")
        await user.press("w", "enter")
        await user.sees("Wrote")
    assert load_thresholds("thresholds.json")["good"].threshold == threshold


async def test_every_format_has_a_preview_or_a_reason(labelled):
    async with opened() as user:
        await user.press("6")
        for format in FORMATS.values():
            await user.sees(f"thresholds{format.suffix} · {format.about[:12]}")
            assert "did not expect" not in user.prose
            await user.press("down")


async def test_cuts_by_group_are_copied(labelled):
    async with opened() as user:
        await user.press("6", "g", "c")
        assert set(json.loads(user.app.clipboard)["models"]["good"]["groups"]) == {"A", "B"}


async def test_only_an_earlier_export_is_replaced_and_after_a_question(workspace, labelled):
    path = Path("thresholds.json")
    path.write_text("mine")
    async with opened() as user:
        await user.press("6", "w", "enter", "enter")
        await user.sees("would destroy it")
        assert path.read_text() == "mine"
        path.unlink()
        earlier = workspace.export(path, by_group=True).text
        await user.press("escape", "w", "enter")
        await user.sees("The file exists")
        await user.press("escape")
        assert path.read_text(encoding="utf-8") == earlier
        await user.press("w", "enter", "enter")
    assert path.read_text(encoding="utf-8") != earlier


async def test_the_report_and_the_labels_are_written(labelled):
    async with opened() as user:
        await user.press("6", "r", "enter", "l", "enter")
    assert "<svg" in Path("report.html").read_text(encoding="utf-8")
    with Path("labels.csv").open(encoding="utf-8", newline="") as file:
        assert len(list(csv.DictReader(file))) == 200


async def test_without_a_threshold_the_reason_takes_the_previews_place(truth):
    async with opened() as user:
        await user.press("6", "w")
        await user.sees("No model has a threshold")
        assert user.app.screen is user.main
