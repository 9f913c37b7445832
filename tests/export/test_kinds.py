"""Every kind of model grades in production as it did in the workspace."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cutline import InputError, ServiceError, load_thresholds
from support.cli import cutline
from support.data import ROOT, write_jsonl
from support.judge_server import JUDGE, JudgeServer

HEAVY = {"label_studio_sdk", "textual", "matplotlib", "sqlalchemy", "sqlmodel", "scipy", "sklearn"}
CALLS = []


def length_ratio(question, references, response):
    CALLS.append(response)
    return len(references[0]) / len(response)


def answers(count, seed=0):
    """Words tell most matches, and only `verdict`, an imported judge, tells the rest."""
    rng, rows = np.random.default_rng(seed), []
    for i in range(count):
        human, clear, place = int(rng.random() < 0.5), rng.random() < 0.7, f"port{seed}x{i}"
        said = (
            (f"It is {place}", "I do not know of any such thing")[1 - human]
            if clear
            else f"By sea {i}"
        )
        texts = {"question": f"Where is ship {i}?", "reference": place, "response": said}
        rows.append({"id": f"s{seed}r{i}", **texts, "human": human, "verdict": human})
    return rows


def applied(rows, *options):
    file = write_jsonl(Path("new.jsonl"), rows)
    return cutline("apply", file, "--thresholds", "thresholds.json", *options)


def by_column(rows):
    return {key: [row[key] for row in rows] for key in ("question", "reference", "response")}


@pytest.fixture
def cascaded(workspace):
    workspace.import_rows(answers(200), label="human", scores={"judge": "verdict"})
    workspace.score("lexical:token-recall")
    workspace.set_cascade("judge")
    return workspace


def test_a_cascade_reads_an_imported_judge_only_where_it_escalates(exported):
    cascade, rows = exported("cascaded", model="cascade")["cascade"], answers(40, seed=1)
    found = applied(rows, "--model", "cascade", "--json").json["decisions"]
    assert list(found[0]) == ["id", "decision", "score", "escalated"]
    assert [row["decision"] == "pass" for row in found] == [bool(row["human"]) for row in rows]
    escalated = [row["escalated"] for row in found]
    assert 0 < sum(escalated) < len(rows)
    assert f",{str(escalated[0]).lower()}\n" in applied(rows[:1]).out

    verdicts = [
        row["verdict"] if asked else None for row, asked in zip(rows, escalated, strict=True)
    ]
    assert cascade.score(**by_column(rows), scores={"judge": verdicts}) == [
        r["score"] for r in found
    ]
    with pytest.raises(
        InputError, match=f"position {escalated.index(True)} needs a score of judge"
    ):
        cascade.passes(**by_column(rows))
    renamed = [{**row, "verdict": None, "gpt": row["verdict"]} for row in rows]
    assert applied(renamed, "--score", "judge=gpt", "--json").json["decisions"] == found
    unjudged = applied(renamed, "--json").json["decisions"]
    assert [row["decision"] == "unscored" for row in unjudged] == escalated
    assert "no column 'verdict'" in applied([{**by_column(rows[:1]), "id": 1}]).err


def test_a_blend_of_imported_scores_is_never_run_without_them(cascaded):
    cascaded.set_blend("judge", "lexical:token-recall")
    blend = load_thresholds(json.loads(cascaded.export(model="blend").text))["blend"]
    texts = {"reference": "port", "response": "By sea"}
    assert [blend.passes(**texts, scores={"judge": each}) for each in (np.True_, 0)] == [
        True,
        False,
    ]
    with pytest.raises(InputError, match="needs a score of judge"):
        blend.passes(**texts)


def test_flat_exports_say_what_a_blends_threshold_applies_to(cascaded):
    for format in ("env", "sql", "csv"):
        text = cascaded.export(format=format, model="blend").text
        assert "the chance of a match" in text
        assert "Only Cutline computes it" in text


@pytest.mark.slow
def test_a_paid_judge_is_asked_once_and_only_about_the_escalated_rows(workspace, monkeypatch):
    rows = answers(40, seed=1)
    truth = {row["reference"]: row["human"] for row in (*answers(120), *rows)}
    with JudgeServer(lambda _, references, __: 0.02 + 0.96 * truth[references[0]]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        workspace.import_rows(answers(120), label="human")
        workspace.score(JUDGE, yes=True)
        workspace.set_cascade(JUDGE)
        workspace.export("thresholds.json", model=["cascade", "blend", JUDGE])
        server.billed.clear()
        found = applied(rows, "--model", "cascade", "--json").json
        assert 0 < found["models"]["cascade"]["escalated"] == len(server.billed) < len(rows)
        server.billed.clear()
        assert applied(rows, "--all-models").status == 0
        assert len(server.billed) == len(rows)

        server.decide = lambda *texts: "Perhaps."
        with pytest.raises(ServiceError, match="gave no score"):
            load_thresholds("thresholds.json")[JUDGE].passes(reference="a", response="b")
        assert cutline(
            "check", "new.jsonl", "--thresholds", "thresholds.json", "--model", JUDGE
        ).status


def test_a_part_is_computed_once_and_its_code_runs_only_when_asked(workspace):
    source = f"CALLS = []\n\n{inspect.getsource(length_ratio)}"
    Path("own_ratio.py").write_text(source)
    workspace.import_rows(answers(100), label="human")
    workspace.score("python:own_ratio:length_ratio", name="mine")
    workspace.set_blend("mine")
    workspace.pin("mine", 0.4)
    document = json.loads(workspace.export(model=["blend", "mine"]).text)
    Path("thresholds.json").write_text(json.dumps(document | {"recommended": "blend"}))
    del sys.modules["own_ratio"]

    rows = answers(10, seed=1)
    for command in ("apply", "check"):
        refused = cutline(
            command, write_jsonl(Path("new.jsonl"), rows), "--thresholds", "thresholds.json"
        )
        assert (refused.status, "--trust-code" in refused.err) == (2, True)
    with pytest.raises(InputError, match="trust_code=True"):
        load_thresholds("thresholds.json")["blend"].passes(**by_column(rows))
    assert "trust_code=False" in workspace.export(format="deepeval").text
    assert "own_ratio" not in sys.modules

    found = applied(rows, "--trust-code", "--json").json["decisions"]
    assert {"blend score", "mine score"} <= found[0].keys()
    assert [row["response"] for row in rows] == sys.modules.pop("own_ratio").CALLS

    handed = load_thresholds("thresholds.json", functions={"mine": length_ratio})["blend"]
    CALLS.clear()
    assert [grade.score for grade in handed.grade(**by_column(rows))] == [
        r["blend score"] for r in found
    ]
    assert (len(CALLS), "own_ratio" in sys.modules) == (len(rows), False)


@pytest.mark.slow
def test_the_default_graders_score_as_calibrated_with_no_heavy_import_and_read_to_the_end(
    workspace,
):
    demo = list(map(json.loads, (ROOT / "workflow/demo/responses.jsonl").read_bytes().splitlines()))
    workspace.import_rows(demo[:70], label="model_label")
    workspace.import_rows(demo[70:80])
    workspace.score()
    workspace.export("thresholds.json")
    thresholds, calibrated = load_thresholds("thresholds.json"), workspace.model_scores()
    assert len({model.identity["kind"] for model in thresholds.values()}) >= 3
    rng = np.random.default_rng(0)
    words = " ".join(row["response"] for row in demo).split()
    start, ending = " ".join(words[:459]), " ".join(words[459:2000])
    other = " ".join(rng.choice(["sonata", "violin", "tempo", "choir", "is", "the"], 1541))
    for name, model in thresholds.items():
        alone = [model.score(**{key: row[key] for key in by_column([])}) for row in demo[70:80]]
        assert alone == pytest.approx(calibrated[name][70:], abs=1e-5), name
        same, half = model.score(f"{start} {ending}", [f"{start} {ending}", f"{start} {other}"])
        assert half < same - 0.1, name

    write_jsonl(Path("new.jsonl"), demo[:5])
    program = """
