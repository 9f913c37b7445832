"""`load_thresholds`, as a production service uses it."""

import json
import math
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

from cutline import InputError, load_thresholds
from cutline.db import scores as stored
from support.embeddings_server import hashed


def write(workspace, name="good", **changes):
    """The workspace's export, with one model's entry changed."""
    document = json.loads(workspace.export().text)
    document["models"][name].update(changes)
    Path("t.json").write_text(json.dumps(document))
    return load_thresholds("t.json")[name]


def test_it_loads_nothing_outside_the_standard_library(labelled):
    labelled.export("t.json")
    program = """
import sys
before = set(sys.modules)
import cutline
assert cutline.load_thresholds("t.json")["good"].decide([0.0, 1.0]) == ["fail", "pass"]
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "cutline\n"


def test_it_answers_in_kind_and_a_score_at_the_threshold_passes(labelled):
    model = write(labelled, threshold=0.5, band={"fail_at": 0.4, "pass_at": 0.7})
    scores = [0.39, 0.4, 0.49, 0.5, 0.69, 0.7]
    passes, decisions = [False] * 3 + [True] * 3, ["fail", *["review"] * 4, "pass"]
    assert (model.passes(scores), model.decide(tuple(scores))) == (passes, decisions)
    assert model.passes(0.5) is model.passes(np.float32(0.5)) is model.passes(1) is True
    assert model.passes(np.array(scores)).tolist() == passes
    assert model.passes(np.array(scores)).dtype == bool
    assert model.decide(np.reshape(scores, (2, 3))).ravel().tolist() == decisions
    assert model.passes([]) == model.passes(np.array([])).tolist() == []


def test_a_distance_passes_when_it_is_low(distant):
    model = write(distant, "gap", threshold=0.5, band={"fail_at": 0.6, "pass_at": 0.3})
    assert model.passes([0.1, 0.5, 0.51]) == [True, True, False]
    assert model.decide([0.3, 0.31, 0.6, 0.61]) == ["pass", "review", "review", "fail"]


@pytest.mark.parametrize("band", [None, {"fail_at": 0.1, "pass_at": 0.2}])
def test_nothing_is_reviewed_without_a_band_around_the_threshold(labelled, band):
    model = write(labelled, threshold=0.5, band=band)
    assert model.decide([0.15, 0.49, 0.5]) == ["fail", "fail", "pass"]


def test_each_score_is_judged_by_its_groups_cut(grouped):
    grouped.export("t.json", by_group=True)
    model = load_thresholds("t.json").recommended
    between = (model.cut("terse") + model.cut("wordy")) / 2
    assert model.passes(between, group="wordy")
    assert model.cut("new") == model.threshold
    for kind in (list, np.array):
        found = model.decide(kind([between] * 2), group=kind(["terse", "wordy"]))
        assert list(found) == ["fail", "pass"]
    with pytest.raises(InputError, match="as many groups"):
        model.passes([between], group=["terse", "wordy"])


def test_what_is_no_finite_number_is_refused(labelled):
    model = write(labelled)
    for bad in (math.nan, math.inf, None, "0.9", True, 10**400):
        for given in (bad, [bad], np.array([bad])):
            for judge in (model.passes, model.decide):
                with pytest.raises(ValueError, match="finite number"):
                    judge(given)


def test_another_identity_is_refused_naming_both(embedded):
    thresholds = load_thresholds("thresholds.json", expect={"served": "tiny"})
    assert thresholds["served"].expect({"dimensions": 16, "prefix": "query: "})
    for other, words in [
        ("huge", "'served', not 'huge'"),
        ({"dimensions": 256}, "dimensions 16, not dimensions 256"),
        ({"prefix": ""}, "prefix 'query: ', not prefix ''"),
    ]:
        with pytest.raises(InputError, match=words):
            load_thresholds("thresholds.json", expect={"served": other})
    with pytest.raises(InputError, match=r"'served'.* not for 'huge'"):
        thresholds["huge"]
    assert "huge" not in thresholds


def test_a_model_that_was_left_out_gives_the_reason(labelled):
    labelled.export("t.json")
    with pytest.raises(KeyError, match="hardly better than chance"):
        load_thresholds("t.json")["noise"]


def test_texts_score_exactly_as_they_were_calibrated(embedded):
    rows = list(embedded.rows())[:6]
    for name, model in load_thresholds("thresholds.json").items():
        calibrated = stored.read(embedded.store, name)[:6].tolist()
        assert [model.score(row.references, row.response) for row in rows] == calibrated
        assert model.passes(reference="city 1", response="city 1")
        assert model.decide(reference="city 1", response=" ") == "fail"


def test_texts_that_cannot_be_scored_are_refused(embedded):
    model = load_thresholds("thresholds.json")["served"]
    for given, cause in [
        ({"reference": " ", "response": "a"}, "reference is blank"),
        ({"reference": [], "response": ""}, "reference is blank"),
        ({"reference": "a", "response": math.nan}, "must be text"),
        ({"reference": "a"}, "both a reference and a response"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.passes(**given)


def test_imported_scores_cannot_be_computed(labelled):
    with pytest.raises(InputError, match="came ready in a file"):
        write(labelled).score("a", "b")


def test_another_model_under_the_same_name_scores_nothing(embedded, server):
    server.embed = hashed(seed=1)
    with pytest.raises(InputError, match="not the one that was calibrated"):
        load_thresholds("thresholds.json")["served"].score("a", "b")


@pytest.mark.parametrize("name", ["t.json", "t.yaml"])
@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": ', b"\xff\0\1", b'{"a": 1}'])
def test_a_damaged_file_is_named(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is damaged"):
        load_thresholds(name)


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"version": 1,', '"version": 1,,', "line 3 column 16"),
        ('"operator"', '"sign"', "it lacks the key 'operator'"),
        ('"threshold": ', '"threshold": "high", "was": ', "number, not 'high'"),
    ],
)
def test_a_slip_in_editing_is_pointed_out(labelled, before, after, cause):
    Path("t.json").write_text(labelled.export().text.replace(before, after))
    with pytest.raises(InputError, match=cause):
        load_thresholds("t.json")


def test_a_missing_file_and_a_newer_one_say_so():
    with pytest.raises(InputError, match=r"Cannot read t\.json"):
        load_thresholds("t.json")
    Path("t.json").write_text('{"format": "cutline-thresholds", "version": 2}')
    with pytest.raises(InputError, match=r"version 2 .* Upgrade"):
        load_thresholds("t.json")


def test_no_damage_to_a_field_ends_in_another_kind_of_error(labelled):
    document = json.loads(labelled.export().text)
    for key in document["models"]["good"]:
        for junk in (None, "x", [1], {"x": 1}, math.nan):
            damaged = deepcopy(document)
            damaged["models"]["good"][key] = junk
            Path("t.json").write_text(json.dumps(damaged))
            with suppress(InputError):
                assert load_thresholds("t.json")["good"].decide([-5, 5]) == ["fail", "pass"]


def test_keys_from_a_later_release_are_ignored(labelled):
    assert write(labelled, invented={"later": True}).passes(1.0)
