"""No poor cut is called ready, and each verdict says what to do."""

from dataclasses import replace

import numpy as np
import pytest
from guarantee.sources import SMOOTH

from cutline import InputError
from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch
from support.cli import cutline
from support.rows import load, made_up, scored

ONE = {"scores": {"m": "good"}}


def spend(workspace, truth, batches, size=25):
    for _ in range(batches):
        workspace.add_labels({row.id: bool(truth[row.id]) for row in workspace.sample(size)})


def shifted(shift, matches=0.5, count=1000):
    """Rows whose score is a standard normal, plus `shift` for a match."""
    rng = np.random.default_rng(3)
    labels = rng.random(count) < matches
    return scored(rng.standard_normal(count) + shift * labels, labels)


def run(workspace, *arguments):
    return cutline("-w", workspace.path, *arguments)


def test_a_settled_cut_that_agrees_poorly_is_weak_and_keeps_its_threshold(workspace):
    load(workspace, shifted(0.75), label="human", **ONE)
    result = workspace.calibrate()
    model = result.models["m"]
    assert (model.verdict, model.exportable, result.settled) == ("weak", True, True)
    assert model.kappa.value < 0.4
    assert model.sentence.startswith("Weak")
    assert model.sentence.endswith(model.advice)
    assert result.recommendation.startswith("Weak")
    assert workspace.status().next_step == "rethink"


def test_a_cut_that_passes_every_row_is_exported_only_when_pinned(workspace):
    labels = np.repeat([1, 0, 1, 0], [500, 10, 400, 90])
    load(workspace, scored(np.repeat([1, 0], [510, 490]), labels), label="human", **ONE)
    workspace.set_objective("f1")
    result = workspace.calibrate()
    model = result.models["m"]
    assert (model.verdict, model.trivial, model.exportable) == ("weak", True, False)
    assert "passes every row" in model.sentence
    assert result.recommended is None
    workspace.pin("m", np.float32(-1))
    result = workspace.calibrate()
    assert (result.models["m"].verdict, result.models["m"].exportable) == ("weak", True)
    assert result.recommended is None


def test_under_a_cost_a_cut_is_weak_if_it_saves_nothing(workspace):
    load(workspace, shifted(1.3), label="human", **ONE)
    verdicts = []
    for price in (3, 200):
        workspace.set_objective(f"cost:false-fail={price}")
        verdicts.append(workspace.calibrate().models["m"].verdict)
    assert verdicts == ["ready", "weak"]


def test_three_labelled_rows_are_not_ready(workspace):
    load(workspace, scored([0.1, 0.8, 0.9], [0, 1, 1]), label="human", **ONE)
    model = workspace.calibrate().models["m"]
    assert (model.verdict, model.labels_needed) == ("needs_labels", None)
    assert "Import more rows" in model.sentence


def test_a_used_up_subsample_is_not_taken_for_the_whole_file():
    everything = Batch("drawn", np.arange(40), np.ones(40), 40)
    pool = replace(SMOOTH.pool(40, seed=0), weights=np.full(40, 2500.0), batches=(everything,))
    model = calibrate(pool, Objective()).models["m0"]
    assert model.verdict == "needs_labels"
    assert "sample is used up" in model.sentence


def test_a_group_without_a_cut_of_its_own_is_named(workspace):
    rows = [{**row, "system": "large" if i > 4 else "tiny"} for i, row in enumerate(made_up(300))]
    load(workspace, rows, label="human", group="system", **ONE)
    assert workspace.calibrate(by_group=True).notes[-1].endswith("fewer than 20 rows: tiny.")


@pytest.mark.parametrize(("given", "right"), [("scores", "--distance"), ("distances", "--score")])
def test_a_score_that_points_the_wrong_way_is_named_as_such(workspace, given, right):
    rows = shifted(-2 if given == "scores" else 2)
    load(workspace, rows, label="human", **{"scores": {}, given: {"m": "good"}})
    assert f"import it with {right}" in run(workspace, "calibrate").out
    assert right in run(workspace, "calibrate", "--json").json["models"]["m"]["sentence"]


