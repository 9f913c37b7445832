"""Files that are easy to misread give the right rows, or a message that says why they cannot."""

import json
from datetime import datetime, time, timedelta
from math import nan

import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from cutline.db import labels
from cutline.errors import InputError
from cutline.workflow.importing.formats.number_formats import shown
from cutline.workflow.importing.score_values import ScoreReader
from support.cli import cutline
from support.files import FAULTS, as_csv, as_lines, chunks, read, refusal, save, texts

ROWS = [{"id": f"q{i}", "reference": f"r{i}", "response": f"s{i}"} for i in range(3)]
TEXTS = [("", (row["reference"],), row["response"]) for row in ROWS]


def test_deepevals_latest_test_run():
    assert texts(FAULTS / "deepeval_latest_test_run.json") == [
        ("Capital of Peru?", ("Lima",), "It is Lima."),
        ("Largest planet?", ("Jupiter",), "Saturn"),
        ("Symbol of gold?", ("Au",), "Au"),
    ]


@pytest.mark.parametrize("orient", ["records", "index", "columns", "split", "table"])
@pytest.mark.parametrize("indent", [0, 2])
def test_each_shape_that_pandas_writes(orient, indent):
    found = read(pd.DataFrame(ROWS).to_json(orient=orient, indent=indent))
    assert [(row.id, *row.references, row.response) for row in found] == [
        tuple(row.values()) for row in ROWS
    ]


def test_pandas_values_have_no_column_names():
    assert "no column names" in refusal(pd.DataFrame(ROWS).to_json(orient="values"))


@pytest.mark.parametrize(
    "document",
    [
        {"a": {"b": {"c": ROWS}}},
        {"model": "m", "id": 1, "tags": [{"id": 1}], "run": {"id": 2, "cases": ROWS}},
        {"meta": {"id": 1}, "data": {row["id"]: row for row in ROWS}},
        {"data": pd.DataFrame(ROWS).to_dict("list")},
        {"table": pd.DataFrame(ROWS).to_dict("split")},
        {"input": {"path": "x"}, "output": {"rows": ROWS}},
        [{"suite": "a", "cases": ROWS[:1]}, {"suite": "b", "cases": ROWS[1:]}],
        [list(ROWS[0]), *(list(row.values()) for row in ROWS)],
        {"log": "x" * 2**20, "run": {"rows": ROWS}},
    ],
    ids=lambda document: json.dumps(document)[:30],
)
def test_rows_are_found_wherever_json_keeps_them(document):
    assert texts(document) == TEXTS


def test_a_lone_record_of_scores_is_no_map_of_labels():
    assert "Its columns are: e5, bge." in refusal({"e5": 0.01, "bge": 0.99})


def test_a_second_list_of_rows_is_named_and_can_be_chosen(workspace):
    file = save({"splits": {"train": ROWS[:2], "test": ROWS[2:]}})
    assert "did not read the rows in splits.test" in workspace.import_file(file).notes[0]
    chosen = workspace.import_file(file, sheet="splits.test")
    assert (chosen.new, chosen.notes) == (1, [])
    with pytest.raises(InputError, match="no sheets to choose among"):
        workspace.import_file(save(as_csv(ROWS)), sheet="test")


def test_label_studios_predictions_are_not_the_responses():
    responses = [row.response for row in read(FAULTS / "ls_predictions.json")]
    assert responses == [row.response for row in read(FAULTS / "ls_rows_qid.csv")]


@pytest.mark.parametrize("named", [{}, {"response": "[demo:model] Answer: {{question}}"}])
def test_promptfoos_csv_is_refused(named):
    assert "Export JSON" in refusal(FAULTS / "promptfoo_output.csv", **named)


def test_the_user_says_which_words_mean_a_match(workspace):
    command = "import", FAULTS / "verdict_words.jsonl", "--label", "label"
    assert "words that mean a match with --match" in cutline(*command).err
    assert "The labels are: 'Correct Answer', " in cutline(*command, "--match", "Corect").err
    said = cutline(*command, "--match", "correct answer").out
    assert "took 'Incorrect Answer', 'Refusal' to mean a mismatch" in said
    assert labels.decisions(workspace.store).labels.tolist() == [1, 0, 1, 0]


def test_ratings_can_be_the_words_for_a_match():
    rows = [{**ROWS[0], "stars": stars} for stars in (5, 4.0, 1, None, "unsure")]
    found = chunks(rows, label="stars", match=["4", "5"])[0].labels
    assert found == ["match", "match", "mismatch", None, "unsure"]


def test_a_header_is_no_less_one_for_a_sparse_last_column():
    message = refusal(FAULTS / "sparse_last_column.csv")
    assert "Its columns are: No., Task, Gold SQL, Final SQL, Notes." in message
    assert "Its columns are: Gold SQL, Final SQL." in refusal(",Gold SQL,Final SQL\n0,a,b\n1,c,d\n")


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    message = refusal(FAULTS / "thousands.csv", scores={"m": "bm25"})
    assert "row 3: bm25 holds '1,234', whose comma may mark decimals or thousands" in message


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([["PASS", "fail", "", "unsure", 1]], [1, 0, nan, nan, 1]),
        ([["C", "I"], ["Yes", "no"]], [1, 0]),
        ([["1,234", "1,234,567"]], [1234, 1234567]),
        ([["1,234", "2,000.5"]], [1234, 2000.5]),
        ([["1.234", "2.000,5"]], [1234, 2000.5]),
        ([["1 234,5", "1\u202f000"]], [1234.5, 1000]),
        ([["0,125", "1,250"]], [0.125, 1.25]),
        ([["0,5"], ["1,250"]], [1.25]),
        ([["1.250", "NA"]], [1.25, nan]),
    ],
)
def test_a_column_of_scores_shows_how_it_is_written(pages, expected):
    reader = ScoreReader()
    assert_array_equal([reader(page) for page in pages][-1], expected)


