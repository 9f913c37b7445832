"""Each format, read back by what would read it. benchmarks/tools runs the real tools."""

import ast
import csv
import io
import json
import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import yaml

from cutline import load_thresholds
from support.rows import load, made_up

PYTHON_TOOLS = ("llamaindex", "ragas", "langchain", "autoevals", "deepeval", "inspect")
AS_PROMPTFOO_DOES = """
const assertion = require('./cutline_grader.cjs');
const context = { vars: { reference: ['city 1', '里斯本'] }, config: JSON.parse(process.argv[1]) };
const grade = (output) => assertion(output, context).catch((error) => ({ error: error.message }));
(async () => {
  const together = await Promise.all(['two\\nlines', '里斯本'].map(grade));
  console.log(JSON.stringify([...together, await grade('city 1')]));
})();
"""
ODD_NAMES = [
    "encoding:base",
    "o'brien\\'; DROP TABLE scores --",
    "$(touch made) `touch made`",
    'two\nlines """ {{ 1 }}',
    "=1+1",
    "no",
    "a b",
    "a-b",
    "模型",
    "模特",
]


@pytest.fixture
def odd(workspace):
    """Every odd name is a model and a group."""
    rows = [{**row, "system": ODD_NAMES[i % 10]} for i, row in enumerate(made_up(300))]
    load(workspace, rows, label="human", scores=dict.fromkeys(ODD_NAMES, "good"))
    return workspace


def cuts_of(workspace, models):
    workspace.export("t.json", by_group=True, model=models)
    return {
        (name, group): model.cut(group)
        for name, model in load_thresholds("t.json").items()
        for group in (None, *model.groups)
    }


def settings_in(module):
    """The literal `MODELS` of an exported module, which needs no tool to read."""
    assignments = (node for node in ast.parse(module.encode()).body if isinstance(node, ast.Assign))
    return ast.literal_eval({node.targets[0].id: node.value for node in assignments}["MODELS"])


def run_without_the_tool(module):
    """The module's own functions, less the imports and classes that need the tool."""
    tree = ast.parse(module)
    tree.body = [node for node in tree.body if not isinstance(node, ast.ImportFrom | ast.ClassDef)]
    tree.body = [node for node in tree.body if getattr(node, "name", "") != "evaluator"]
    Path("exported.py").write_text(ast.unparse(tree))
    return runpy.run_path("exported.py")


@pytest.mark.slow
def test_odd_names_stay_text_in_every_format(odd):
    cuts = cuts_of(odd, ODD_NAMES)
    assert {name for name, _ in cuts} == set(ODD_NAMES) == {group for _, group in cuts} - {None}

    def exported(format):
        return odd.export(format=format, by_group=True, model=ODD_NAMES).text

    assert yaml.safe_load(exported("yaml"))["models"] == json.loads(exported("json"))["models"]

    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE scores (score);" + exported("sql") * 2)
    found = database.execute("SELECT model, group_name, threshold FROM cutline_thresholds")
    assert {(model, group): cut for model, group, cut in found} == pytest.approx(cuts)
    assert database.execute("SELECT * FROM scores").fetchall() == []
    database.close()

    script = f"set -ae\n{exported('env')}\nenv"
    shell = subprocess.run(["sh"], input=script.encode(), capture_output=True, check=True)
    lines = shell.stdout.decode().splitlines()
    values = [float(line.split("=")[1]) for line in lines if "_THRESHOLD=" in line]
    assert sorted(values) == sorted(cuts.values())
    assert not Path("made").exists()

    table = list(csv.DictReader(io.StringIO(exported("csv"))))
    assert {row["model"] for row in table} == set(ODD_NAMES) - {"=1+1"} | {"'=1+1"}

    for tool in PYTHON_TOOLS:
        models = settings_in(exported(tool))
        assert set(models) == set(ODD_NAMES) == set(models["no"]["groups"])

    promptfoo = yaml.safe_load(odd.export(format="promptfoo", model=ODD_NAMES).text)
    assert len(promptfoo["assertionTemplates"]) == len(ODD_NAMES) - 1


@pytest.mark.parametrize(("fixture", "name"), [("labelled", "good"), ("distant", "gap")])
def test_the_sql_view_decides_as_the_file_does(request, fixture, name):
    workspace = request.getfixturevalue(fixture)
    workspace.export("t.json")
    model = load_thresholds("t.json")[name]
    scores = [*np.linspace(0, 1, 41).tolist(), model.threshold]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE scores (model, score)")
    database.executemany("INSERT INTO scores VALUES (?, ?)", [(name, each) for each in scores])
    script = workspace.export(format="sql", model=name).text
    database.executescript(script)
    example = " ".join(line[2:] for line in script.splitlines() if line.startswith("--   "))
    assert [bool(row[-1]) for row in database.execute(example)] == model.passes(scores)
    band = database.execute("SELECT fail_at, pass_at FROM cutline_thresholds").fetchone()
    assert band == pytest.approx(model.band)
    database.close()


