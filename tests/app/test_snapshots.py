"""The main screens, as text. After a change that is meant: `pytest tests/app --snapshot-update`.

The rows, labels and results are fixed here, so that only the app can change a snapshot.
"""

from pathlib import Path

import numpy as np
import pytest

from cutline.db import batches
from cutline.workflow.stats.calibration.result import (
    Calibration,
    Estimate,
    GroupResult,
    Highlight,
    ModelResult,
)
from cutline.workflow.stats.curve import trace
from cutline.workflow.stats.rates.result import Flip, Rate, Rates, SystemComparison
from cutline.workflow.workspace import Workspace
from support.app import LARGE, SMALL, opened
from support.rows import load

pytestmark = pytest.mark.anyio

TEXTS = [
    ("长城有多长？", ["两万一千多公里", "约21,196公里"], "长城全长两万多公里，横跨十五个省。"),
    ("Thủ đô của Việt Nam là gì?", ["Hà Nội"], "Thủ đô là Hà Nội, bên bờ sông Hồng."),
    ("Is [b]this[/b] bold?", ["<i>No</i>"], "[red]Not at all[/] \x1b[31m<script>x</script>"),
    ("Tell me everything.", ["A short story."], "It goes on and on. " * 1053),
]
ROWS = np.arange(120)
MATCHING = ROWS % 5 < 3
GOOD = 0.45 + 0.25 * MATCHING + 0.35 * ((ROWS * 37 % 101) / 101 - 0.3)
NAMES = ("e5-small", "nli", "bge-base", "overlap", "bleu", "rouge-l", "chrf", "length")
SCORES = {
    name: (GOOD + 0.12 * place * (ROWS * (53 + place) % 97) / 97).round(4)
    for place, name in enumerate(NAMES)
}
VERDICTS = ("needs_labels", "ready", "ready", "ready", "weak", "weak", "weak", "no_signal")


def around(value):
    return Estimate(value, max(value - 0.05, 0), min(value + 0.04, 1))


def fixed_model(scores, verdict, objective):
    curve = trace(scores, 1.0 * MATCHING, np.ones(len(ROWS)), objective)
    points = [curve.at(threshold) for threshold in curve.thresholds]
    best = sorted(points, key=lambda point: -round(point.macro_f1, 9))[:3]
    names = ("precision", "recall", "f1", "false_pass_rate")
    others = ("false_fail_rate", "macro_f1", "kappa", "accuracy")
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
        **{name: around(getattr(best[0], name)) for name in others},
        average_precision=around(0.9),
        chance_precision=0.6,
        roc_auc=around(0.85),
        point=best[0],
        pass_everything=points[-1],
        fail_everything=points[0],
        highlights=tuple(
            Highlight(p.threshold, p.precision, p.recall, p.f1, p.macro_f1) for p in best
        ),
        table=tuple(points[10::12]),
        groups={
            "模型甲": GroupResult(**group, match_rate=around(0.7), unfair=False),
            "terse": GroupResult(**group, match_rate=around(0.5), unfair=True),
        },
        curve=curve,
    )


def fixed_result(workspace, **options):
    objective = workspace.objective
    verdicts = zip(SCORES.items(), VERDICTS, strict=True)
    models = {name: fixed_model(scores, verdict, objective) for (name, scores), verdict in verdicts}
    advice, notes = "e5-small is the best model.", ("A note that the reader must not miss.",)
    return Calibration(objective, 120, 43, models, "e5-small", advice, False, notes=notes)


def rate(value, grader):
    return Rate(value, value - 0.08, value + 0.06, value, value, 60, 22, grader)


RATES = Rates(
    rate(0.6, 0.7),
    {"模型甲": rate(0.7, 0.66), "terse": rate(0.5, 0.74)},
    0.9,
    False,
    50,
    "",
    (),
    "e5-small",
)
COMPARISON = SystemComparison(
    *RATES.groups,
    difference=rate(-0.2, 0.08),
    verdict="worse",
    margin=0.02,
    confidence=0.9,
    paired=True,
    questions=60,
    differing=60,
    settled=True,
    labels_needed=0,
    sentence="A sentence gives the verdict.",
    regressed=(Flip(0, 1, True, 1.0), Flip(2, 3, False, 0.8)),
)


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
    workspace.set_guidelines("Is the response right?", "Other words do no harm.")
    for rows in range(30), range(30, 60):
        batches.add(workspace.store, "drawn", rows, [0.25] * 30, horizon=120, asked=rows)
    workspace.add_labels(dict(truth[:44]), who="ana@example.com", seconds=6)
    workspace.add_labels({**dict(truth[:12]), "row-1": False}, who="binh@example.com", seconds=9)
    monkeypatch.setattr(Workspace, "calibrate", fixed_result)
    monkeypatch.setattr(Workspace, "rates", lambda _: RATES)
    monkeypatch.setattr(Workspace, "compare", lambda *_: COMPARISON)
    monkeypatch.setattr(Workspace, "blend_weights", lambda _: [])


async def visit(snapshot, size, screens):
    async with opened(size=size) as user:
        for name, keys in screens.items():
            await user.press(*keys.split())
            assert user.screen == snapshot(name=name)


async def test_eight_models_at_80x24(under_way, snapshot):
    screens = {
        "overview": "",
        "calibration": "3 right right",
        "rows": "4 down down",
        "label here": "5",
        "systems": "7",
        "objective": "o down",
    }
    await visit(snapshot, SMALL, screens)


@pytest.mark.slow
async def test_eight_models_at_160x48(under_way, snapshot):
    await visit(snapshot, LARGE, {"overview": "", "calibration": "3 right right"})


@pytest.mark.slow
async def test_the_columns_of_a_file(snapshot):
    rows = "qid,question,gold,prediction,sim\n1,长城多长？,两万公里,很长,0.6\n2,Ai?,Tôi,Bạn,0.4\n"
    Path("answers.csv").write_text(rows, encoding="utf-8")
    await visit(snapshot, SMALL, {"columns": "n enter"})
