"""`apply` and `check`, which need a thresholds file and no workspace."""

import csv
import io
import json
from pathlib import Path

import pytest

from support.cli import cutline, installed
from support.data import shared, write_jsonl
from support.embeddings_server import hashed
from support.rows import load, made_up


def run(command, rows, *options):
    write_jsonl(Path("new.jsonl"), rows)
    files = "new.jsonl", "--thresholds", "thresholds.json"
    done = cutline("-w", "absent.db", command, *files, *options)
    assert not Path("absent.db").exists()
    return done


def table(done):
    assert done.status == 0, done.err
    return list(csv.DictReader(io.StringIO(done.out)))


@pytest.fixture
def model(exported):
    return exported("labelled", model="good")["good"]


def test_every_row_gets_its_decision_and_the_pass_rate_is_the_plain_share(model):
    rows = made_up(12_000, seed=1)
    passes = model.passes([row["good"] for row in rows])
    done = run("apply", rows)
    assert [(row["id"], row["decision"] == "pass") for row in table(done)] == [
        (row["id"], passed) for row, passed in zip(rows, passes, strict=True)
    ]
    assert f"{sum(passes):,} of 12,000 pass" in done.err
    found = run("apply", rows, "--json").json
    assert found["pass_rate"] == sum(passes) / 12_000
    assert found["decisions"][0]["score"] == rows[0]["good"]


def test_review_marks_the_band(model):
    rows = made_up(200, seed=1)
    done = run("apply", rows, "--review")
    decisions = [row["decision"] for row in table(done)]
    assert decisions == model.decide([row["good"] for row in rows])
    assert f"{decisions.count('review')} review" in done.err


def test_a_row_without_a_score_is_counted_and_not_decided(model):
    rows = [{"id": "=1", "good": 0.99}, {"id": "b", "good": None}, {"id": "c", "good": "NaN"}]
    done = run("apply", rows)
    assert [tuple(row.values()) for row in table(done)] == [
        ("'=1", "pass", "0.99"),
        ("b", "unscored", ""),
        ("c", "unscored", ""),
    ]
    assert "1 of 1 pass" in done.err
    assert "no decision: 2" in done.err


def test_the_name_of_the_output_picks_its_format(model):
    for name in ("d.json", "d.jsonl"):
        assert "pass rate" in run("apply", made_up(5), "-o", name).out
    lines = Path("d.jsonl").read_text().splitlines()
    assert json.loads(Path("d.json").read_text()) == list(map(json.loads, lines))


