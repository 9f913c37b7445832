"""`check --baseline` and `--min-pass-rate`."""

import json
import random
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from cutline.workflow.monitoring.paired_test import paired_change
from support.cli import cutline
from support.data import write_jsonl
from support.rows import made_up

OLD = made_up(1000, seed=1)


@pytest.fixture
def model(exported):
    return exported("labelled", model="good")["good"]


def flipped(rows, worse=0, better=0, response="changed number"):
    """The rows with the first `worse` clear passes failing, and `better` clear fails passing."""
    new = {row["id"]: 0.05 for row in [row for row in rows if row["good"] > 0.7][:worse]}
    new |= {row["id"]: 0.95 for row in [row for row in rows if row["good"] < 0.3][:better]}
    changes = {id: {"good": score, "response": response} for id, score in new.items()}
    return [row | changes.get(row["id"], {}) for row in rows]


def gate(new, *options, old=OLD):
    files = write_jsonl(Path("new.jsonl"), new), "--thresholds", "thresholds.json"
    baseline = ("--baseline", write_jsonl(Path("old.jsonl"), old)) if old else ()
    return cutline("check", *files, *baseline, *options)


@pytest.mark.parametrize(
    ("worse", "better", "options", "status", "words"),
    [
        (0, 0, (), 0, "No drop"),
        (0, 250, (), 0, "No drop"),
        (60, 10, (), 1, "Regression"),
        (110, 95, (), 0, "may be chance"),
        (8, 0, (), 0, "smaller than the margin"),
        (8, 0, ("--margin", "0"), 1, "Regression"),
        (60, 10, ("--margin", "0.06"), 0, "smaller than the margin"),
    ],
)
def test_it_fails_on_a_drop_beyond_chance_that_matters(
    model, worse, better, options, status, words
):
    done = gate(flipped(OLD, worse, better), *options)
    assert (done.status, words in done.out) == (status, True)
    assert f"{worse} got worse and {better} better" in done.out
    assert "cannot be trusted" not in done.out or better == 250


@pytest.mark.parametrize(
    "rewritten",
    [
        lambda row, place: row | {"system": "v2"},
        lambda row, place: row | {"id": f"r{place}"},
        lambda row, place: row | {"id": f"new{place}", "question": f" {row['question']}\n"},
        lambda row, place: {key: value for key, value in row.items() if key != "id"},
        lambda row, place: row | {"reference": "edited", "id": place},
        lambda row, place: {"id": row["id"], "good": row["good"]},
    ],
)
def test_rows_are_paired_by_question_in_any_order(model, rewritten):
    new = random.Random(0).sample(flipped(OLD[:200], worse=12), 200)
    done = gate(list(map(rewritten, new, range(200))), "--json", old=OLD[:200])
    found = json.loads(done.out)["baseline"]
    assert (done.status, found["paired"], len(found["worse"]), found["better"]) == (1, 200, 12, [])
    assert found["difference"]["value"] == pytest.approx(-0.06)


def test_a_run_that_lost_most_of_its_rows_does_not_pass(model):
    assert "Only 300 of the baseline's 1,000" in gate(OLD[:300]).out
    assert gate(OLD[:300]).status == 1
    assert "100 only in the baseline" in gate(OLD[:900]).out
    failed = [row | {"response": "", "error": "timeout"} for row in OLD[:300]]
    assert gate([*failed, *OLD[300:]]).status == 1
    other = gate(made_up(50, start=5000))
    assert (other.status, "no scored question in common" in other.err) == (2, True)


def test_the_minimum_pass_rate(model):
    rows = [{"good": 0.9}] * 7 + [{"good": 0.1}] * 3
    statuses = [gate(rows, "--min-pass-rate", p, old=None).status for p in (0.7, 0.71, 70, "nan")]
    assert statuses == [0, 1, 2, 2]


def test_the_result_is_written_as_json_junit_and_markdown(model):
    hostile = "a | b\n# <img src=x> [link](http://example.invalid) @someone \x1b[2J ]]>"
    files = "-o", "r.json", "--junit", "r.xml", "--markdown", "r.md"
    for _ in range(2):
        done = gate(flipped(OLD, 60, 2, hostile), "--min-pass-rate", "0.2", *files)
        assert (done.status, "\x1b" in done.out) == (1, False)
    result = json.loads(Path("r.json").read_text())
    assert (result["ok"], result["trusted"], result["baseline"]["regressed"]) == (False, True, True)
    assert [row["new_response"] for row in result["baseline"]["worse"]] == [hostile] * 60

    suite = ElementTree.parse("r.xml").find("testsuite")
    failed = [case.get("name") for case in suite if case.find("failure") is not None]
    assert (failed, suite.get("failures"), int(suite.get("tests"))) == (
        ["regression"],
        "1",
        len(suite),
    )
    assert "<img src=x>" in suite.find("*/failure").text

    page = Path("r.md").read_text(encoding="utf-8")
    assert page.startswith("## Cutline check: FAILED")
    assert r"a \| b \# \<img src=x\> \[link\]" in page
    assert "@someone" not in page and "http://" not in page

    Path("README.md").write_text("# Mine\n")
    assert gate(OLD, "--markdown", "README.md").status == 2
    assert gate(OLD, "-o", "old.jsonl").status == 2


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        (lambda row: {"response": row["response"] + " and so on" * 9}, "may favour one style"),
        (lambda row: {"good": 0.9 + row["good"] / 10}, "unlike those of any mix"),
    ],
)
def test_it_says_when_the_grader_cannot_be_trusted(model, change, doubt):
    done = gate([row | change(row) for row in OLD], "--junit", "r.xml")
    assert done.status == 0
    for words in ("cannot be trusted", doubt, "Labels are needed", "cutline compare OLD NEW"):
        assert words in done.out
    assert doubt in ElementTree.parse("r.xml").find("*/*/skipped").get("message")


def test_a_row_that_both_runs_have_is_paid_for_once(computed, server, texts):
    server.billed.clear()
    new = [row | {"response": f"no {row['id']}"} if row["human"] else row for row in texts]
    assert gate(new, "--model", "served", old=texts).status == 1
    assert len(server.billed) == len(set(server.billed))


def test_the_p_value_is_that_of_every_flip_of_the_questions_signs():
    rng = np.random.default_rng(0)
    signs = np.array(list(product((-1, 1), repeat=11)))
    for _ in range(20):
        questions = np.r_[np.arange(11), rng.integers(11, size=20)]
        changes = rng.integers(-1, 2, size=31)
        net = np.bincount(questions, changes)
        expected = np.mean(signs @ net <= net.sum())
        assert paired_change(changes, questions).p_value == pytest.approx(expected)


def test_a_large_file_gets_about_the_exact_p_value():
    from scipy.stats import binom

    changes = np.repeat([-1, 1, 0], [5080, 4920, 90_000])
    found = paired_change(changes, np.arange(len(changes)))
    assert found.p_value == pytest.approx(binom.cdf(4920, 10_000, 0.5), abs=1e-3)


@pytest.mark.slow
def test_answers_to_one_question_that_move_together_raise_few_false_alarms():
    rng, questions = np.random.default_rng(0), np.arange(1000) // 10
    runs = (rng.choice([-1, 0, 1], 100)[questions] * (rng.random(1000) < 0.8) for _ in range(400))
    assert np.mean([paired_change(changes, questions).regressed() for changes in runs]) <= 0.06
