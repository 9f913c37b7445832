"""The commands that steer the work, and the demo."""

from pathlib import Path

import pytest

from support.cli import cutline
from support.data import write_jsonl
from support.rows import made_up


def import_rows(rows):
    path = write_jsonl(Path("rows.jsonl"), rows)
    assert cutline("import", path, "--score", "good=good", "--score", "noise=noise").status == 0


def next_step():
    return cutline("status", "--json").json["next_step"]


def test_status_leads_from_an_empty_folder_to_an_export():
    assert next_step() == "import"
    assert not Path("cutline.db").exists()
    rows = made_up(600)
    import_rows(rows)
    assert next_step() == "sample"
    drawn = {row["id"] for row in cutline("sample", "-n", 200, "--json").json["rows"]}
    assert next_step() == "push"
    answers = write_jsonl(Path("answers.jsonl"), [row for row in rows if row["id"] in drawn])
    assert cutline("labels", "import", answers, "--label", "human").status == 0
    assert next_step() == "calibrate"
    assert cutline("calibrate", "--json").json["recommended"] == "good"
    assert next_step() == "export"


def test_options_without_a_spec_adjust_the_objective():
    cutline("objective", "precision:0.9", "--positive", "mismatch")
    shown = cutline("objective", "--confidence", 0.95, "--json").json
    assert (shown["objective"], shown["positive"]) == ("precision:0.9", "mismatch")
    assert cutline("objective", "f1", "--json").json["confidence"] == 0.9


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("objective", "precision:90"), "between 0 and 1"),
        (("objective", "f1", "--model", "god"), "good, noise"),
        (("calibrate", "--by-group"), "--group"),
        (("calibrate", "--at", "nan"), "finite"),
        (("pin", "god", 0.5), "good, noise"),
        (("-w", "mistyped.db", "calibrate"), "no workspace"),
        ((), "needs a terminal"),
    ],
)
def test_a_mistake_gets_one_sentence_that_names_it(command, cause):
    import_rows(made_up(20))
    done = cutline(*command)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_terminal_escapes_in_a_file_are_shown_and_not_obeyed():
    import_rows([{**row, "id": f"\x1b[2J[bold]{row['id']}"} for row in made_up(3)])
    shown = cutline("sample").out
    assert "[bold]r1" in shown
    assert "\x1b" not in shown


@pytest.mark.slow
def test_the_demo_calibrates_and_can_be_run_again():
    for _ in range(2):
        done = cutline("demo")
        assert done.status == 0
        assert "model-labelled" in done.err
    result = cutline("-w", "cutline-demo.db", "calibrate", "--json").json
    assert (result["rows"], result["labels"], result["recommended"]) == (400, 50, "blend")
    for model in result["models"].values():
        assert model["verdict"] != "ready" or 0 < model["point"]["pass_rate"] < 1


def test_the_demo_leaves_a_users_workspace_alone():
    import_rows(made_up(5))
    assert cutline("-w", "cutline.db", "demo").status == 2
    assert cutline("status", "--json").json["rows"] == 5
