"""Which column is taken for what, and what its values come to."""

import json
from math import nan

import pytest
from numpy.testing import assert_array_equal

from cutline.workflow.importing.columns import Columns
from cutline.workflow.importing.source import Source, preview
from support.files import as_csv, as_lines, chunks, read, refusal, save, texts


def rows(**columns):
    """Records with the given columns, and with texts where those are not given."""
    cells = zip(*columns.values(), strict=True)
    return [
        {"reference": "r", "response": "s", **dict(zip(columns, c, strict=True))} for c in cells
    ]


@pytest.mark.parametrize(
    "header",
    [
        "user_input,reference,response",
        "question,ground_truth,answer",
        "prompt,answer,prediction",
        "input,expectedOutput,actualOutput",
        "Query,Gold Answer,Model-Output",
    ],
)
def test_usual_names(header):
    assert texts(f"{header}\nq,r,s\n") == [("q", ("r",), "s")]


def test_a_missing_text_is_named_with_the_columns_that_there_are():
    message = refusal("question,reference,reply\nq,r,s\n")
    assert "has no responses" in message
    assert "Its columns are: question, reference, reply." in message


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("reference,prediction,candidate", "the response could be prediction or candidate"),
        ("reference,response,response", "several columns named response"),
        ("id,id,reference,response", "several columns named id"),
    ],
)
def test_a_choice_that_would_be_a_guess_is_refused(header, message):
    assert message in refusal(f"{header}\n{header.upper()}\n")


def test_a_named_column_must_exist():
    assert "no column 'cos'" in refusal("reference,response\na,b\n", scores={"m": "cos"})
    assert "no column 'cos'" in refusal(rows(id=[1, 2]), scores={"m": "cos"})


def test_a_named_column_may_first_appear_late():
    content = as_lines([*rows(id=range(30_000)), *rows(id=["last"], cos=[0.5])])
    assert chunks(content, scores={"m": "cos"})[-1].scores["m"][-1] == 0.5


def test_dotted_paths_reach_into_records_and_into_cells_that_hold_json():
    record = {"gold.text": "r", "body": {"choices": [{"said": "s"}]}}
    named = {"reference": "gold.text", "response": "body.choices[0].said"}
    assert texts([record], **named) == [("", ("r",), "s")]
    flat = as_csv([{**record, "body": json.dumps(record["body"])}])
    assert texts(flat, **named) == [("", ("r",), "s")]


def test_a_conversation_gives_its_last_message():
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
    assert read(rows(input=[chat]))[0].question == "Why?"


def test_a_system_prompt_is_no_group():
    assert read(rows(system=["gpt"]))[0].group == "gpt"
    assert read(rows(system=["You are helpful. " * 20]))[0].group is None


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (rows(reference=[["a", " ", "b"], "c", 4]), [("a", "b"), ("c",), ("4",)]),
        ("reference_1,reference_2,response\na,b,s\nc,,s\n", [("a", "b"), ("c",)]),
        (
            as_csv(rows(reference=["['a', \"it's\"]", '["a"]', "['a' 'b']", "c", "[1, 2]"])),
            [("a", "it's"), ("a",), ("a", "b"), ("c",), ("[1, 2]",)],
        ),
        (as_csv(rows(reference=["['a', 'b']"], response=["['a']"])), [("['a', 'b']",)]),
        (rows(reference=["['a']", "b"]), [("['a']",), ("b",)]),
    ],
    ids=["lists", "numbered", "in cells", "answers that are lists", "text in JSON"],
)
def test_several_references(content, expected):
    assert [row.references for row in read(content)] == expected


def test_several_columns_can_be_named_as_references():
    assert read("long,short,response\na,b,s\n", reference="long,short")[0].references == ("a", "b")


def test_rows_without_a_reference_can_be_kept():
    source = Source(save(rows(reference=["a", "", None])), Columns())
    assert next(source.chunks(keep_unreferenced=True)).references == [("a",), (), ()]


def test_ids_are_text():
    found = read(rows(id=[1, 2.0, "003", " 4 ", "5.0", 10**30]))
    assert [row.id for row in found] == ["1", "2", "003", "4", "5.0", str(10**30)]


def test_made_ids_follow_the_texts_and_keep_repeats_apart():
    forward = [row.id for row in read(rows(response=["a", "a", "b"]))]
    backward = [row.id for row in read(as_csv(rows(response=["b", "a", "a"], id=[""] * 3)))]
    assert len(set(forward)) == 3
    assert set(forward) == set(backward)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,5", "1", "−0,25", "1,5E-1"], [0.5, 1, -0.25, 0.15]),
        (["50%", " .5 ", 0], [0.5, 0.5, 0]),
        ([None, "", "NA", "#DIV/0!", nan, "inf", -1e999], [nan] * 7),
    ],
)
def test_scores(cells, expected):
    assert_array_equal(chunks(rows(cos=cells), scores={"m": "cos"})[0].scores["m"], expected)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("high", "is not a number"), ([1], "is not a number"), ("1,250", "decimals or thousands")],
)
def test_a_score_is_never_guessed(cell, cause):
    message = refusal(rows(cos=["0.5", cell]), scores={"m": "cos"})
    assert "record 2: cos holds" in message
    assert cause in message


@pytest.mark.parametrize(
    "pair",
    [(1, 0), (True, False), ("1.0", "0.0"), ("Yes", "NO"), ("pass", "fail "), ("correct", "I")],
)
def test_spellings_of_labels(pair):
    found = chunks(rows(ok=[*pair, "unsure", None]), label="ok")[0].labels
    assert found == ["match", "mismatch", "unsure", None]


@pytest.mark.parametrize("cell", [2, 0.7, -1, "partly"])
def test_a_label_is_never_guessed(cell):
    assert "record 2: ok holds" in refusal(rows(ok=[1, cell]), label="ok")


def test_a_preview_names_columns_in_a_way_that_can_be_given_back():
    content = "ref1,ref2,output,cos,note\na,b,s,0.5,fine\n"
    found = preview(save(content))
    assert found.numeric == ["cos"]
    assert found.records[0]["output"] == "s"
    assert read(content, **vars(found.columns)) == read(content)
