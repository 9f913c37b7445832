"""What the report's first screen tells the approver."""

from dataclasses import replace

import pytest

from cutline.ui.report.decision import caveats, decide
from cutline.workflow.labelling.agreement import Agreement
from cutline.workflow.stats.calibration.result import Calibration, Estimate, ModelResult
from cutline.workflow.stats.objective import Objective

RARE = Estimate(0.05, 0.02, 0.1)
SOUND = ModelResult(
    verdict="ready",
    sentence="",
    operator=">=",
    unscored=0,
    threshold=0.5,
    accuracy=Estimate(0.95, 0.9, 0.98),
    false_pass_rate=RARE,
    false_fail_rate=RARE,
)
RESULT = Calibration(Objective(), 900, 100, {"e5": SOUND, "other": SOUND}, "e5", "", True)
AGREED = Agreement(0, 0, None, None, False, (), "")


@pytest.mark.parametrize(
    ("changes", "tone", "headline", "reason"),
    [
        ({}, "good", "Approve.", "95 in 100"),
        ({"guarantee": "A promise."}, "good", "Approve.", "certified"),
        ({"false_pass_rate": Estimate(0.53, 0.4, 0.6)}, "wait", "Approve only", "53 in 100 wrong"),
        ({"false_fail_rate": Estimate(0.1, 0, 0.45)}, "wait", "Approve only", "45 in 100 right"),
        ({"guarantee": "A promise.", "labels_needed": 60}, "wait", "Approve only", "loosen"),
        ({"pinned": True}, "wait", "Approve only", "set by hand"),
        ({"verdict": "needs_labels", "labels_needed": 40}, "wait", "Do not approve yet", "40 more"),
        ({"verdict": "weak", "advice": "Try a judge."}, "bad", "Weak", "Try a judge."),
        ({"verdict": "weak", "pinned": True}, "bad", "Weak", "agrees poorly"),
        ({"pinned": True, "trivial": True}, "bad", "Do not approve.", "the same decision"),
    ],
)
def test_only_a_grader_without_reservations_is_plainly_approved(changes, tone, headline, reason):
    decision = decide(replace(RESULT, models={"e5": replace(SOUND, **changes)}), AGREED)
    assert decision.tone == tone
    assert decision.headline.startswith(headline)
    assert reason in " ".join(decision.reasons)


def test_labellers_who_disagree_are_a_reservation():
    decision = decide(RESULT, replace(AGREED, rows=30, disagreements=10, limiting=True))
    assert decision.tone == "wait"
    assert "10 of the 30" in decision.reasons[0]


def test_notes_on_other_models_are_no_caveats():
    notes = (
        "The figures of other leave out 3 rows.",
        "other and e5 lack 2 rows.",
        "Figures assume.",
    )
    assert caveats(replace(RESULT, notes=notes)) == list(notes[1:])
