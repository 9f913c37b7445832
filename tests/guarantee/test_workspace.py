"""Targets as a user meets them."""

import re
from pathlib import Path

import numpy as np
import pytest
from guarantee.sources import SMOOTH

from cutline.workflow.stats.objective import Objective
from support.data import write_jsonl
from support.rows import load, made_up

pytestmark = pytest.mark.slow


def label(workspace, truth, *sizes):
    for size in sizes:
        workspace.add_labels({row.id: bool(truth[row.id]) for row in workspace.sample(size)})


def result(workspace, model="good"):
    return workspace.calibrate().models[model]


def assert_certified(workspace, model="good", sign=1):
    found, objective = result(workspace, model), workspace.objective
    assert found.verdict == "ready"
    assert f"at least {objective.value:.0%}" in found.guarantee
    assert SMOOTH.truth(objective, sign * found.threshold) >= objective.value


@pytest.fixture
def truth(workspace):
    return load(workspace, made_up(2000))


@pytest.mark.parametrize("spec", ["precision:0.9", "recall:0.9"])
@pytest.mark.parametrize("positive", ["match", "mismatch"])
def test_a_target_needs_labels_and_is_then_certified(workspace, truth, spec, positive):
    workspace.set_objective(spec, positive=positive, model="good")
    label(workspace, truth, 10)
    early = result(workspace)
    assert (early.verdict, early.threshold, early.guarantee) == ("needs_labels", None, None)
    assert 10 <= early.labels_needed <= 300
    label(workspace, truth, 40, 50, 50)
    assert_certified(workspace)


def test_a_distance_is_certified_in_its_own_units(workspace):
    records = [{**row, "far": -row["good"]} for row in made_up(2000)]
    truth = load(workspace, records, scores={}, distances={"far": "far"})
    workspace.set_objective("precision:0.9")
    label(workspace, truth, 50, 50, 50)
    assert result(workspace, "far").operator == "<="
    assert_certified(workspace, "far", sign=-1)


def test_labels_go_to_the_model_that_can_reach_the_target(workspace, truth):
    workspace.set_objective("precision:0.9")
    label(workspace, truth, 50, 50, 50, 50)
    assert workspace.calibrate().recommended == "good"
    assert_certified(workspace)
    assert result(workspace, "noise").guarantee is None


def test_a_useless_score_cannot_reach_the_target(workspace, truth):
    workspace.set_objective("precision:0.9", model="noise")
    label(workspace, truth, 50, 50, 50, 50)
    found = result(workspace, "noise")
    assert (found.verdict, found.threshold) == ("unreachable", None)


@pytest.mark.parametrize("answer", ["unsure", "skipped", "withdrawn"])
def test_a_drawn_row_without_a_label_counts_against_the_target(workspace, truth, answer):
    workspace.set_objective("precision:0.9", model="good")
    label(workspace, truth, 50, 50)
    assert_certified(workspace)
    pool = workspace.pool()
    doubted = [row.id for row in workspace.rows(pool.numbers[pool.counted][::3].tolist())]
    workspace.add_labels(dict.fromkeys(doubted, answer))
    assert result(workspace).threshold is None
    workspace.add_labels({id_: bool(truth[id_]) for id_ in doubted})
    assert_certified(workspace)


def test_a_target_can_follow_f1_and_then_be_lowered(workspace, truth):
    label(workspace, truth, 25, 25)
    workspace.set_objective("precision:0.9", model="good")
    assert result(workspace).threshold is None
    label(workspace, truth, 50, 50, 50)
    assert_certified(workspace)
    strict = result(workspace).threshold
    workspace.set_objective("precision:0.8", model="good")
    assert_certified(workspace)
    assert result(workspace).threshold <= strict


def test_more_confidence_never_loosens_the_cut(workspace, truth):
    workspace.set_objective("precision:0.8", model="good")
    label(workspace, truth, 50, 50, 50)
    cuts = []
    for confidence in (0.5, 0.9, 0.95):
        workspace.set_objective("precision:0.8", model="good", confidence=confidence)
        cuts.append(result(workspace).threshold)
    assert cuts == sorted(cuts)
    assert cuts[0] < cuts[-1]


def test_a_wholly_labelled_file_is_certified_short_of_its_plain_counts(workspace):
    load(workspace, made_up(2000), label="human")
    workspace.set_objective("precision:0.9")
    assert_certified(workspace)
    assert result(workspace).precision.value > 0.92
    workspace.set_objective("precision:0.7", prevalence=0.1)
    assert_certified(workspace)
    assert "with 10% matches" in result(workspace).guarantee


def test_a_few_perfect_rows_prove_nothing(workspace):
    load(
        workspace, [{**row, "human": int(row["good"] > 0.5)} for row in made_up(20)], label="human"
    )
    workspace.set_objective("precision:0.9")
    found = result(workspace)
    assert (found.verdict, found.threshold, found.labels_needed) == ("needs_labels", None, None)


