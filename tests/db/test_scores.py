import numpy as np
import pytest

from cutline import InputError
from cutline.db import scores, settings
from cutline.db.records import Model
from support.rows import load, made_up

MODEL = Model("m", {"kind": "openai", "dimensions": 256})


def test_scattered_writes_read_back_exactly(workspace):
    load(workspace, made_up(9000))
    rng, expected = np.random.default_rng(0), np.full(9000, np.nan)
    for _ in range(5):
        numbers, values = rng.choice(9000, 700, replace=False), rng.random(700)
        scores.write(workspace.store, MODEL, numbers, values)
        expected[numbers] = values
    np.testing.assert_array_equal(scores.read(workspace.store, "m"), expected)

    revision = settings.revision(workspace.store)
    scores.write(workspace.store, MODEL, numbers, values)
    assert settings.revision(workspace.store) == revision


def test_one_name_never_holds_the_scores_of_two_identities(workspace):
    load(workspace, made_up(2))
    scores.write(workspace.store, MODEL, [0], [0.5])
    with pytest.raises(InputError, match=r"dimensions 256.*dimensions 512"):
        scores.write(workspace.store, Model("m", {"kind": "openai", "dimensions": 512}), [1], [0.5])
