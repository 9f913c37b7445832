"""Bringing rows into a workspace."""

import gzip
import subprocess
from math import nan

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cutline import Workspace
from cutline.db import labels, scores
from cutline.errors import InputError
from support.cli import PROGRAM, cutline
from support.data import shared
from support.files import FORMATS, as_csv, as_lines, save
from support.rows import made_up

ROWS = made_up(30)
WHOLE = {"scores": {"good": "good"}, "label": "human"}


def ids(workspace):
    return [row.id for row in workspace.rows()]


@pytest.mark.parametrize("format", FORMATS)
def test_rows_scores_and_labels_arrive(workspace, format):
    imported = workspace.import_file(save(FORMATS[format](ROWS)), **WHOLE)
    assert (imported.rows, imported.new, imported.labels) == (30, 30, 30)
    assert [row.response for row in workspace.rows()] == [row["response"] for row in ROWS]
    assert scores.read(workspace.store, "good") == pytest.approx([row["good"] for row in ROWS])
    assert list(labels.decisions(workspace.store).labels) == [row["human"] for row in ROWS]


@pytest.mark.parametrize("id", ["id", ""])
def test_importing_again_changes_nothing(workspace, id):
    workspace.import_file(save(ROWS), id=id, **WHOLE)
    before = workspace.inputs()
    assert workspace.import_file(save(as_csv(ROWS[::-1])), id=id, **WHOLE).new == 0
    assert workspace.inputs() == before


def test_importing_again_does_not_undo_a_correction(workspace):
    workspace.import_file(save(ROWS), **WHOLE)
    workspace.add_labels({"r0": not ROWS[0]["human"]})
    workspace.import_file(save(ROWS), **WHOLE)
    assert labels.decisions(workspace.store).labels[0] != ROWS[0]["human"]


@pytest.mark.parametrize("role", ["question", "reference", "response"])
def test_a_known_id_with_another_text_is_refused(workspace, role):
    workspace.import_file(save(ROWS[:10]))
    with pytest.raises(InputError, match=f"record 21: id 'r3' has a different {role} in the work"):
        workspace.import_file(save([*ROWS[10:], {**ROWS[3], role: "other"}]))
    assert len(ids(workspace)) == 10


def test_an_id_that_a_file_repeats_must_agree_with_itself(workspace):
    for change, message in [
        ({"response": "other"}, "different response earlier in the file"),
        ({"good": 2}, "different good scores"),
        ({"human": 1 - ROWS[0]["human"]}, "different labels"),
    ]:
        with pytest.raises(InputError, match=message):
            workspace.import_file(save([*ROWS, {**ROWS[0], **change}]), **WHOLE)
    assert workspace.import_file(save([ROWS[0], *ROWS]), **WHOLE).rows == 30


def test_one_bad_row_in_one_file_imports_nothing(workspace):
    bad = save(as_lines(made_up(5000, start=30)) + "{oops\n", "bad.jsonl")
    before = workspace.inputs()
    with pytest.raises(InputError, match=r"bad\.jsonl, line 5001: it is not valid JSON"):
        workspace.import_file(save(ROWS), bad, **WHOLE)
    assert (ids(workspace), workspace.models(), workspace.inputs()) == ([], [], before)


def test_known_ids_gain_columns_from_a_file_without_texts(workspace):
    workspace.import_file(save(ROWS[:3]))
    extra = save("id,far,team\nr2,0.25,x\nr0,0.75,y\n")
    workspace.import_file(extra, distances={"d": "far"}, group="team")
    assert_array_equal(scores.read(workspace.store, "d"), [0.75, nan, 0.25])
    assert [row.group for row in workspace.rows()] == ["y", None, "x"]
    assert workspace.models()[0].distance
    with pytest.raises(InputError, match="every id must be known, unlike row 2"):
        workspace.import_file(save("id,far\nr9,1\n"), distances={"d": "far"})


def test_labels_in_bulk_are_stored_as_they_are_one_by_one(workspace):
    answers = dict(zip("abcde", ("match", "mismatch", "unsure", "skipped", "match"), strict=True))
    lines = (f"{id_},x,{id_},{answer}\n" for id_, answer in answers.items())
    path, stored = save(f"id,reference,response,human\n{''.join(lines)}"), []
    with Workspace("other.db") as other:
        for each in (workspace, other):
            each.import_file(path)
            each.add_labels({"e": False}, who="ana")
        workspace.import_file(path, label="human")
        other.add_labels(answers, source="file:rows")
        for store in (workspace.store, other.store):
            votes = sorted(vote._replace(at="") for vote in labels.standing(store))
            stored.append((votes, [column.tolist() for column in labels.decisions(store)]))
    assert stored[0] == stored[1]


