"""How often the drift check raises the alarm, on seeded samples."""

import numpy as np
import pytest

from cutline.workflow.runtime.drift import Sample, baseline, compare, fisher_p_value, question_code

SOURCES = {
    "smooth": lambda normal: normal,
    "tied": lambda normal: np.round(normal),
    "rare": lambda normal: (normal > 2).astype(float),
    "constant": lambda normal: 0 * normal,
}


def draw(rng, size, source="smooth", answers=1, shift=0.0):
    """Each question has several `answers`, whose scores are much alike."""
    questions = np.arange(size) // answers
    normal = 0.9 * rng.normal(size=size)[questions] + 0.44 * rng.normal(size=size) + shift
    scores = SOURCES[source](normal)
    return Sample(scores, scores >= 0.5, questions)


def alarms(before, after, runs=200, shift=0.0, **source):
    rng = np.random.default_rng(0)

    def alarm():
        known = baseline(draw(rng, before, **source), np.ones(before))
        return compare(known, draw(rng, after, shift=shift, **source)).drifted

    return np.mean([alarm() for _ in range(runs)])


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(("before", "after", "answers"), [(80, 5000, 1), (300, 2000, 8)])
def test_false_alarms_stay_under_5_percent(source, before, after, answers):
    assert alarms(before, after, source=source, answers=answers) <= 0.05


def test_a_shift_that_matters_is_caught():
    assert alarms(1000, 1000, runs=50, shift=0.4) > 0.95
    assert alarms(2000, 2000, runs=50, shift=0.6, source="rare") > 0.95


def test_a_trifling_shift_passes_however_many_rows_show_it():
    assert alarms(100_000, 100_000, runs=2, shift=0.08) == 0


def test_rounding_noise_does_not_split_ties():
    rng = np.random.default_rng(0)
    sample = draw(rng, 5000, "tied")
    jittered = sample._replace(scores=sample.scores + rng.normal(0, 1e-6, 5000))
    assert compare(baseline(sample, np.ones(5000)), jittered).gap < 0.01


def test_a_few_recurring_references_do_not_blunt_the_check():
    sample = draw(np.random.default_rng(0), 900, answers=300)
    codes = np.array([question_code("", (reference,)) for reference in ("yes", "no", "maybe")])
    unasked = sample._replace(questions=codes[sample.questions])
    assert baseline(unasked, np.ones(900)).effective_rows == 900


def test_many_answers_to_a_few_questions_raise_few_false_alarms():
    assert alarms(100, 2000, answers=25) <= 0.05


def test_fishers_test_agrees_with_scipys():
    from scipy.stats import fisher_exact

    rng = np.random.default_rng(0)
    for rows, other_rows in rng.integers(1, 300, size=(40, 2)).tolist():
        hits, other_hits = (int(rng.binomial(size, 0.2)) for size in (rows, other_rows))
        expected = fisher_exact([[hits, rows - hits], [other_hits, other_rows - other_hits]]).pvalue
        assert fisher_p_value(hits, rows, other_hits, other_rows) == pytest.approx(expected)


def test_fewer_right_answers_explain_a_drift_and_another_scale_does_not():
    rng = np.random.default_rng(0)

    def answers(match_rate, shift=0.0):
        right = rng.random(2000) < match_rate
        scores = rng.normal(size=2000) + 4 * right + shift
        return Sample(scores, scores >= 2, np.arange(2000)), right.astype(float)

    sample, right = answers(0.8)
    known = baseline(sample, np.ones(2000), right)
    worse, shifted = compare(known, answers(0.4)[0]), compare(known, answers(0.8, shift=-1)[0])
    assert (worse.drifted, worse.unexplained, shifted.unexplained) == (True, False, True)
