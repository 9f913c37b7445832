"""Every screen, as text. After a change that is meant: `pytest tests/app --snapshot-update`.

The rows, labels and calibration are fixed here, so that only the app can change a snapshot.
"""

from pathlib import Path

import numpy as np
import pytest

from cutline import Workspace
from cutline.db import batches
from cutline.workflow.export.exporting import Exported
from cutline.workflow.labelling import guidelines
from cutline.workflow.stats.calibration import calibrate
from cutline.workflow.stats.calibration.result import (
    Calibration,
    Estimate,
    GroupResult,
    Highlight,
    ModelResult,
)
from cutline.workflow.stats.curve import trace
from support.app import LARGE, SMALL, opened
from support.rows import load

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"]),
]

TEXTS = [
    ("长城有多长？", ["两万一千多公里", "约21,196公里"], "长城全长两万多公里，横跨十五个省。"),
    ("Thủ đô của Việt Nam là gì?", ["Hà Nội"], "Thủ đô là Hà Nội, bên bờ sông Hồng."),
    ("Is [b]this[/b] bold?", ["<i>No</i>"], "[red]Not at all[/] \x1b[31m<script>x</script>"),
    ("Tell me everything.", ["A short story."], "It goes on and on. " * 1053),
]
ROWS = np.arange(120)
MATCHING = ROWS % 5 < 3
SCORES = {
    "e5-small": (0.45 + 0.25 * MATCHING + 0.35 * ((ROWS * 37 % 101) / 101 - 0.3)).round(4),
    "overlap": (0.2 + 0.2 * MATCHING + 0.6 * (ROWS * 53 % 97) / 97).round(4),
}


def around(value):
    return Estimate(value, max(value - 0.05, 0), min(value + 0.04, 1))


def fixed_model(scores, verdict, objective):
    curve = trace(scores, 1.0 * MATCHING, np.ones(len(ROWS)), objective)
    points = [curve.at(threshold) for threshold in curve.thresholds]
    best = sorted(points, key=lambda point: -round(point.f1, 9))[:3]
    names = ("precision", "recall", "f1", "false_pass_rate")
    figures = {name: around(getattr(best[0], name)) for name in names}
    group = {"rows": 60, "labels": 20, "threshold": best[0].threshold, "pass_rate": 0.7, **figures}
    return ModelResult(
        verdict=verdict,
        sentence="A sentence gives the verdict, and says how many of the mismatches pass.",
        operator=">=",
        unscored=0,
        threshold=best[0].threshold,
        labels_needed=30,
        **figures,
        false_fail_rate=around(best[0].false_fail_rate),
        average_precision=around(0.9),
        chance_precision=0.6,
        roc_auc=around(0.85),
        point=best[0],
        pass_everything=points[-1],
        highlights=tuple(Highlight(p.threshold, p.precision, p.recall, p.f1) for p in best),
        table=tuple(points[10::12]),
        groups={
            "模型甲": GroupResult(**group, match_rate=around(0.7), unfair=False),
            "terse": GroupResult(**group, match_rate=around(0.5), unfair=True),
        },
        curve=curve,
    )


def fixed_result(pool, objective, **options):
    verdicts = zip(SCORES.items(), ("needs_labels", "no_signal"), strict=True)
    models = {name: fixed_model(scores, verdict, objective) for (name, scores), verdict in verdicts}
    advice, notes = "e5-small is the better model.", ("A note that the reader must not miss.",)
    return Calibration(objective, 0, 0, models, "e5-small", advice, False, notes=notes)


@pytest.fixture
def under_way(workspace, monkeypatch):
    """Two people have labelled one batch and half of the next, and have tied on one row."""
    records = [
        {
            "id": f"row-{n}",
            "question": f"{TEXTS[n % 4][0]} ({n})",
            "references": TEXTS[n % 4][1],
            "response": TEXTS[n % 4][2],
            "group": ("模型甲", "terse")[n % 2],
            "human": bool(MATCHING[n]),
            **{name: scores[n] for name, scores in SCORES.items()},
        }
        for n in ROWS.tolist()
    ]
    truth = list(load(workspace, records, scores={name: name for name in SCORES}).items())
    for rows in range(30), range(30, 60):
        batches.add(workspace.store, "drawn", rows, [0.25] * 30, horizon=120, asked=rows)
    workspace.add_labels(dict(truth[:44]), who="ana@example.com", seconds=6)
    workspace.add_labels({**dict(truth[:12]), "row-1": False}, who="binh@example.com", seconds=9)
    guidelines.write(workspace.store, "Is the response right?", "Other words do no harm.")
    models = {"e5-small": "Provisional. A sentence gives the verdict."}
    text = '{\n  "models": {\n    "e5-small": {"threshold": 0.6}\n  }\n}'
    exported = Exported(text, "json", None, models, {"overlap": "It has no signal."}, [])
    monkeypatch.setattr(calibrate, "calibrate", fixed_result)
    monkeypatch.setattr(Workspace, "export", lambda *_, **__: exported)


async def visit(snapshot, size, screens):
    async with opened(size=size) as user:
        for name, keys in screens.items():
            await user.press(*keys.split())
            assert user.screen == snapshot(name=name)


async def test_tabs(under_way, snapshot, size):
    screens = {
        "overview": "",
        "labelling": "2",
        "calibration": "3",
        "calibration, cut moved": "right right v",
        "calibration, another view": "v",
        "rows, Chinese": "4",
        "rows, markup": "down down",
        "rows, 20,000 characters": "down",
        "label here": "5",
        "export": "6",
    }
    await visit(snapshot, size, screens)


async def test_dialogs(under_way, snapshot, size):
    screens = {
        "objective": "o down",
        "review": "escape 2 enter",
        "guidelines": "escape g",
        "help": "escape question_mark",
    }
    await visit(snapshot, size, screens)


async def test_setting_up(snapshot, size):
    rows = "qid,question,gold,prediction,sim\n1,长城多长？,两万公里,很长,0.6\n2,Ai?,Tôi,Bạn,0.4\n"
    Path("answers.csv").write_text(rows, encoding="utf-8")
    screens = {"welcome": "", "file": "n", "columns": "enter", "models": "enter n"}
    await visit(snapshot, size, screens)