@pytest.mark.parametrize(
    "pages",
    [[["0.83", "failed"]], [["FAIL"], ["0.8"]], [["0.5"], ["1,250"]], [["12,5"], ["1.234"]]],
)
def test_a_column_of_scores_that_could_be_read_two_ways(pages):
    with pytest.raises(ValueError, match="holds"):
        list(map(ScoreReader(), pages))


def test_a_workbooks_texts_are_as_shown_and_its_other_sheet_is_named(workspace):
    file = FAULTS / "two_sheets.xlsx"
    assert "rows in sheet claude; choose with --sheet" in cutline("import", file).out
    expected = ["50%", "$1,200.00", "July 20, 1969", "TRUE"]
    assert [row.references[0] for row in workspace.rows()] == expected
    assert workspace.import_file(file, sheet="claude").new == 1
    assert "its sheets are gpt, claude" in refusal(file, sheet="llama")


def test_a_workbooks_ids_scores_and_labels_are_not_rounded_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "reference", "response", "cos", "human"])
    book.active.append([1234, "a", "b", 0.87654, 1])
    book.active.append([7, "a", "c", None, 0])
    formats = {"A2": "#,##0", "A3": "000", "D2": "0%", "D3": "0%", "E2": "0.00"}
    for cell, code in formats.items():
        book.active[cell].number_format = code
    book.save("rows.xlsx")
    (chunk,) = chunks(tmp_path / "rows.xlsx", scores={"m": "cos"}, label="human")
    assert (chunk.ids, chunk.labels) == (["1234", "007"], ["match", "mismatch"])
    assert_array_equal(chunk.scores["m"], [0.87654, nan])


MOON = datetime(1969, 7, 20, 20, 7, 5)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", ".5"),
        (-1200, "#,##0", "-1,200"),
        (-1200, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,200.00)"),
        (1200, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,200.00"),
        (12, "#,##0.00\\ [$€-407]", "12.00 €"),
        (602000, "0.00E+00", "6.02E+05"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (1.5, "# ?/?", "1 1/2"),
        (0.75, "# ??/??", "3/4"),
        (2134, "00000", "02134"),
        (5551234, "000-0000", "555-1234"),
        (5, '0" km"', "5 km"),
        (MOON, "dd/mm/yyyy hh:mm", "20/07/1969 20:07"),
        (MOON, "[$-409]ddd d-mmm-yy;@", "Sun 20-Jul-69"),
        (time(20, 7), "h:mm AM/PM", "8:07 PM"),
        (time(0, 7, 5), "mm:ss", "07:05"),
        (timedelta(hours=26, minutes=3), "[h]:mm", "26:03"),
        (MOON, "mm-dd-yy", None),
        (5, ";;;", None),
    ],
)
def test_number_formats(value, code, text):
    assert shown(value, code) == text


@pytest.mark.parametrize("spellings", [("1", "1.0"), ("1.0", "1")])
@pytest.mark.parametrize("run", [None, "v1"])
def test_an_id_that_pandas_rewrote_is_the_same_row(workspace, spellings, run):
    for spelt in spellings:
        workspace.import_file(save(f"id,reference,response\n{spelt},a,b\n1.5,c,d\n"), run=run)
    assert len(list(workspace.rows())) == 2
    assert workspace.add_labels({1: True}) == 1
    assert workspace.import_file(save("id,reference,response\n2,a,b\n2.0,a,b\n")).new == 1


INSPECT = {"epoch": 1, "input": "q", "target": "a"}
PROMPTFOO = {"prompt": {"raw": "q"}, "provider": {"id": "p"}, "vars": {"expected": "a"}}


@pytest.mark.parametrize(
    ("failed", "blank"),
    [
        (
            {**INSPECT, "id": 1, "output": {"choices": []}, "error": {"message": "timeout"}},
            {**INSPECT, "id": 2, "output": {"completion": ""}, "error": None},
        ),
        (
            {**PROMPTFOO, "error": "API error: 500"},
            {**PROMPTFOO, "response": {"output": ""}, "error": "Expected output to contain a"},
        ),
        (
            {"reference": "a", "response": None, "error": "timeout"},
            {"reference": "a", "response": "", "error": False},
        ),
    ],
    ids=["Inspect", "promptfoo", "any file"],
)
def test_a_row_that_ended_in_an_error_is_left_out_and_counted(workspace, failed, blank):
    imported = workspace.import_file(save(as_lines([failed, blank])))
    assert (imported.rows, imported.files[0].errors) == (1, 1)
    assert "rows: left out 1 row that ended in an error." in imported.notes
    with pytest.raises(InputError, match="ended in an error"):
        workspace.import_file(save(as_lines([failed, failed])))
