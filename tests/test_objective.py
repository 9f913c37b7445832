import pytest

from cutline import InputError
from cutline.workflow.stats.objective import Objective


@pytest.mark.parametrize(
    "spec",
    [
        "macro-f1",
        "false-pass:0.05",
        "rates",
        'compare:My Run,"b, c"',
        "f1",
        "f:2",
        "precision:0.9",
        "recall:0.95",
        "cost:false-pass=40",
        "cost:false-fail=3",
    ],
)
def test_an_objective_survives_being_stored(spec):
    objective = Objective.parse(spec, positive="mismatch", prevalence=0.1, model="e5")
    assert objective.spec == spec
    assert Objective.parse(**objective.to_dict()) == objective


def test_a_bare_cost_prices_a_missed_positive():
    assert Objective.parse("cost:40").spec == "cost:false-fail=40"
    assert Objective.parse("cost:40", positive="mismatch").spec == "cost:false-pass=40"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("accuracy", "not an objective"),
        ("precision", "needs a number"),
        ("precision:90", "between 0 and 1"),
        ("false-pass:5", "between 0 and 1"),
        ("compare:a", "two groups"),
        ("compare:a,a", "two different"),
        ("f:nan", "above 0"),
        ("cost:wrong=2", "not an objective"),
    ],
)
def test_a_bad_objective_names_the_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        Objective.parse(spec)
