"""Rates are unbiased and their intervals hold, whatever the grader and however labels came."""

from dataclasses import replace

import numpy as np
import pytest

from cutline.workflow.stats.pool import Batch, PoolModel
from cutline.workflow.stats.rates.prediction import predict
from cutline.workflow.stats.rates.rates import estimate_rates
from cutline.workflow.stats.rates.sample import Sample
from support.systems import label_batch, labelled, systems, unlabelled


def rates_of(pool):
    return estimate_rates(Sample(pool), 0.9)


def wholly_labelled(truth):
    rows = np.arange(len(truth))
    return replace(truth, batches=(Batch("whole", rows, np.ones(len(rows)), len(rows)),))


def declared_random(truth, seed, size=100):
    rows = np.random.default_rng(seed).permutation(len(truth))[:size]
    labels = np.where(np.isin(truth.text_ids, truth.text_ids[rows]), truth.labels, -1)
    batch = Batch("random", rows, np.full(size, size / len(truth)), len(truth))
    return replace(truth, labels=labels, batches=(batch,))


def late_run(truth, seed):
    pool = labelled(truth, "rates", seed, batches=2, rows=len(truth) // 2)
    return label_batch(truth, label_batch(truth, pool, "rates", seed), "rates", seed)


def by(objective, **options):
    return lambda truth, seed: labelled(truth, objective, seed, **options)


def hard_rows_skipped(truth, seed):
    skips = (truth.labels == 0) & (np.random.default_rng(1).random(len(truth)) < 0.4)
    return labelled(truth, "rates", seed, skips=skips)


def with_slow_model(objective, scored):
    """A second, sharp score, which only the `scored` share of the rows and the drawn ones have."""

    def label(truth, seed):
        rng = np.random.default_rng([seed, 1])
        keys = rng.permutation(len(truth)).astype(np.uint64)
        sharp = 4 * truth.labels + rng.standard_normal(len(truth))

        def rescored(pool):
            has = (keys < scored * len(pool)) | pool.chosen
            scores = np.column_stack([truth.scores, np.where(has, sharp, np.nan)])
            models = (*truth.models, PoolModel("slow"))
            return replace(pool, models=models, scores=scores, sample_keys=keys)

        pool = rescored(unlabelled(truth))
        for _ in range(4):
            pool = rescored(label_batch(truth, pool, objective, seed))
        return pool

    return label


SCENARIOS = {
    "a score for a sample": (systems([0.85, 0.4], 800, signal=0), with_slow_model("rates", 0.25)),
    "thresholds on a sample": (systems([0.85, 0.4], 800, signal=0), with_slow_model("f1", 0.25)),
    "a score for drawn rows only": (systems([0.85, 0.4], signal=0), with_slow_model("rates", 0)),
    "a useless grader": (systems([0.8, 0.5], signal=0), by("rates")),
    "a grader that is the wrong way round": (systems([0.8, 0.5], signal=-2), by("rates")),
    "a grader that favours the worse system": (systems([0.8, 0.8, 0.5], favour=3), by("rates")),
    "ten labels a group": (systems([0.8] * 9 + [0.5], 100, favour=2), by("rates")),
    "rates near 0 and 1": (systems([0.01, 0.98], signal=1), by("rates")),
    "half-answered batches": (systems([0.8, 0.5], favour=2), by("rates", answered=12)),
    "a run imported later": (systems([0.8, 0.3], favour=3, shared=0.7), late_run),
    "a declared random sample": (systems([0.8, 0.8, 0.3], shared=0.5), declared_random),
    "labels for thresholds": (systems([0.8, 0.5], favour=2), by("macro-f1")),
    "labels for a target": (systems([0.8, 0.5], favour=1, shared=0.5), by("precision:0.9")),
    "labels for a comparison": (systems([0.8, 0.5], favour=2, shared=0.8), by("compare:a,b")),
    "wrong answers skipped": (systems([0.8, 0.5]), hard_rows_skipped),
}


def replayed(scenario, seeds):
    """(seeds, groups): each rate's error, and whether the interval for these rows holds it."""
    truth, label = SCENARIOS[scenario]
    true = np.bincount(truth.groups, truth.labels) / np.bincount(truth.groups)
    found = [rates_of(label(truth, seed)).groups.values() for seed in range(seeds)]
    value, low, high = np.array([[(r.value, r.file_low, r.file_high) for r in f] for f in found]).T
    return value.T - true, (true + 1e-9 >= low.T) & (true - 1e-9 <= high.T)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_rate_is_unbiased_and_covered(scenario):
    errors, covered = replayed(scenario, 60)
    assert covered.mean() >= 0.84
    assert covered.mean(axis=0).min() >= 0.78
    if scenario != "wrong answers skipped":
        assert (np.abs(errors.mean(axis=0)) <= 0.01 + 3 * errors.std(axis=0) / 60**0.5).all()


def test_a_favoured_system_is_not_pulled_up():
    errors, covered = replayed("a grader that favours the worse system", 25)
    assert abs(errors[:, -1].mean()) < 0.04
    assert covered.mean() >= 0.84


def test_equal_probabilities_give_equal_weights_across_batches():
    truth = systems([0.5], 60)
    batches = tuple(
        Batch("drawn", np.arange(start, stop), np.full(stop - start, share), 60)
        for start, stop, share in ((0, 10, 10 / 60), (10, 15, 5 / 50), (15, 40, 25 / 45))
    )
    pool = replace(truth, labels=np.where(np.arange(60) < 40, truth.labels, -1), batches=batches)
    assert Sample(pool).represented == pytest.approx([0.5] * 40 + [0] * 20)


def test_a_label_hardly_moves_its_own_prediction():
    pool = systems([0.7, 0.5], 100)
    rows, labels = np.arange(200), np.where(np.arange(200) % 4, np.nan, pool.labels)
    together = predict(pool, rows, labels, rows)
    for row in range(0, 200, 20):
        without = predict(pool, rows, np.where(rows == row, np.nan, labels), rows)
        assert together[row] == pytest.approx(without[row], abs=0.03)


def test_without_labels_any_rate_is_possible():
    rates = rates_of(unlabelled(systems([0.8, 0.5])))
    assert not rates.settled
    for rate in (rates.overall, *rates.groups.values()):
        assert (rate.low, rate.high, rate.labels) == pytest.approx((0, 1, 0))


@pytest.mark.parametrize("objective", ["rates", "compare:a,b", "macro-f1"])
def test_labelling_every_row_gives_the_exact_rates(objective):
    truth = systems([0.8, 0.5], 40, shared=0.3)
    rates = rates_of(labelled(truth, objective, 0, batches=3))
    assert rates.settled
    for group, rate in enumerate(rates.groups.values()):
        true = truth.labels[truth.groups == group].mean()
        assert (rate.value, rate.file_low, rate.file_high) == pytest.approx((true,) * 3)


def test_a_wholly_labelled_file_has_wilsons_interval():
    truth = replace(systems([0.5], 80), labels=(np.arange(80) < 29).astype(int))
    rate = rates_of(wholly_labelled(truth)).overall
    assert (rate.value, rate.low, rate.high) == pytest.approx((0.3625, 0.2800, 0.4540), abs=1e-3)


def test_all_right_is_not_certainty():
    rate = rates_of(wholly_labelled(systems([1.0], 30))).overall
    assert (rate.value, rate.high) == pytest.approx((1, 1))
    assert 0.9 < rate.low < 0.93


def test_answers_that_agree_on_a_question_count_as_one():
    apart = systems([0.6] * 5, 100)
    alike = replace(apart, labels=np.tile(apart.labels[:100], 5))
    narrow, wide = (rates_of(wholly_labelled(pool)).overall for pool in (apart, alike))
    assert (wide.high - wide.low) / (narrow.high - narrow.low) == pytest.approx(5**0.5, rel=0.15)


def test_a_new_run_shares_labels_and_its_new_answers_may_be_anything():
    truth = systems([0.9, 0.0], favour=4, shared=0.8)
    pool = labelled(truth, "rates", 0, rows=400)
    rates = rates_of(pool)
    assert 60 < rates.groups["b"].labels < 100
    assert rates.groups["b"].file_high - rates.groups["b"].file_low > 0.2
    assert rates.groups["b"].low < truth.labels[400:].mean() < rates.groups["b"].high
    assert "80 of the answers" in rates.notes[0]
    assert np.mean(label_batch(truth, pool, "rates", 0).batches[-1].rows >= 400) > 2 * 80 / 480


def test_labels_of_unknown_origin_do_not_count():
    truth = systems([0.8])
    picked = replace(truth, labels=np.where(truth.labels == 0, 0, -1))
    assert rates_of(picked).overall == rates_of(unlabelled(truth)).overall


def test_the_forecast_of_labels_is_about_right():
    truth = systems([0.7, 0.6], 2000)
    pool = labelled(truth, "rates", 0)
    forecast, spent = rates_of(pool).labels_needed, 0
    while not rates_of(pool).settled:
        pool, spent = label_batch(truth, pool, "rates", 0), spent + 25
    assert 0.5 < spent / forecast < 2