@pytest.mark.parametrize("cut", [0.91, 0.7, 0.0, -0.2])
@pytest.mark.slow
def test_each_tool_gets_the_threshold_in_its_own_units(workspace, cut):
    load(workspace, made_up(50), scores={"good": "good"})
    workspace.pin("good", cut)
    own = {tool: settings_in(workspace.export(format=tool).text)["good"] for tool in PYTHON_TOOLS}
    assert own["llamaindex"]["threshold"] == cut
    assert own["ragas"]["threshold"] == pytest.approx(cut, abs=1e-9)
    assert own["ragas"]["threshold"], "Ragas takes 0 for no threshold"
    assert own["langchain"]["threshold"] == pytest.approx(1 - cut)
    floor, rescaled = own["autoevals"]["expected_min"], own["autoevals"]["threshold"]
    for cosine in (-1, cut - 0.001, cut, 1):
        assert (max((cosine - floor) / (1 - floor), 0) >= rescaled) == (cosine >= cut)
    similar, _ = yaml.safe_load(workspace.export(format="promptfoo").text)["defaultTest"]["assert"]
    assert (similar["type"], similar["threshold"]) == ("similar", cut)


@pytest.mark.slow
def test_a_distance_is_graded_in_its_own_direction(distant):
    cut = distant.calibrate().models["gap"].threshold
    assert settings_in(distant.export(format="langchain").text)["gap"]["threshold"] == cut
    for tool in PYTHON_TOOLS:
        passes = run_without_the_tool(distant.export(format=tool, model="gap").text)["passes"]
        assert [passes("a", "b", scores={"gap": gap}) for gap in (cut, cut + 1e-6)] == [True, False]
        with pytest.raises(ValueError, match="were imported"):
            passes("a", "b")


@pytest.mark.parametrize("rescaled", [lambda score: 10 * score, round])
def test_scores_that_are_no_cosine_are_never_taken_for_one(workspace, rescaled):
    rows = [{**row, "good": rescaled(row["good"])} for row in made_up(100)]
    load(workspace, rows, label="human", scores={"good": "good"})
    assert not settings_in(workspace.export(format="llamaindex").text)["good"]["cosine"]
    config = yaml.safe_load(workspace.export(format="promptfoo", model="good").text)
    assert config["defaultTest"]["assert"][0]["type"] == "javascript"


@pytest.mark.slow
def test_every_tool_gets_every_model_and_decides_as_the_file_does(embedded, texts):
    rows = [(row["reference"], row["response"]) for row in texts[:4]]
    rows += [
        ("city 1", answer) for answer in ("", "<think>city 1</think>no", "<think>no</think>city 1")
    ]
    thresholds = load_thresholds(json.loads(embedded.export().text))
    assert list(embedded.export(format="promptfoo").models) == list(thresholds)
    for tool in PYTHON_TOOLS:
        module = run_without_the_tool(embedded.export(format=tool).text)
        assert module["MODEL"] == thresholds.recommended.name
        for (name, model), (reference, response) in product(thresholds.items(), rows):
            ours = model.grade(reference=reference, response=response)
            assert module["passes"](reference, response, name) is ours.passed
            assert module["grade"](reference, response, name).score == pytest.approx(
                ours.score, abs=1e-6
            )


def test_a_served_model_needs_no_cutline_and_reads_a_long_text_to_its_end(embedded, server):
    text = embedded.export(format="llamaindex", model="served").text
    assert "import cutline" not in text
    server.billed.clear()
    long = "far too long " * 9000
    assert run_without_the_tool(text)["grade"](f"{long}yes", f"{long}no").score < 0.999
    assert {each[-3:] for each in server.billed} >= {"yes", " no"}
    assert all(each.startswith("query: ") for each in server.billed)
    assert "encoding_format" not in server.requests[-1].body, "Voyage refuses the value float"


def test_promptfoo_gets_the_prefix_the_dimensions_and_every_reference(embedded):
    config = yaml.safe_load(embedded.export(format="promptfoo", model="served").text)
    similar, _ = config["defaultTest"]["assert"]
    assert [value[:7] for value in similar["value"]] == ["query: "] * 2
    assert similar["transform"].startswith('"query: " + output')
    assert similar["provider"]["config"]["passthrough"] == {"dimensions": 16}


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs Node.js")
def test_promptfoos_many_assertions_share_one_python(embedded):
    def answers(python):
        command = ["node", "-e", AS_PROMPTFOO_DOES, json.dumps(assertion["config"])]
        environment = {**os.environ, "PROMPTFOO_PYTHON": python}
        return json.loads(subprocess.check_output(command, env=environment))

    exported = embedded.export("p.yaml", format="promptfoo", model="lexical:token-f1")
    (assertion,) = yaml.safe_load(exported.text)["defaultTest"]["assert"]
    Path("counted").write_text(f'#!/bin/sh\necho once >> starts\nexec "{sys.executable}" "$@"\n')
    Path("counted").chmod(0o755)
    assert [answer["pass"] for answer in answers("./counted")] == [False, True, True]
    assert Path("starts").read_text() == "once\n"
    for broken in ("./missing", "false"):
        assert ["PROMPTFOO_PYTHON" in each["error"] for each in answers(broken)] == [True] * 3


def test_a_module_knows_each_groups_threshold(grouped):
    module = run_without_the_tool(grouped.export(format="ragas", by_group=True, model="good").text)
    threshold, cuts = module["threshold"], cuts_of(grouped, "good")
    assert threshold(group="wordy") == cuts["good", "wordy"]
    assert threshold(group="new") == threshold() == cuts["good", None]
    ready = {"good": cuts["good", "wordy"]}
    assert [module["passes"]("a", "b", group=g, scores=ready) for g in ("wordy", "terse")] == [
        True,
        False,
    ]