@pytest.mark.slow
def test_rows_come_from_a_pipe(model):
    done = installed("apply", "-", "--thresholds", "thresholds.json", input="id,good\na,0.99\n")
    assert done.out == "id,decision,score\na,pass,0.99\n"


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([{"id": 1, "sim": 0.5}], (), "--score good=COLUMN"),
        ([{"id": 1, "sim": 0.5}], ("--score", "other=sim"), "for 'good', not for 'other'"),
        ([{"id": 1, "sim": 0.5}], ("--distance", "good=sim"), "not as a distance"),
        ([{"id": 1, "good": None}], (), "No row has a score"),
        ([{"id": 1, "good": 0.5}, {"id": 2, "good": "high"}], (), "line 2"),
        ([{"id": 1, "good": 0.5}], ("-o", "new.jsonl"), "would replace"),
        ([{"id": 1, "good": 0.5}], ("-o", "./thresholds.json"), "would replace"),
        ([{"id": 1, "good": 0.5}], ("-o", "absent/d.csv"), "folder that exists"),
        ([], (), "new.jsonl"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(model, rows, options, cause):
    done = run("apply", rows, *options)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_a_distance_is_not_taken_for_a_score(exported):
    exported("distant", model="gap")
    rows = [{"id": "near", "d": 0.01}, {"id": "far", "d": 0.99}]
    assert [row["decision"] for row in table(run("apply", rows, "--distance", "gap=d"))] == [
        "pass",
        "fail",
    ]
    assert "not as a score" in run("apply", rows, "--score", "gap=d").err


def test_each_group_is_judged_and_checked_by_its_own_cut(exported):
    model = exported("grouped", model="good", by_group=True)["good"]
    wordy = [{**row, "system": "wordy", "good": row["good"] - 0.4} for row in made_up(900, seed=1)]
    done = run("apply", [*wordy, {**wordy[0], "system": "new"}])
    for row in table(done):
        assert (row["decision"] == "pass") == (float(row["score"]) >= model.cut(row["group"]))
    assert "got the common one" in done.err
    assert run("check", wordy).status == 0
    assert run("check", [{**row, "system": "terse"} for row in wordy]).status == 1


def test_every_model_gets_columns_when_asked_and_the_best_decides(computed, texts):
    rows = [*texts, {"id": "blank", "reference": "city", "response": ""}]
    decisions = run("apply", rows, "--all-models", "--json").json["decisions"]
    for row, given in zip(decisions, rows, strict=True):
        for name, model in computed.items():
            assert row[f"{name} score"] == model.score(given["reference"], given["response"])
        assert row["decision"] == row[f"{computed.recommended.name} decision"]
    assert list(table(run("apply", rows, "--model", "served"))[0]) == ["id", "decision", "score"]


def test_a_model_that_decides_nothing_is_not_paid_for(computed, server, texts):
    server.requests.clear()
    done = run("apply", texts)
    assert (list(table(done)[0]), server.requests) == (["id", "decision", "score"], [])
    assert "as they decide nothing: served. --all-models" in done.err


def test_the_recorded_column_is_read_and_not_one_with_the_models_name(workspace):
    rows = [{**row, "e5_v2": row["good"], "e5": 1 - row["good"]} for row in made_up(100)]
    load(workspace, rows, label="human", scores={"e5": "e5_v2"})
    workspace.export("thresholds.json", model="e5")
    assert table(run("apply", [{"id": 1, "e5": 0.01, "e5_v2": 0.99}]))[0]["score"] == "0.99"
    refused = run("apply", [{"id": 1, "e5": 0.01}])
    assert (refused.status, "no column 'e5_v2'" in refused.err) == (2, True)
    assert table(run("apply", [{"id": 1, "e5": 0.01}], "--score", "e5"))[0]["score"] == "0.01"


def test_decisions_replace_only_earlier_decisions(model):
    for name in ("d.csv", "d.csv", "d.json", "d.json"):
        assert run("apply", made_up(5), "-o", name).status == 0
    Path("mine.csv").write_text("id,response\n1,a\n")
    assert run("apply", made_up(5), "-o", "mine.csv").status == 2
    assert Path("mine.csv").read_text() == "id,response\n1,a\n"


@pytest.mark.parametrize(("blank", "status"), [(1485, 1), (600, 1), (30, 0)])
def test_check_fails_when_many_rows_have_no_score(model, blank, status):
    rows = [{**row, "good": None} if i < blank else row for i, row in enumerate(made_up(1490, 1))]
    for options in ((), ("--min-pass-rate", "0.1")):
        done = run("check", rows, *options)
        assert (done.status, f"{blank:,} of 1,490 rows have no" in done.out) == (
            status,
            status == 1,
        )


def test_plain_check_does_not_read_as_if_accuracy_had_held(model):
    rows = made_up(1000, seed=1)
    done = run("check", [{**row, "good": row["good"] * (i % 40 > 0)} for i, row in enumerate(rows)])
    assert done.status == 0
    assert "No drift" not in done.out
    for words in ("accuracy was not tested", "points lower than at calibration", "--baseline"):
        assert words in done.out


@pytest.mark.slow
def test_small_groups_in_a_huge_file_do_not_drift_against_it(workspace):
    rows = [{**row, "system": "large"} for row in made_up(60_000)]
    for group in range(10):
        own = made_up(200, seed=group + 1, start=60_000 + 200 * group)
        rows += [{**row, "system": f"g{group}", "good": row["good"] - group / 20} for row in own]
    truth = load(workspace, rows, scores={"good": "good"})
    workspace.add_labels({row.id: truth[row.id] for row in workspace.sample(60)})
    groups = json.loads(workspace.export("thresholds.json", by_group=True, model="good").text)
    assert len(groups["models"]["good"]["groups"]) == 11
    for own in groups["models"]["good"]["groups"].values():
        assert own["baseline"]["effective_rows"] >= 50
    assert run("check", rows).status == 0


def test_rows_in_no_group_do_not_drift_against_their_own_file(workspace):
    rows = [
        {**row, "system": "high" if i % 2 else None, "good": row["good"] + 0.5 * (i % 2)}
        for i, row in enumerate(made_up(400))
    ]
    load(workspace, rows, label="human", scores={"good": "good"})
    workspace.export("thresholds.json", by_group=True, model="good")
    assert run("check", rows).status == 0


def test_a_row_without_a_reference_keeps_its_place(computed):
    rows = [{"reference": reference, "response": "city"} for reference in ("city", "", "city")]
    assert [row["decision"] for row in table(run("apply", rows))] == ["pass", "unscored", "pass"]


def test_a_row_of_totals_is_not_judged(model):
    rows = [*made_up(5), {"id": "Total", "reference": "", "response": "", "good": 3.5}]
    done = run("apply", rows)
    assert table(done)[-1] == {"id": "Total", "decision": "unscored", "score": ""}
    assert " of 5 pass" in done.err


@pytest.mark.slow
def test_a_large_bill_has_to_be_accepted(computed, server):
    rows = [{"reference": "city", "response": f"{i} " + "word " * 6000} for i in range(140)]
    server.billed.clear()
    refused = run("apply", rows, "--model", "served")
    assert (refused.status, "--yes" in refused.err, server.billed) == (2, True, [])
    assert "Left out served" in run("check", rows).out
    assert not any("word" in text for text in server.billed)
    assert len(table(run("apply", rows, "--model", "served", "--yes"))) == 140


def test_check_embeds_only_a_sample_of_a_large_file(computed, server, texts):
    server.billed.clear()
    assert run("check", texts, "--max-rows", "10", "--json").json["rows"] == 10
    assert len(server.billed) < 40


def test_the_probes_catch_another_model_under_the_same_name(computed, server, texts):
    server.always = "noise"
    assert run("check", texts).status == 0
    server.embed = hashed(seed=1)
    for command, *options in (["check"], ["apply", "--model", "served"]):
        done = run(command, texts, *options)
        assert done.status == 1
        assert "model behind served is not the one" in done.out + done.err


def test_a_failing_server_is_not_taken_for_drift(computed, server, texts):
    server.always = "no-credit"
    assert run("check", texts).status == 3


def test_drift_fails_check_and_is_only_reported_by_apply(model):
    assert run("check", made_up(2000, seed=1)).status == 0
    lower = [{**row, "good": row["good"] - 0.25} for row in made_up(2000, seed=1)]
    checked, applied = run("check", lower), run("apply", lower)
    assert (checked.status, applied.status) == (1, 0)
    for words in ("DRIFT", "label a fresh batch"):
        assert words in checked.out
        assert words in applied.err


def test_too_few_rows_are_not_called_free_of_drift(model):
    assert "too few" in run("check", made_up(8, seed=1)).out


def test_check_expects_the_prevalence_that_was_calibrated_for(labelled):
    labelled.set_objective("f1", prevalence=0.1)
    labelled.export("thresholds.json", model="good")
    balanced = made_up(3000, seed=1)
    thinned = [row for i, row in enumerate(balanced) if not row["human"] or i % 9 == 0]
    assert (run("check", thinned).status, run("check", balanced).status) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("system", [None, "fid"])
def test_on_evouna_a_second_sample_passes_and_another_system_fails(workspace, system):
    rows = list(map(json.loads, shared("pools/evouna_nq.jsonl").read_bytes().splitlines()))
    own = [row for row in rows if system in (None, row["system"])]
    load(workspace, own[: len(own) // 2], label="human", scores={"minilm": "minilm", "e5": "e5"})
    workspace.export("thresholds.json", model=["minilm", "e5"])
    assert run("check", own[len(own) // 2 :]).status == 0
    assert run("check", [row for row in rows if row["system"] == "newbing"]).status == 1
