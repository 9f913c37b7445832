"""Where every row is labelled, the figures are the plain counts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from benchmarks.labels.pools import synthetic
from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.curve import place_cuts
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Batch, PoolModel
from cutline.workflow.stats.subsample import LIMIT
from support.rows import load, made_up

ROWS = st.lists(st.tuples(st.integers(0, 12), st.booleans()), min_size=2, max_size=40)


def calibrated(rows, objective, distance=False):
    scores, labels = np.array(rows).T
    assume(0 < labels.sum() < len(rows))
    size, sign = len(rows), -1 if distance else 1
    pool = replace(
        synthetic("10% flipped", 0, size),
        models=(PoolModel("m", distance),),
        scores=sign * scores[:, None] / 12,
        labels=labels,
        batches=(Batch("whole", np.arange(size), np.ones(size), size),),
    )
    return scores / 12, labels, calibrate(pool, objective).models["m"]


@pytest.mark.slow
@given(ROWS, st.booleans(), st.sampled_from(["match", "mismatch"]), st.sampled_from([0.5, 1, 2]))
def test_figures_equal_those_of_scikit_learn(rows, distance, positive, beta):
    objective = Objective.parse(f"f:{beta}", positive=positive)
    scores, labels, model = calibrated(rows, objective, distance)
    passed = scores <= model.threshold if distance else scores >= model.threshold
    closeness = -scores if distance else scores
    if positive == "mismatch":
        labels, passed, closeness = 1 - labels, ~passed, -closeness

    assert model.average_precision.value == pytest.approx(
        metrics.average_precision_score(labels, closeness)
    )
    assert model.roc_auc.value == pytest.approx(metrics.roc_auc_score(labels, closeness))
    assert model.f1.value == pytest.approx(metrics.f1_score(labels, passed))
    assert model.macro_f1.value == pytest.approx(
        metrics.f1_score(labels, passed, average="macro", zero_division=0)
    )
    assert model.accuracy.value == pytest.approx(metrics.accuracy_score(labels, passed))
    assert model.kappa.value == pytest.approx(metrics.cohen_kappa_score(labels, passed), abs=1e-9)
    best = max(metrics.fbeta_score(labels, closeness >= cut, beta=beta) for cut in set(closeness))
    assert metrics.fbeta_score(labels, passed, beta=beta) == pytest.approx(best)
    for figure in (model.precision, model.recall, model.f1, model.false_pass_rate):
        assert 0 <= figure.low <= figure.value <= figure.high <= 1
        assert figure.low < figure.high or model.point.pass_rate in (0, 1)


@given(ROWS, st.sampled_from([0.025, 0.5, 3, 40]))
def test_no_cut_costs_less(rows, price):
    scores, labels, model = calibrated(rows, Objective("cost", price))

    def cost(cut):
        return price * np.sum((scores >= cut) > labels) + np.sum((scores >= cut) < labels)

    assert cost(model.threshold) == pytest.approx(min(map(cost, [*scores, 2])))


@given(st.sets(st.floats(-1e6, 1e6, width=32), min_size=1, max_size=20))
def test_each_cut_falls_between_neighbouring_scores(scores):
    distinct = np.array(sorted(scores, reverse=True))
    passed = [np.sum(distinct >= cut) for cut in place_cuts(distinct)]
    assert passed == list(range(len(distinct) + 1))


@pytest.mark.slow
def test_a_labelled_file_beyond_the_subsample_is_still_counted_whole(workspace):
    rows = [{**row, "system": "ab"[i % 2]} for i, row in enumerate(made_up(2 * LIMIT + 500))]
    load(workspace, rows, label="human", group="system")
    model = workspace.calibrate().models["good"]
    labels, scores = ([row[name] for row in rows] for name in ("human", "good"))
    assert model.roc_auc.value == pytest.approx(metrics.roc_auc_score(labels, scores), abs=1e-9)
    assert [group.rows for group in model.groups.values()] == [len(rows) / 2] * 2
