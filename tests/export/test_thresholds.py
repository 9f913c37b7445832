"""`load_thresholds`, as a production service uses it."""

import json
import math
import pickle
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

from cutline import InputError, load_thresholds
from cutline.workflow.runtime.testing import assert_passes
from support.embeddings_server import hashed


@pytest.fixture
def text(exported):
    """The contents of a thresholds file with the imported model `good`."""
    exported("labelled", model=["good", "noise"])
    return Path("thresholds.json").read_text()


def write(text, name="good", **changes):
    """That file, with one model's entry changed."""
    document = json.loads(text)
    document["models"][name].update(changes)
    Path("t.json").write_text(json.dumps(document))
    return load_thresholds("t.json")[name]


def test_it_loads_nothing_outside_the_standard_library(text):
    write(text)
    program = """
import sys
before = set(sys.modules)
import cutline
assert cutline.load_thresholds("t.json")["good"].decide([0.0, 1.0]) == ["fail", "pass"]
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "cutline\n"


def test_it_answers_in_kind_and_a_score_at_the_threshold_passes(text):
    model = write(text, threshold=0.5, band={"fail_at": 0.4, "pass_at": 0.7})
    scores = [0.39, 0.4, 0.49, 0.5, 0.69, 0.7]
    passes, decisions = [False] * 3 + [True] * 3, ["fail", *["review"] * 4, "pass"]
    assert (model.passes(scores), model.decide(tuple(scores))) == (passes, decisions)
    assert model.passes(0.5) is model.passes(np.float32(0.5)) is model.passes(1) is True
    assert model.passes(np.array(scores)).tolist() == passes
    assert model.passes(np.array(scores)).dtype == bool
    assert model.decide(np.reshape(scores, (2, 3))).ravel().tolist() == decisions
    assert model.passes([]) == model.passes(np.array([])).tolist() == []


def test_a_distance_passes_when_it_is_low(exported):
    exported("distant", model="gap")
    model = write(
        Path("thresholds.json").read_text(),
        "gap",
        threshold=0.5,
        band={"fail_at": 0.6, "pass_at": 0.3},
    )
    assert model.passes([0.1, 0.5, 0.51]) == [True, True, False]
    assert model.decide([0.3, 0.31, 0.6, 0.61]) == ["pass", "review", "review", "fail"]


@pytest.mark.parametrize("band", [None, {"fail_at": 0.1, "pass_at": 0.2}])
def test_nothing_is_reviewed_without_a_band_around_the_threshold(text, band):
    model = write(text, threshold=0.5, band=band)
    assert model.decide([0.15, 0.49, 0.5]) == ["fail", "fail", "pass"]


def test_each_score_is_judged_by_its_groups_cut(exported):
    model = exported("grouped", model="good", by_group=True).recommended
    between = (model.cut("terse") + model.cut("wordy")) / 2
    assert model.passes(between, group="wordy")
    assert model.cut("new") == model.threshold
    for kind in (list, np.array):
        found = model.decide(kind([between] * 2), group=kind(["terse", "wordy"]))
        assert list(found) == ["fail", "pass"]
    with pytest.raises(InputError, match="as many groups"):
        model.passes([between], group=["terse", "wordy"])


def test_what_is_no_finite_number_is_refused(text):
    model = write(text)
    for bad in (math.nan, math.inf, None, "0.9", True, 10**400):
        for given in (bad, [bad], np.array([bad])):
            for judge in (model.passes, model.decide):
                with pytest.raises(ValueError, match="finite number"):
                    judge(given)


def test_another_identity_is_refused_naming_both(computed):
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


def test_a_model_that_was_left_out_gives_the_reason(text):
    write(text)
    with pytest.raises(KeyError, match="hardly better than chance"):
        load_thresholds("t.json")["noise"]


def test_texts_score_exactly_as_they_were_calibrated(embedded):
    rows = list(embedded.rows())[:6]
    embedded.export("t.json", model=["served", "lexical:token-f1"])
    for name, model in load_thresholds("t.json").items():
        calibrated = embedded.model_scores()[name][:6].tolist()
        assert [model.score(row.references, row.response) for row in rows] == calibrated
        assert model.passes(reference="city 1", response="city 1")
        assert model.decide(reference="city 1", response=" ") == "fail"


def test_texts_that_cannot_be_scored_are_refused(computed):
    model = load_thresholds("thresholds.json")["served"]
    for given, cause in [
        ({"reference": " ", "response": "a"}, "reference is blank"),
        ({"reference": [], "response": ""}, "reference is blank"),
        ({"reference": "a", "response": math.nan}, "must be text"),
        ({"reference": "a"}, "both a reference and a response"),
        ({"score": 0.5, "question": "q"}, "either a score"),
        ({"score": "Lisbon"}, "finite number"),
        ({"score": {"a": 1}}, "finite number"),
        ({"reference": b"a", "response": "a"}, "reference must be text"),
        ({"reference": 42, "response": "a"}, "reference must be text"),
        ({"reference": "a", "response": {"content": "a"}}, "response must be text"),
        ({"reference": "a", "response": ["a", None]}, "response must be text"),
        ({"reference": "a", "response": "a", "question": ["q"]}, "question must be text"),
        ({"reference": ["a"], "response": ["a", "b"]}, "2 responses and 1 references"),
        ({"reference": ["a", " "], "response": ["a", "b"]}, "at position 1 is blank"),
        ({"reference": "a", "response": "a", "group": ["x"]}, "as many groups"),
        ({"reference": "a", "response": "a", "scores": 0.5}, "dict by model name"),
        ({"reference": "a", "response": "a", "scores": {"j": "yes"}}, "finite number"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.passes(**given)


def test_imported_scores_cannot_be_computed(text):
    with pytest.raises(InputError, match="came ready in a file"):
        write(text).score("a", "b")
    assert write(text).passes(reference="a", response="b", scores={"good": np.float32(0.99)})


def test_a_batch_is_scored_at_once_and_as_its_rows_are_alone(computed, server, texts):
    references, responses = ([row[key] for row in texts] for key in ("reference", "response"))
    model = computed["served"]
    assert model.scorer
    server.requests.clear()
    together = model.passes(question="Where?", reference=references, response=np.array(responses))
    assert len(server.requests) < 10
    assert together == [
        model.passes(reference=a, response=b) for a, b in zip(references, responses, strict=True)
    ]
    assert together == [bool(row["human"]) for row in texts]
    assert model.passes(reference=[], response=[]) == []
    grades = model.grade(reference="city 1", response=iter(["city 1", "<think>city 1"]))
    assert [grade.passed for grade in grades] == [True, False]
    assert "only reasoning" in grades[1].reason


@pytest.mark.parametrize(
    "call",
    [
        {"path": None},
        {"path": 3},
        {"path": {"a": 1}},
        {"expect": "good"},
        {"expect": {"good": 3}},
        {"functions": len},
    ],
)
def test_a_wrong_call_to_load_is_an_input_error(text, call):
    with pytest.raises(InputError):
        load_thresholds(**{"path": "thresholds.json", **call})


def test_a_grader_can_be_sent_to_another_process(computed):
    copy = pickle.loads(pickle.dumps(computed.recommended))
    assert copy.passes(reference="city 1", response="city 1")


def test_the_assertion_shows_the_texts_the_score_the_threshold_and_the_reason(computed, server):
    assert_passes(reference=["town", "city 1"], response="city 1", model="served")
    server.requests.clear()
    assert_passes("thresholds.json", reference="city 1", response="city 1", model="served")
    assert not server.requests, "the grader is loaded once"
    with pytest.raises(AssertionError) as failure:
        assert_passes(
            computed, question="Where?", reference=["Lisbon", "Lisboa"], response="Oslo\x1b"
        )
    assert str(failure.value).splitlines()[:7] == [
        "The response does not pass lexical:token-f1.",
        "question:  Where?",
        "reference: Lisbon",
        "reference: Lisboa",
        "response:  Oslo\\x1b",
        "score:     0.0",
        f"threshold: >= {computed.recommended.threshold}",
    ]
    assert "is below the threshold" in str(failure.value)
    for wrong in ({"thresholds": None}, {"thresholds": "absent.json"}, {"response": ["a"]}):
        with pytest.raises(InputError):
            assert_passes(**{"reference": "a", "response": "a", **wrong})


def test_another_model_under_the_same_name_scores_nothing(computed, server):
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
def test_a_slip_in_editing_is_pointed_out(text, before, after, cause):
    Path("t.json").write_text(text.replace(before, after))
    with pytest.raises(InputError, match=cause):
        load_thresholds("t.json")


def test_a_missing_file_and_a_newer_one_say_so():
    with pytest.raises(InputError, match=r"Cannot read t\.json"):
        load_thresholds("t.json")
    Path("t.json").write_text('{"format": "cutline-thresholds", "version": 2}')
    with pytest.raises(InputError, match=r"version 2 .* Upgrade"):
        load_thresholds("t.json")


def test_no_damage_to_a_field_ends_in_another_kind_of_error(text):
    document = json.loads(text)
    for key in document["models"]["good"]:
        for junk in (None, "x", [1], {"x": 1}, math.nan):
            damaged = deepcopy(document)
            damaged["models"]["good"][key] = junk
            Path("t.json").write_text(json.dumps(damaged))
            with suppress(InputError):
                assert load_thresholds("t.json")["good"].decide([-5, 5]) == ["fail", "pass"]


def test_keys_from_a_later_release_are_ignored(text):
    assert write(text, invented={"later": True}).passes(1.0)
