"""The blend and the cascade, from a workspace to production, on the demo's model-labelled rows."""

import json

import numpy as np
import pytest

import cutline
from cutline.workflow.demo.setup import RESPONSES
from support.cli import cutline as command
from support.data import write_jsonl
from support.judge_server import JUDGE, JudgeServer

LEXICAL = ("lexical:token-f1", "lexical:contains")


def demo_rows(judge_errs=0.03):
    rows = [json.loads(line) for line in RESPONSES.read_bytes().splitlines()]
    slips = np.random.default_rng(0).random(len(rows)) < judge_errs
    judged = [int(bool(row["model_label"]) != slip) for row, slip in zip(rows, slips, strict=True)]
    return [{**row, "judge": v, "gap": 1 - v} for row, v in zip(rows, judged, strict=True)]


def label(workspace, rows, batches=3):
    truth = {row["id"]: bool(row["model_label"]) for row in rows}
    for _ in range(batches):
        workspace.add_labels({row.id: truth[row.id] for row in workspace.sample(30)})


@pytest.fixture
def rows(workspace):
    rows = demo_rows()
    rows[7]["response"] = " "
    workspace.import_rows(rows, scores={"judge": "judge"}, distances={"gap": "gap"})
    workspace.score(*LEXICAL)
    label(workspace, rows)
    return rows


def exported_scores(workspace, rows, model):
    """Each row scored alone, by the exported file."""
    workspace.export("thresholds.json")
    scorer = cutline.load_thresholds("thresholds.json")[model].scorer
    items = (
        cutline.Item(row.question, row.references, row.response, given)
        for row, given in zip(workspace.rows(), rows, strict=True)
    )
    return [scorer.evaluate([item]).values[0] for item in items]


def test_the_blend_is_there_by_default_and_uses_nothing_imported(workspace, rows):
    result = workspace.calibrate()
    assert result.models["blend"].roc_auc.value > result.models[LEXICAL[0]].roc_auc.value
    used = {influence.name for influence in workspace.blend_weights()}
    assert used >= set(LEXICAL)
    assert used.isdisjoint({"judge", "gap"})
    assert sum(influence.share for influence in workspace.blend_weights()) == pytest.approx(1)


@pytest.mark.parametrize(("model", "costly"), [("blend", "judge"), ("cascade", "gap")])
def test_production_scores_each_row_exactly_as_the_workspace_did(workspace, rows, model, costly):
    (workspace.set_blend if model == "blend" else workspace.set_cascade)(costly)
    expected = workspace.model_scores()[model]
    assert exported_scores(workspace, rows, model) == expected.tolist()
    assert expected[7] == 0


def test_figures_rest_on_scores_that_never_saw_their_own_label(workspace, rows):
    pool = workspace.pool()
    left_out, fitted = pool.scores[:, -1], workspace.model_scores()["blend"]
    counted, sign = pool.counted & (fitted > 0), 2 * pool.labels - 1
    assert (left_out[~pool.counted] == fitted[~pool.counted]).all()
    assert np.mean((sign * (fitted - left_out))[counted] > 0) > 0.95


def test_named_models_join_the_free_ones_or_narrow_them(workspace, rows):
    def models():
        return {
            each.name: each.weight for each in workspace.blend_weights() if "/" not in each.name
        }

    workspace.set_blend("gap")
    assert models().keys() == {*LEXICAL, "gap"}
    assert models()["gap"] < -1
    workspace.pin("blend", 0.5)
    workspace.set_blend(LEXICAL[0], "judge")
    assert (models().keys(), workspace.pins) == ({LEXICAL[0], "judge"}, {})
    workspace.forget("judge")
    assert workspace.blend_choice == (LEXICAL[0],)
    workspace.set_blend()
    assert models().keys() == set(LEXICAL)


def test_an_explanation_adds_up_to_the_score(workspace, rows):
    why = workspace.explain(rows[3]["id"])
    intercept = workspace.model_sources()["blend"]["identity"]["weights"]["intercept"]
    odds = intercept + sum(reason.push for reason in why.reasons)
    assert (
        why.chance == workspace.model_scores()["blend"][3] == pytest.approx(1 / (1 + np.exp(-odds)))
    )
    assert why.reasons[0].title in why.sentence
    assert why.sentence in command("blend", "--explain", rows[3]["id"]).out
    assert "blank" in workspace.explain(rows[7]["id"]).sentence


def test_a_cascade_keeps_a_good_judges_accuracy_and_drops_a_useless_one(workspace):
    rows = demo_rows()
    for row, coin in zip(rows, demo_rows(judge_errs=0.5), strict=True):
        row["coin"] = coin["judge"]
    workspace.import_rows(rows, scores={"judge": "judge", "coin": "coin"})
    label(workspace, rows)
    assert command("cascade", "coin", "--json").json["chosen"]["share_sent"] < 0.05

    trade = command("cascade", "judge", "--json").json
    sent = [option["share_sent"] for option in trade["options"]]
    assert sent == sorted(sent)
    assert (sent[0], sent[-1]) == (0, pytest.approx(1, abs=0.02))
    cut = workspace.calibrate().models["cascade"].threshold
    truth = np.array([bool(row["model_label"]) for row in rows])
    errors = np.mean((workspace.model_scores()["cascade"] >= cut) != truth)
    assert errors <= np.mean(np.array([row["judge"] for row in rows]) != truth) + 0.015
    assert trade["chosen"]["share_sent"] < 1


def test_a_served_judge_is_asked_only_about_escalated_rows(workspace, monkeypatch, tmp_path):
    rows = demo_rows(judge_errs=0.1)[:200]
    verdicts = {(row["question"], row["response"]): 0.1 + 0.8 * row["judge"] for row in rows}
    with JudgeServer(lambda q, _, response: verdicts.get((q, response), 0.5)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        workspace.import_rows(rows)
        workspace.score(JUDGE, yes=True)
        workspace.set_cascade(JUDGE)
        label(workspace, rows)
        workspace.export("thresholds.json")
        server.billed.clear()
        data = write_jsonl(tmp_path / "new.jsonl", rows)
        options = ("--thresholds", "thresholds.json", "--model", "cascade", "--yes", "--json")
        decisions = command("apply", data, *options).json["decisions"]
    escalated = sum(row["escalated"] for row in decisions)
    assert 0 < len(server.billed) <= escalated < len(rows)
    assert [row["score"] for row in decisions] == workspace.model_scores()["cascade"].tolist()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda w: w.set_blend("nope"), "no scored model 'nope'"),
        (lambda w: w.set_blend(["judge"]), "must be text"),
        (lambda w: w.set_cascade("blend"), "no scored model 'blend'"),
        (lambda w: w.explain("nope"), "No row has the id"),
    ],
)
def test_a_wrong_call_names_its_cause(workspace, call, cause):
    workspace.import_rows(demo_rows()[:5])
    with pytest.raises(cutline.InputError, match=cause):
        call(workspace)
