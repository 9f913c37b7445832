"""Inputs with known right results, through the command line."""

from pathlib import Path

import numpy as np
import pytest

from support.cli import cutline, installed
from support.data import shared, write_jsonl
from support.rows import scored


def near(*figures, places=5):
    return pytest.approx(figures, abs=0.6 * 10**-places)


def values(result, *names):
    return tuple(result[name]["value"] for name in names)


def import_scored(scores, labels, run=cutline):
    path = write_jsonl(Path("rows.jsonl"), scored(scores, labels))
    assert run("import", path, "--score", "m=good", "--label", "human").status == 0
    assert run("objective", "f1").status == 0


def calibrated(*options, run=cutline):
    return run("calibrate", "--json", *options).json["models"]["m"]


@pytest.mark.slow
def test_a_practitioners_run():
    article = shared("article")
    for name in ("3-small", "ada-002"):
        done = installed("import", article / f"{name}.json", "--score", f"{name}=semantic_score")
        assert done.status == 0, done.err
    labels = article / "exact_match.json"
    assert installed("labels", "import", labels, "--id", "qid", "--label", "ispass").status == 0

    assert installed("objective", "f1").status == 0

    result = installed("calibrate", "--json").json
    ada, small = result["models"]["ada-002"], result["models"]["3-small"]
    assert (result["rows"], result["labels"]) == (80, 80)
    assert values(ada, "average_precision") == near(0.99209)
    assert values(small, "average_precision") == near(0.98675)
    assert [(p["f1"], p["precision"], p["recall"]) for p in ada["highlights"]] == [
        near(0.95082, 0.90625, 1),
        near(0.94915, 0.93333, 0.96552),
        near(0.94545, 1, 0.89655),
    ]
    assert [(p["f1"], p["precision"], p["recall"]) for p in small["highlights"]] == [
        near(0.93333, 0.90323, 0.96552),
        near(0.93103, 0.93103, 0.93103),
        near(0.92593, 1, 0.86207),
    ]
    assert 0.96430 < ada["threshold"] <= 0.96514
    assert 0.85579 < small["threshold"] <= 0.94736
    (pair,) = (it for it in result["comparisons"] if "blend" not in (it["better"], it["worse"]))
    assert not pair["distinguishable"]

    for at, for_small, for_ada in [
        (0.856, near(0.90323, 0.96552), near(0.76316, 1)),
        (0.968, near(0.92857, 0.89655), near(0.93333, 0.96552)),
    ]:
        models = installed("calibrate", "--json", "--at", at).json["models"]
        assert values(models["3-small"]["audit"], "precision", "recall") == for_small
        assert values(models["ada-002"]["audit"], "precision", "recall") == for_ada


@pytest.mark.slow
def test_a_rare_positive_class():
    rows = np.diff([0, 5, 9, 15, 25, 35, 79, 141, 2000])
    positives = np.diff([0, 5, 8, 11, 14, 14, 18, 21, 24])
    scores = np.repeat([0.9, 0.7, 0.5, 0.3, 0.15, 0.05, 0.02, 0.001], rows)
    labels = np.concatenate([np.arange(n) < k for n, k in zip(rows, positives, strict=True)])
    import_scored(scores, labels, installed)

    model = calibrated("--at", 0.5, run=installed)
    point = model["audit"]["point"]
    assert list(point["confusion"].values()) == [11, 4, 13, 1972]
    assert (point["precision"], point["recall"], point["f1"]) == near(0.733, 0.458, 0.564, places=3)
    assert model["chance_precision"] == pytest.approx(0.012)
    assert 0.15 < model["threshold"] <= 0.3
    assert values(model, "f1") == near(0.571, places=3)
    shown = installed("calibrate", "--at", 0.5).out
    assert all(text in shown for text in ("99.15%", "98.80%", "chance 0.012", "chance 0.5"))

    for price, below, above, cost in [(40, 0.001, 0.02, 240), (2, 0.3, 0.5, 30)]:
        installed("objective", f"cost:false-fail={price}")
        model = calibrated(run=installed)
        counts = model["point"]["confusion"]
        assert below < model["threshold"] <= above
        assert price * counts["failed_matches"] + counts["passed_mismatches"] == cost


def test_prevalence_corrects_a_balanced_file():
    import_scored(np.repeat([0.9, 0.1, 0.9, 0.1], [50, 50, 10, 90]), np.repeat([1, 0], 100))
    assert values(calibrated("--at", 0.5)["audit"], "precision") == near(0.833, places=3)
    cutline("objective", "f1", "--prevalence", 0.012)
    assert values(calibrated("--at", 0.5)["audit"], "precision") == near(0.057, places=3)


@pytest.mark.parametrize(
    ("scores", "labels", "f1", "lowest_passed"),
    [
        ([0.5, 0.5], [1, 0], 2 / 3, 0.5),
        ([0.5, 0.5], [0, 1], 2 / 3, 0.5),
        ([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1], 0.8, 0.35),
        ([0.3, 0.4, 0.5, 0.6, 0.7, 0.8], [0, 1, 1, 0, 1, 0], 0.75, 0.4),
    ],
)
def test_the_best_cut_of_a_tiny_file(scores, labels, f1, lowest_passed):
    import_scored(scores, labels)
    model = calibrated()
    assert values(model, "f1") == near(f1)
    assert min(score for score in scores if score >= model["threshold"]) == lowest_passed


def test_one_class_gives_no_threshold():
    import_scored([0.1, 0.2, 0.3, 0.4], [0, 0, 0, 0])
    model = calibrated()
    assert (model["verdict"], model["threshold"]) == ("needs_labels", None)
    assert "match" in model["sentence"]
    assert cutline("export").status == 1


def test_a_model_added_after_labelling_uses_the_labels_already_there():
    import_scored([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1])
    cutline("import", "rows.jsonl", "--distance", "later=good")
    later = cutline("calibrate", "--json").json["models"]["later"]
    assert (later["operator"], values(later, "f1")) == ("<=", near(2 / 3))
