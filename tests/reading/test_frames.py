"""Rows and labels from Python, and back out as a frame."""

from collections import namedtuple
from dataclasses import make_dataclass
from math import nan

import numpy as np
import pandas as pd
import pyarrow
import pytest
from numpy.testing import assert_array_equal

from cutline import InputError
from support.files import save
from support.rows import load, made_up

RECORDS = [
    {"qid": 1, "gold": ["a", "b"], "output": "NA", "cos": 0.5, "ok": True},
    {"qid": 2, "gold": ["c"], "output": None, "cos": None, "ok": None},
    {"qid": 3, "gold": ["d"], "output": "7", "cos": 0.25, "ok": False},
]
NAMES = list(RECORDS[0])

KINDS = {
    "records": lambda: RECORDS,
    "generator": lambda: iter(RECORDS),
    "dataclasses": lambda: [make_dataclass("Case", NAMES)(**r) for r in RECORDS],
    "named tuples": lambda: [namedtuple("Case", NAMES)(**r) for r in RECORDS],
    "numpy values": lambda: [
        {**r, "qid": np.float32(r["qid"]), "gold": np.array(r["gold"])} for r in RECORDS
    ],
    "columns": lambda: {name: [r[name] for r in RECORDS] for name in NAMES},
    "pandas": lambda: pd.DataFrame(RECORDS),
    "pandas, nullable": lambda: pd.DataFrame(RECORDS).convert_dtypes(),
    "pandas, indexed": lambda: pd.DataFrame(RECORDS).set_index("qid"),
    "pandas, from Arrow": lambda: pyarrow.Table.from_pylist(RECORDS).to_pandas(),
    "pandas, categories": lambda: pd.DataFrame(RECORDS).astype({"output": "category"}),
    "Arrow": lambda: pyarrow.Table.from_pylist(RECORDS),
    "Polars": lambda: pytest.importorskip("polars").DataFrame(RECORDS),
    "Polars, lazy": lambda: pytest.importorskip("polars").LazyFrame(RECORDS),
    "Hugging Face": lambda: pytest.importorskip("datasets").Dataset.from_list(RECORDS),
    "Hugging Face, streamed": lambda: KINDS["Hugging Face"]().to_iterable_dataset(),
    "Hugging Face, as NumPy": lambda: KINDS["Hugging Face"]().with_format("numpy"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_frame_gives_what_a_file_gives(workspace, kind):
    options = {"scores": {"m": "cos"}, "label": "ok"}
    assert workspace.import_rows(KINDS[kind](), **options).labels == 2
    found = [(row.id, row.references, row.response) for row in workspace.rows()]
    assert found == [("1", ("a", "b"), "NA"), ("2", ("c",), ""), ("3", ("d",), "7")]
    before = workspace.inputs()
    assert workspace.import_file(save(RECORDS), scores=options["scores"]).new == 0
    assert workspace.inputs() == before


def test_a_fault_in_a_frame_names_its_row_and_stores_nothing(workspace):
    frame = pd.DataFrame(made_up(2100)).astype({"good": object})
    frame.loc[2099, "good"] = "high"
    with pytest.raises(InputError, match="the data, row 2100: good holds 'high'"):
        workspace.import_rows(frame, scores={"good": "good"})
    assert list(workspace.rows()) == []


def test_labels_from_a_series_pass_over_its_gaps(workspace):
    workspace.import_rows(RECORDS, max_rows=np.int64(5))
    assert workspace.add_labels(pd.Series([1, nan], index=[1.0, 2.0]), seconds=np.float32(2)) == 1
    assert workspace.add_labels(pd.Series([pd.NA, False], ["2", "3"], "boolean")) == 1
    assert workspace.add_labels({np.int64(1): np.True_}, final=np.True_) == 1
    assert workspace.to_frame()["label"].tolist() == [True, pd.NA, False]


def test_a_frame_has_the_rows_scores_labels_and_decisions(workspace):
    rows = [{**row, "gap": 1 - row["good"]} for row in made_up(100)]
    rows[0] |= {"good": None, "gap": None, "reference": ["a", "b"]}
    load(workspace, rows, label="human", scores={"label": "good"}, distances={"gap": "gap"})
    frame, result = workspace.to_frame(), workspace.calibrate()
    assert frame["reference"][:2].tolist() == [["a", "b"], "reference 1"]
    assert frame["label"].tolist() == [bool(row["human"]) for row in rows]
    assert_array_equal(frame["label score"], np.array([row["good"] for row in rows], float))
    passes = frame["gap"] <= result.models["gap"].threshold
    assert frame["gap decision"].tolist() == ["unscored", *np.where(passes, "pass", "fail")[1:]]
    assert frame["decision"].equals(frame[f"{result.recommended} decision"])
    assert workspace.import_rows(frame).new == 0


def test_an_empty_workspace_gives_an_empty_frame(workspace):
    assert workspace.to_frame().shape == (0, 6)


WRONG_CALLS = [
    ("import_file", [], {}, "Name a file"),
    ("import_file", [None], {}, "not by NoneType"),
    ("import_file", [["a.csv", "b.csv"]], {}, "each path on its own"),
    ("import_file", [pd.DataFrame(RECORDS)], {}, "import_rows"),
    ("import_file", ["rows"], {"scores": "cos"}, "for each model's name"),
    ("import_file", ["rows"], {"scores": ["cos"]}, "for each model's name"),
    ("import_file", ["rows"], {"distances": {"m": [0.5]}}, "for each model's name"),
    ("import_file", ["rows"], {"reference": ["a", "b"]}, "takes one name"),
    ("import_file", ["rows"], {"label": pd.Series([1, 0])}, "takes one name"),
    ("import_file", ["rows"], {"sheet": 0}, "takes one name"),
    ("import_file", ["rows"], {"max_rows": "10"}, "whole number"),
    ("import_file", ["rows"], {"max_rows": 0.5}, "whole number"),
    ("import_file", ["rows"], {"run": 2}, "run's name"),
    ("import_file", ["rows"], {"run": " "}, "run's name"),
    ("import_file", ["rows"], {"run": "a,b"}, "no comma"),
    ("import_file", ["rows"], {"run": "a", "group": "ok"}, "not both"),
    ("import_file", ["rows"], {"match": "yes"}, "name that with `label=`"),
    ("import_file", ["rows"], {"label": "ok", "match": {"yes": True}}, "list of words"),
    ("import_file", ["rows"], {"progress": True}, "takes a function"),
    ("import_rows", ["rows"], {}, "import_file"),
    ("import_rows", [None], {}, "not as NoneType"),
    ("import_rows", [np.float64(1)], {}, "not as float64"),
    ("import_rows", [[]], {}, "no rows"),
    ("import_rows", [pd.DataFrame()], {}, "no rows"),
    ("import_rows", [RECORDS[0]], {}, "lone record"),
    ("import_rows", [{"gold": ["a"], "output": []}], {}, "one length"),
    ("import_rows", [[("a", "b")]], {}, "named fields"),
    ("import_rows", [np.zeros((2, 2))], {}, "named fields"),
    ("import_rows", [pd.Series(["a"])], {}, "named fields"),
    ("import_rows", [pd.DataFrame([["a", "b"]])], {}, "Its columns are: 0, 1"),
    ("import_rows", [pd.DataFrame([["a", "b"]], columns=["gold"] * 2)], {}, "several columns"),
    ("import_rows", [RECORDS], {"scores": {"m": "cosine"}}, "no column 'cosine'"),
    ("add_labels", [None], {}, "not as NoneType"),
    ("add_labels", [[True, False]], {}, "not as list"),
    ("add_labels", [pd.DataFrame(RECORDS)], {}, "not as DataFrame"),
    ("add_labels", [pd.Series([True])], {}, "No row has the id '0'"),
    ("add_labels", [pd.Series([True, False], ["1", "1"])], {}, "two different answers"),
    ("add_labels", [{("1", "text"): True}], {}, "row.id"),
    ("add_labels", [{"1": None}], {}, "not an answer"),
    ("add_labels", [{"1": 0.7}], {}, "not an answer"),
    ("add_labels", [{"1": [True]}], {}, "not an answer"),
    ("add_labels", [{"1": True}], {"who": ["a"]}, "who must be text"),
    ("add_labels", [{"1": True}], {"source": None}, "source must be text"),
    ("add_labels", [{"1": True}], {"seconds": "3"}, "seconds must be"),
    ("add_labels", [{"1": True}], {"final": "no"}, "True or False"),
    ("add_labels", [{"1": True}], {"run": "v9"}, "no run 'v9'"),
    ("import_labels", [{"1": True}], {}, "add_labels"),
    ("import_labels", ["rows"], {"id": 0}, "takes one name"),
    ("import_labels", ["rows"], {"random": "no"}, "True or False"),
    ("export_labels", ["labels.csv"], {}, "csv, json or jsonl"),
    ("export_labels", [None], {}, "csv, json or jsonl"),
]


def test_a_wrong_call_is_an_input_error_that_names_the_cause_and_changes_nothing(workspace):
    workspace.import_file(save(RECORDS))
    before = workspace.inputs()
    for method, arguments, options, cause in WRONG_CALLS:
        with pytest.raises(InputError, match=cause):
            getattr(workspace, method)(*arguments, **options)
    assert workspace.inputs() == before