@pytest.mark.slow
def test_a_score_for_the_drawn_rows_alone_gives_no_figures(workspace):
    rows = made_up(2000)
    spend(workspace, load(workspace, rows, **ONE), 4)
    drawn = {row.id for row in workspace.asked()}
    load(workspace, [r for r in rows if r["id"] in drawn], "b.jsonl", scores={"late": "good"})
    result = workspace.calibrate()
    late = result.models["late"]
    assert (late.threshold, late.precision, late.labels_needed) == (None, None, None)
    assert "score the other rows" in late.sentence
    assert result.recommended == "m"


def test_a_model_that_scored_only_the_easy_rows_is_compared_on_those(workspace):
    rows = made_up(2000)
    for row in rows:
        row["easy"] = row["good"] + 0.5 * row["noise"] if abs(row["good"] - 0.5) > 0.2 else None
    load(workspace, rows, scores={"m": "good", "easy": "easy"}, label="human")
    result = workspace.calibrate()
    assert result.models["easy"].macro_f1.value > result.models["m"].macro_f1.value
    (pair,) = (c for c in result.comparisons if {c.better, c.worse} == {"m", "easy"})
    assert (pair.better, result.recommended) == ("m", "m")


@pytest.mark.slow
def test_the_best_points_are_real_choices(workspace):
    spend(workspace, load(workspace, made_up(3000), **ONE), 4)
    model = workspace.calibrate().models["m"]
    points = np.array([(point.precision, point.recall) for point in model.highlights])
    gaps = np.abs(points[:, None] - points).max(axis=2)[np.triu_indices(3, 1)]
    assert gaps.min() >= 0.03
    assert model.highlights[0].threshold == model.threshold


@pytest.mark.slow
def test_a_number_is_audited_for_the_models_that_it_can_be_meant_for(workspace):
    rows = made_up(300)
    for row in rows:
        row |= {"bm25": 5 + 30 * row["good"], "judge": int(row["good"] > 0.5)}
    load(workspace, rows, scores={n: n for n in ("good", "bm25", "judge")}, label="human")
    workspace.score("lexical:token-f1")

    def audited(at, **options):
        return [name for name, m in workspace.calibrate(at=at, **options).models.items() if m.audit]

    assert (audited(0.8), audited(20), audited(99)) == (["good"], ["bm25"], [])
    assert audited(0.8, model="lexical:token-f1") == ["lexical:token-f1"]
    assert "outside every model's range" in workspace.calibrate(at=99).notes[-1]


def test_many_models_end_in_a_summary_with_every_digit_and_a_lexical_cut_in_words(workspace):
    rows = made_up(400)
    for row in rows:
        row["response"] = f"{row['reference'] if row['good'] > 0.7 else 'other'} answer"
        row["good"] = 0.5 + row["good"] / 1e4
    load(workspace, rows, label="human")
    workspace.score("lexical:token-f1", "lexical:contains")
    result, shown = workspace.calibrate(), run(workspace, "calibrate").out
    best = result.models[result.recommended]
    assert f"Recommended: {result.recommended} >= {best.threshold!r} " in shown.splitlines()[-2]
    assert f">= {result.models['good'].threshold!r} " in shown
    assert "a response passes if it contains a reference" in shown
    assert shown.count("Average precision") == 1


def test_status_advises_scoring_when_new_rows_have_no_score(workspace):
    load(workspace, made_up(100), scores={}, label="human")
    workspace.score("lexical:token-f1")
    assert workspace.status().next_step == "calibrate"
    load(workspace, made_up(50, start=100), "later.jsonl", scores={})
    assert "cutline score" in run(workspace, "status", "--json").json["advice"]
    workspace.score("lexical:token-f1")
    assert workspace.status().next_step == "calibrate"


@pytest.mark.parametrize(
    "call",
    [
        lambda ws: ws.set_objective(None),
        lambda ws: ws.set_objective("f1", confidence="high"),
        lambda ws: ws.set_objective("f1", model=["m"]),
        lambda ws: ws.set_objective("compare:a,b"),
        lambda ws: ws.sample("25"),
        lambda ws: ws.sample(2.5),
        lambda ws: ws.calibrate(at="0.8"),
        lambda ws: ws.calibrate(prevalence="2%"),
        lambda ws: ws.calibrate(model="m"),
        lambda ws: ws.pin("m", "0.8"),
        lambda ws: ws.simulate(budget=None),
    ],
)
def test_a_wrong_call_raises_an_input_error(workspace, call):
    load(workspace, made_up(20), **ONE)
    with pytest.raises(InputError):
        call(workspace)