@pytest.mark.parametrize("random", [True, False])
def test_imported_labels_count_only_as_a_uniform_sample(workspace, truth, random):
    given = [{"id": id_, "label": truth[id_]} for id_ in list(truth)[:500]]
    workspace.import_labels(
        write_jsonl(Path("l.jsonl"), given), id="id", label="label", random=random
    )
    workspace.set_objective("precision:0.8")
    assert (result(workspace).guarantee is not None) == random


def test_a_labelled_file_does_not_vouch_for_a_later_one(workspace):
    load(workspace, made_up(1000), label="human")
    workspace.set_objective("precision:0.9", model="good")
    assert_certified(workspace)
    truth = load(workspace, made_up(3000, seed=1, start=1000), "later.jsonl")
    assert result(workspace).threshold is None
    label(workspace, truth, 50, 50, 50)
    assert_certified(workspace)


def test_a_labelled_file_of_another_kind_blocks_a_certificate(workspace):
    load(workspace, [{**row, "human": 1 - row["human"]} for row in made_up(500)], label="human")
    truth = load(workspace, made_up(2000, seed=1, start=500), "later.jsonl")
    workspace.set_objective("precision:0.9", model="good")
    label(workspace, truth, 100, 100, 100)
    assert result(workspace).guarantee is None


def test_models_may_come_and_go(workspace, truth):
    workspace.set_objective("precision:0.8", model="good")
    label(workspace, truth, 50, 50)
    before = result(workspace).threshold
    load(workspace, made_up(2000), "again.jsonl", scores={"copy": "good"})
    assert result(workspace).threshold == before is not None
    workspace.forget("good")
    workspace.set_objective("precision:0.8", model="copy")
    assert result(workspace, "copy").threshold is None
    label(workspace, truth, 60, 60, 60)
    assert_certified(workspace, "copy")


@pytest.mark.parametrize("positive", ["match", "mismatch"])
def test_a_limit_on_false_passes_holds_whatever_the_positive_class(workspace, truth, positive):
    workspace.set_objective("false-pass:0.1", positive=positive, model="good")
    label(workspace, truth, 50, 50, 50)
    found = result(workspace)
    assert found.verdict == "ready"
    assert "at most 10% of the mismatches will pass" in found.guarantee
    assert f"fails {found.point.false_fail_rate:.0%} of the right answers" in found.sentence
    assert 0.9 <= SMOOTH.truth(Objective("recall", positive="mismatch"), found.threshold) < 0.999


def test_a_forgotten_model_does_not_free_its_share_of_alpha(workspace):
    records, cuts = made_up(1500), []
    workspace.set_objective("precision:0.9")
    for turn in range(6):  # The same ranking each time, so only the share of alpha differs.
        shifted = [{**row, "good": row["good"] + turn} for row in records]
        load(workspace, shifted, scores={"m": "good"}, label="human")
        cuts.append(result(workspace, "m").threshold - turn)
        workspace.forget("m")
    assert cuts[1:3] == pytest.approx(cuts[:2], abs=1e-6)
    assert cuts[5] > cuts[0] + 0.005


@pytest.mark.parametrize("drawn", [True, False])
def test_a_certificate_stands_when_a_missing_score_is_filled_in(workspace, drawn):
    records = made_up(2000)
    options = {"scores": {"good": "good"}, "label": None if drawn else "human"}
    truth = load(workspace, [{**records[0], "good": None}, *records[1:]], **options)
    workspace.set_objective("precision:0.8")
    label(workspace, truth, 50, 50)
    before = result(workspace).threshold
    load(workspace, records, "again.jsonl", **options)
    assert (result(workspace).threshold, result(workspace).unscored) == (before, 0)
    assert_certified(workspace)


def test_the_user_is_told_why_a_certificate_has_lapsed(workspace, truth):
    workspace.set_objective("precision:0.8", model="good")
    label(workspace, truth, 50, 50)
    load(workspace, made_up(500, seed=1, start=2000), "later.jsonl")
    assert "a tenth of the rows have arrived" in workspace.calibrate().notes[-1]
    label(workspace, truth | load(workspace, made_up(500, seed=1, start=2000), "later.jsonl"), 10)
    load(workspace, [{**row, "good": row["good"] ** 2} for row in made_up(2000)], "other.jsonl")
    assert "scores have changed" in workspace.calibrate().notes[-1]


def test_a_hopeless_target_is_called_early_and_a_nearer_one_named(workspace):
    flips = np.random.default_rng(5).random(3000) < 0.08
    records = [
        {**r, "human": r["human"] ^ int(f)} for r, f in zip(made_up(3000), flips, strict=True)
    ]
    truth = load(workspace, records, scores={"good": "good"})
    workspace.set_objective("precision:0.98")
    label(workspace, truth, 50, 50)
    found = result(workspace)
    assert (found.threshold, found.labels_needed) == (None, None)
    assert re.search(r"A proof of precision:0\.(8|85|9) is in sight", found.sentence)
    assert workspace.calibrate().settled


def test_a_certified_cut_that_passes_every_row_is_weak(workspace):
    truth = load(workspace, made_up(1000), scores={"good": "good"})
    workspace.set_objective("precision:0.2")
    label(workspace, truth, 100)
    found = result(workspace)
    assert found.point.pass_rate > 0.99
    assert (found.verdict, found.exportable) == ("weak", False)
