"""Files as evaluation tools write them."""

import csv
import json
import sys

import pytest

from cutline.workflow.importing.source import preview
from support.data import shared
from support.files import as_csv, as_lines, read, refusal, texts

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def real(name):
    return shared(f"eval-tools/{name}")


def test_deepeval():
    goldens = json.loads(real("deepeval_goldens.json").read_bytes())
    with real("deepeval_goldens.csv").open(encoding="utf-8", newline="") as file:
        saved = {"json": goldens, "csv": list(csv.DictReader(file))}
    for format, records in saved.items():
        expected = [(r["input"], (r["expected_output"],), r["actual_output"]) for r in records]
        assert texts(real(f"deepeval_goldens.{format}")) == expected
    contexts = read(real("deepeval_goldens.csv"), reference="context")[0].references
    assert list(contexts) == goldens[0]["context"]


@pytest.mark.parametrize("name", ["inspect_log.eval", "inspect_popularity.eval"])
def test_inspect(name):
    with zipfile.ZipFile(real(name)) as log:
        names = [name for name in log.namelist() if name.startswith("samples/")]
        samples = sorted((json.loads(log.read(name)) for name in names), key=lambda s: s["id"])
    for row, sample in zip(read(real(name)), samples, strict=True):
        assert row.question in [message["content"] for message in sample["messages"]]
        assert row.references == (sample["target"],)
        assert row.response == sample["output"]["choices"][0]["message"]["content"]


def test_both_of_inspects_formats_agree():
    assert read(real("inspect_log.json")) == read(real("inspect_log.eval"))


def test_lm_eval():
    samples = map(json.loads, real("lm_eval_samples.jsonl").read_bytes().splitlines())
    expected = [(s["doc"]["problem"], (s["target"],), s["filtered_resps"][0]) for s in samples]
    assert texts(real("lm_eval_samples.jsonl")) == expected


def test_promptfoo():
    results = json.loads(real("promptfoo_results.json").read_bytes())["results"]["results"]
    expected = [
        (r["vars"]["question"], (check["value"],), r["response"]["output"])
        for r in results
        if (check := r["testCase"]["assert"][0])["type"] != "regex"
    ]
    assert texts(real("promptfoo_results.json")) == expected


@pytest.mark.parametrize("name", ["ragas_testset.csv", "ragas_hf_doc_qa_eval.csv"])
def test_a_ragas_test_set_has_no_responses(name):
    assert "has no responses" in refusal(real(name))


def test_promptfoo_prefers_similar_assertions_and_fills_in_their_variables():
    checks = [{"type": "contains", "value": "x"}, {"type": "similar", "value": ["{{ gold }}", "b"]}]
    result = {
        "prompt": {"raw": "Say: why?"},
        "provider": {"id": "echo"},
        "vars": {"query": "why?", "gold": "a"},
        "testCase": {"assert": checks},
        "response": {"output": "s"},
    }
    (row,) = read({"results": {"prompts": [{"raw": "Say"}], "results": [result]}})
    assert row[2:] == ("why?", ("a", "b"), "s", "echo")


def test_a_zstandard_inspect_log(tmp_path):
    sample = {"id": 1, "input": "q", "target": ["a", "b"], "output": {"completion": "s"}}
    with zipfile.ZipFile("log.eval", "w", zipfile.ZIP_ZSTANDARD) as log:
        log.writestr("header.json", "{}")
        for epoch in (1, 2):
            log.writestr(f"samples/1_epoch_{epoch}.json", json.dumps({**sample, "epoch": epoch}))
    assert texts(tmp_path / "log.eval") == [("q", ("a", "b"), "s")] * 2


def test_runs_that_number_their_rows_alike_get_different_ids():
    def run(response):
        return as_lines([{"doc_id": 0, "target": "a", "filtered_resps": [response]}])

    (first,), (second,) = read(run("one")), read(run("two"))
    assert first.id != second.id
    assert read(run("two"), **vars(preview("rows").columns)) == [second]
    assert read(run("two"), id="doc_id")[0].id == "0"


def test_a_multiple_choice_run_has_no_responses():
    choices = [["-1.5", "False"], ["-0.2", "True"]]
    sample = {"doc_id": 0, "target": "1", "resps": [choices[:1]], "filtered_resps": choices}
    assert "has no responses" in refusal([sample])


@pytest.mark.parametrize(
    "content",
    [
        "inputs.text,outputs.answer,reference.answer\nq,s,r\n",
        as_csv(
            [{"inputs": '{"x": "q"}', "outputs": '{"y": "s"}', "reference_outputs": '{"y": "r"}'}]
        ),
        [{"inputs": {"x": "q"}, "outputs": {"y": "s"}, "ground_truth": "r"}],
        "user_input,retrieved_contexts,response,reference\nq,\"['c']\",s,r\n",
        "question,contexts,answer,ground_truths\nq,\"['c']\",s,\"['r']\"\n",
        {"testCases": [{"input": "q", "actualOutput": "s", "expectedOutput": "r"}]},
    ],
    ids=["LangSmith", "LangSmith web", "nested", "Ragas", "old Ragas", "DeepEval run"],
)
def test_other_tools(content):
    assert texts(content) == [("q", ("r",), "s")]
