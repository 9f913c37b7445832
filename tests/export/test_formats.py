"""Each format, read back by what would read it. benchmarks/tools runs the five real tools."""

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
from pathlib import Path

import numpy as np
import pytest
import yaml

from cutline import NoThresholdError, load_thresholds, scorer_for
from support.rows import load, made_up

PYTHON_TOOLS = ("llamaindex", "ragas", "langchain", "autoevals")
AS_PROMPTFOO_DOES = """
const Provider = require('./cutline_embeddings.cjs');
const embed = (text) => new Provider(JSON.parse(process.argv[1])).callEmbeddingApi(text);
(async () => {
  const together = await Promise.all(['two\\nlines', '里斯本'].map(embed));
  console.log(JSON.stringify([...together, await embed('later')]));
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


def cuts_of(workspace):
    workspace.export("t.json", by_group=True)
    return {
        (name, group): model.cut(group)
        for name, model in load_thresholds("t.json").items()
        for group in (None, *model.groups)
    }


def settings_in(module):
    """The literal `MODELS` of an exported module, which needs no tool to read."""
    assignments = (node for node in ast.parse(module.encode()).body if isinstance(node, ast.Assign))
    return {node.targets[0].id: ast.literal_eval(node.value) for node in assignments}["MODELS"]


def run_without_the_tool(module):
    """The module's own functions, less the imports and classes that need the tool."""
    tree = ast.parse(module)
    tree.body = [node for node in tree.body if not isinstance(node, ast.ImportFrom | ast.ClassDef)]
    Path("exported.py").write_text(ast.unparse(tree))
    return runpy.run_path("exported.py")


def test_odd_names_stay_text_in_every_format(odd):
    cuts = cuts_of(odd)
    assert {name for name, _ in cuts} == set(ODD_NAMES) == {group for _, group in cuts} - {None}

    def exported(format):
        return odd.export(format=format, by_group=True).text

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

    promptfoo = yaml.safe_load(odd.export(format="promptfoo").text)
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
    script = workspace.export(format="sql").text
    database.executescript(script)
    example = " ".join(line[2:] for line in script.splitlines() if line.startswith("--   "))
    assert [bool(row[-1]) for row in database.execute(example)] == model.passes(scores)
    band = database.execute("SELECT fail_at, pass_at FROM cutline_thresholds").fetchone()
    assert band == pytest.approx(model.band)
    database.close()


@pytest.mark.parametrize("cut", [0.91, 0.7, 0.3, 0.0, -0.2])
def test_each_tool_gets_the_threshold_in_its_own_units(labelled, cut):
    labelled.pin("good", cut)
    own = {tool: settings_in(labelled.export(format=tool).text)["good"] for tool in PYTHON_TOOLS}
    assert own["llamaindex"]["threshold"] == cut
    assert own["ragas"]["threshold"] == pytest.approx(cut, abs=1e-9)
    assert own["ragas"]["threshold"], "Ragas takes 0 for no threshold"
    assert own["langchain"]["threshold"] == pytest.approx(1 - cut)
    floor, rescaled = own["autoevals"]["expected_min"], own["autoevals"]["threshold"]
    for cosine in (-1, cut - 0.001, cut, 1):
        assert (max((cosine - floor) / (1 - floor), 0) >= rescaled) == (cosine >= cut)
    similar, _ = yaml.safe_load(labelled.export(format="promptfoo").text)["defaultTest"]["assert"]
    assert (similar["type"], similar["threshold"]) == ("similar", cut)


def test_only_langchain_takes_a_distance(distant):
    cut = distant.calibrate().models["gap"].threshold
    assert settings_in(distant.export(format="langchain").text)["gap"]["threshold"] == cut
    for tool in ("llamaindex", "ragas", "autoevals", "promptfoo"):
        with pytest.raises(NoThresholdError, match="are a distance"):
            distant.export(format=tool)


def test_scores_that_are_no_cosine_are_refused(workspace):
    load(workspace, [{**row, "good": 10 * row["good"]} for row in made_up(200)], label="human")
    with pytest.raises(NoThresholdError, match="beyond -1 to 1"):
        workspace.export(format="llamaindex")


def test_a_tool_says_that_it_has_no_lexical_score(embedded):
    for tool in (*PYTHON_TOOLS, "promptfoo"):
        exported = embedded.export(format=tool)
        assert list(exported.models) == ["served"]
        assert "no lexical score" in exported.left_out["lexical:token-f1"]


def test_promptfoo_refuses_cuts_by_group(grouped):
    with pytest.raises(NoThresholdError, match="not one for each group"):
        grouped.export(format="promptfoo", by_group=True)


def test_promptfoo_gets_the_prefix_the_dimensions_and_every_reference(embedded):
    similar, _ = yaml.safe_load(embedded.export(format="promptfoo").text)["defaultTest"]["assert"]
    assert [value[:7] for value in similar["value"]] == ["query: "] * 2
    assert similar["transform"] == '"query: " + output'
    assert similar["provider"]["config"]["passthrough"]["dimensions"] == 16


@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs Node.js")
def test_promptfoos_many_providers_share_one_python(embedded):
    def answers(python):
        command = ["node", "-e", AS_PROMPTFOO_DOES, json.dumps(provider)]
        environment = {**os.environ, "PROMPTFOO_PYTHON": python}
        return json.loads(subprocess.check_output(command, env=environment))

    local = "local:all-MiniLM-L6-v2"
    embedded.score(local)
    embedded.pin(local, 0.5)
    config = yaml.safe_load(embedded.export("p.yaml", format="promptfoo", model=local).text)
    provider = config["defaultTest"]["assert"][0]["provider"]
    Path("counted").write_text(f'#!/bin/sh\necho once >> starts\nexec "{sys.executable}" "$@"\n')
    Path("counted").chmod(0o755)
    scorer = scorer_for(embedded.models()[-1].identity)
    found = np.array([answer["embedding"] for answer in answers("./counted")])
    assert found == pytest.approx(scorer.embed(["two\nlines", "里斯本", "later"]), abs=1e-5)
    assert Path("starts").read_text() == "once\n"
    for broken in ("./missing", "false"):
        assert ["PROMPTFOO_PYTHON" in each["error"] for each in answers(broken)] == [True] * 3


def test_a_module_embeds_the_very_texts_that_were_calibrated(embedded, server):
    embed = run_without_the_tool(embedded.export(format="llamaindex").text)["embed"]
    scorer = load_thresholds("thresholds.json")["served"].scorer
    for text in ("two\nlines ", "far too long " * 9000):
        assert embed("served", text) == pytest.approx(scorer.embed([text])[0].tolist())
        assert server.billed[-1] == server.billed[-2]


def test_a_module_knows_each_groups_threshold(grouped):
    threshold = run_without_the_tool(grouped.export(format="ragas", by_group=True).text)[
        "threshold"
    ]
    cuts = cuts_of(grouped)
    assert threshold(group="wordy") == cuts["good", "wordy"]
    assert threshold(group="new") == threshold() == cuts["good", None]
