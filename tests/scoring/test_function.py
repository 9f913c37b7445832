"""A user's own function as a scorer, and the rule that stored names run no code unasked."""

import sys
from pathlib import Path

import numpy as np
import pytest

from cutline import Workspace
from cutline.db import scores
from cutline.db.records import Model
from cutline.errors import InputError
from cutline.workflow.scorers.protocol import Context, Item
from cutline.workflow.scorers.registry import scorer_for
from support.cli import cutline

MODEL = "python:house_rules:length"
SOURCE = """\
open("imported", "w").close()

def length(question, references, response):
    return len(response) * {}
"""


@pytest.fixture
def write_module(isolated, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(factor):
        sys.modules.pop("house_rules", None)
        Path("imported").unlink(missing_ok=True)
        Path("house_rules.py").write_text(SOURCE.format(factor))

    yield write
    sys.modules.pop("house_rules", None)


def test_a_function_gets_the_texts_that_it_names(workspace, stored):
    row = {"question": "Which?", "reference": ["red", "blue"], "response": "<think>a</think> red"}
    workspace.import_rows([row])
    seen = []
    workspace.score(lambda q, r, a: seen.append((q, r, a)), name="in order")
    workspace.score(lambda *, response, references: np.bool_(response in references), name="named")
    assert seen == [("Which?", ["red", "blue"], "red")]
    assert np.isnan(stored("in order")[0]) and stored("named") == [1]


def test_the_same_function_goes_on_and_another_starts_anew(workspace, load, stored):
    calls = []

    def length(response):
        calls.append(response)
        return len(response)

    load([("a", "b"), ("a", "")])
    workspace.score(length, name="mine")
    workspace.pin("mine", 1)
    load([("a", "bcd")])
    workspace.score(length, name="mine")
    assert len(calls) == 3 and stored("mine") == [1, 0, 3] and workspace.pins
    workspace.score(lambda response: -len(response), name="mine")
    assert stored("mine") == [-1, 0, -3] and not workspace.pins
    workspace.pin("mine", 1)
    workspace.score(lambda response: -len(response), name="mine")
    assert workspace.pins
    workspace.score(lambda response: 2 * len(response), name="mine")
    assert stored("mine") == [2, 0, 6] and not workspace.pins


def test_production_is_handed_a_function_that_has_no_module(workspace, load):
    load(1)
    workspace.score(lambda response: 1, name="mine")
    identity = workspace.models()[0].identity
    with pytest.raises(InputError, match="no module"):
        scorer_for(identity, Context(trust_code=True))
    scorer = scorer_for(identity, Context(functions={"mine": lambda response: 1}))
    assert scorer.evaluate([Item("", [], "text")]).values == [1]


def test_an_edited_module_is_scored_anew(load, stored, write_module):
    load([("a", "bc")])
    for factor, said in (("1", "scored"), ("1  # the same", "up to date"), ("3", "scored")):
        write_module(factor)
        assert said in cutline("score", MODEL).out
    assert stored(MODEL) == [6]


@pytest.mark.parametrize("name", ["mine", "lexical:exact", "python:math:hypot"])
def test_code_that_a_workspace_names_runs_only_when_asked(workspace, load, write_module, name):
    load(30)
    write_module(1)
    identity = {"kind": "python", "model": "house_rules:length", "name": name}
    scores.write(workspace.store, Model(name, identity), range(20), range(20))
    with Workspace() as opened:
        opened.sample(25)
        assert any("trust_code=True" in note for note in opened.plan_scoring().notes)
    assert cutline("score", name).status == 2
    with pytest.raises(InputError, match="trust_code=True"):
        scorer_for(identity)
    assert not Path("imported").exists()
    assert name != "mine" or cutline("score", name, "--trust-code").status == 0


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (lambda response: 1, {}, "a name"),
        (lambda text: 1, {"name": "f"}, "must take question, references and response"),
        (lambda response: "0.5", {"name": "f"}, "must return a number"),
        (lambda response: 1 / 0, {"name": "f"}, "failed on the response 'parcel 0': ZeroDivision"),
        (lambda response: 1, {"name": "blend"}, "fitted on the labels"),
        ("python:no_such_module:f", {}, "cannot be imported"),
        ("python:math:pi", {}, "not a function"),
        ("python:math", {}, "python:MODULE:FUNCTION"),
        (["lexical:exact"], {}, "separate arguments"),
        ("lexical:exact", {"yes": "no"}, "True or False"),
        ("lexical:exact", {"prefix": None}, "must be text"),
        ("lexical:exact", {"timeout": "3"}, "finite number"),
    ],
)
def test_wrong_calls(workspace, load, model, options, cause):
    load(1)
    with pytest.raises(InputError, match=cause):
        workspace.score(model, **options)
    assert not scores.models(workspace.store)
