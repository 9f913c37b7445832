import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.workflow.stats.sampling_design import pivotal_sample, rate, spread_sample

VALUES = st.lists(st.floats(0.01, 100), min_size=2, max_size=40).map(np.array)


def probabilities_of(values, size):
    return np.minimum(values * rate(values, size), 1)


def along_a_line(probabilities, rng):
    places = np.arange(len(probabilities))
    return pivotal_sample(probabilities, abs(places[:, None] - places), rng)


@pytest.mark.parametrize("sample", [spread_sample, along_a_line])
@given(values=VALUES, size=st.integers(1, 50))
def test_a_sample_has_the_size_asked_for(sample, values, size):
    probabilities = probabilities_of(values, size)
    taken = sample(probabilities, np.random.default_rng(size))
    assert len(set(taken)) == len(taken) == min(size, len(values))
    assert set(np.flatnonzero(probabilities == 1)) <= set(taken)


@pytest.mark.parametrize("sample", [spread_sample, along_a_line])
def test_rows_are_drawn_at_their_stated_probability(sample):
    rng = np.random.default_rng(0)
    probabilities = probabilities_of(rng.exponential(size=12), 4)
    drawn = np.concatenate([sample(probabilities, rng) for _ in range(3000)])
    assert np.bincount(drawn, minlength=12) / 3000 == pytest.approx(probabilities, abs=0.03)


def test_a_pivotal_sample_takes_one_row_from_each_cluster():
    clusters = np.arange(40) % 8
    distances = (clusters[:, None] != clusters) * 1.0
    taken = pivotal_sample(np.full(40, 0.2), distances, np.random.default_rng(0))
    assert sorted(clusters[taken]) == list(range(8))