import sys, cutline
from cutline.ui.cli import main
cutline.load_thresholds("thresholds.json")["blend"].grade(reference="Lisbon", response="Oslo")
for command in (["apply", "--all-models"], ["check", "--baseline", "new.jsonl"]):
    try:
        main([*command, "new.jsonl", "--thresholds", "thresholds.json"])
    except SystemExit as stop:
        assert not stop.code
print(*{name.split(".")[0] for name in sys.modules})
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()[-1]
    assert not HEAVY & set(loaded.split())


def test_a_stored_file_with_a_blend_and_a_cascade_goes_on_grading():
    thresholds = load_thresholds(ROOT / "tests/fixtures/thresholds-1-cascade.json")
    texts = {"question": "Where is ship 1?", "reference": "port9"}
    answered = ["It is port9", "I do not know of any such thing"]
    assert thresholds["blend"].passes(**texts, response=answered) == [True, False]
    cascade, unclear = thresholds["cascade"], ["By sea 1"] * 2
    assert cascade.needs == {"judge": "verdict"}
    assert cascade.passes(**texts, response=unclear, scores={"judge": [1, 0]}) == [True, False]


def test_the_first_releases_file_serves_the_gate():
    rows = [{"id": i, "good": 0.9} for i in range(100)]
    old = write_jsonl(Path("old.jsonl"), rows)
    new = write_jsonl(Path("new.jsonl"), [row | {"good": 0.1} for row in rows[:10]] + rows[10:])
    file = ROOT / "tests/fixtures/thresholds-1.json"
    done = cutline("check", new, "--thresholds", file, "--baseline", old)
    assert (done.status, "10 got worse and 0 better" in done.out) == (1, True)