def test_whatever_is_missing_or_guessed_is_told(workspace):
    content = "reference;response;cos\na;café au lait;0,5\n;b;0,1\n['a', 'b'];;NaN\n"
    imported = workspace.import_file(save(content.encode("cp1252")), scores={"m": "cos"})
    assert imported.notes == [
        "rows: read as cp1252, by a guess; if any letters look wrong, use UTF-8.",
        'rows: took 1 cell of the form ["a", "b"] to list several references.',
        "rows: left out 1 row with no reference, first at row 3.",
        "rows: kept 1 blank response.",
        "rows: the m score is missing or not finite in 1 row.",
    ]
    assert_array_equal(scores.read(workspace.store, "m"), [0.5, nan])


def test_labels_are_never_taken_by_a_columns_name(workspace):
    workspace.import_file(save([{**row, "label": 1, "verdict": "pass"} for row in ROWS]))
    assert labels.standing(workspace.store) == []


@pytest.mark.parametrize(("blanks", "steering"), [(0, 0), (2, 0), (20, 10)])
def test_labels_count_where_they_cover_the_file(workspace, blanks, steering):
    rows = [{**row, "human": None} for row in ROWS[:blanks]] + ROWS[blanks:]
    imported = workspace.import_file(save(rows), **WHOLE)
    assert imported.steering == steering
    assert ("will only steer" if steering else "count toward figures.") in imported.notes[-1]
    assert bool(workspace.pool().batches) == (not steering)


@pytest.mark.slow
def test_max_rows_keeps_a_uniform_sample_of_all_the_files(workspace):
    rows = made_up(12_000)
    files = save(as_lines(rows[:9000]), "first"), save(as_csv(rows[9000:]), "second")
    imported = workspace.import_file(*files, max_rows=1200, **WHOLE)
    assert (imported.rows, imported.sampled_from, imported.steering) == (1200, 12_000, 0)
    kept = [int(id_[1:]) for id_ in ids(workspace)]
    assert_array_equal(scores.read(workspace.store, "good"), [rows[i]["good"] for i in kept])
    quarters = np.bincount(np.array(kept) // 3000)
    assert np.all(abs(quarters - 300) < 50)  # The standard deviation is 14.
    assert workspace.import_file(*files[::-1], max_rows=1200, **WHOLE).new == 0


def test_max_rows_counts_repeated_texts_as_rows():
    common, rare = ({"reference": "a", "response": response} for response in "ab")
    with Workspace() as workspace:
        workspace.import_file(save([common] * 900 + [rare] * 100), max_rows=200)
        assert 165 < sum(row.response == "a" for row in workspace.rows()) < 195


def test_max_rows_beyond_the_file_keeps_it_all(workspace):
    assert workspace.import_file(save(ROWS), max_rows=31).sampled_from is None
    assert ids(workspace) == [row["id"] for row in ROWS]


def test_the_command_says_what_it_took_each_column_to_be():
    file = save("qid,query,gold,output,cos\n1,q,r,s,0.5\n", "run.csv")
    assert cutline("import", file, "--score", "e5=cos").out.splitlines() == [
        "run.csv (CSV): 1 row, 1 new.",
        "  id         qid",
        "  question   query",
        "  reference  gold",
        "  response   output",
        "  score e5   cos",
    ]
    assert cutline("import", file, "--json").json["new"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--score", "=good"], "Write MODEL=COLUMN"),
        (["--score", "m=good", "--score", "m=noise"], "given two columns"),
        (["--score", "m=good", "--distance", "m=noise"], "both a score and a distance"),
        (["--max-rows", "0"], "at least 1"),
    ],
)
def test_bad_options(options, message):
    outcome = cutline("import", save(ROWS), *options)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_pipe(workspace, format):
    content = gzip.compress(FORMATS[format](ROWS))
    subprocess.run([PROGRAM, "import", "-"], input=content, capture_output=True, check=True)
    assert len(ids(workspace)) == 30


def test_a_real_pool(workspace):
    imported = workspace.import_file(shared("pools/nq301.jsonl"), label="human")
    assert (imported.rows, imported.labels, imported.steering) == (1490, 1490, 0)
