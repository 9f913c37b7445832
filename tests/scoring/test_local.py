import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from cutline.db import scores
from cutline.workflow.scorers.catalogue import ENGLISH, FOR_ENGLISH, LEXICAL, MULTILINGUAL
from cutline.workflow.scorers.hub import ModelFiles
from cutline.workflow.scorers.protocol import Item
from cutline.workflow.scorers.registry import parse_spec, scorer_for
from support.cli import cutline, installed

DEFAULTS = (*LEXICAL, *FOR_ENGLISH)
AWKWARD = [
    ("The parcel arrives tomorrow.", response)
    for response in (
        "  Your package will be here in a day.\r\n",
        "Bưu kiện sẽ đến vào ngày mai",
        "ＰＡＲＣＥＬ ﬁ İ ß 👍🏽 \u200b\x07 [SEP] </s>",
        " ".join(f"Parcel {i} arrives on day {i * 7 % 31}." for i in range(300)),
        "包裹明天到。" * 150,
    )
]
# What sentence-transformers 6.3 gives. It would not read all of the last two responses.
RECORDED = {
    (ENGLISH, ""): [0.589833, 0.054564, 0.00755],
    (MULTILINGUAL, ""): [0.575481, 0.685536, 0.097088],
    ("local:intfloat/e5-small-v2", "query: "): [0.888058, 0.766348, 0.765963],
}


pytestmark = pytest.mark.slow


@pytest.fixture
def folder():
    """A copy of the default model, as if it were the user's own."""
    scorer_for(parse_spec(ENGLISH)).fingerprint()
    return Path(shutil.copytree(ModelFiles(parse_spec(ENGLISH).model).folder, "mine"))


@pytest.mark.parametrize(("model", "prefix"), RECORDED)
def test_scores_equal_those_of_sentence_transformers(workspace, load, stored, model, prefix):
    if model != ENGLISH and "CI" not in os.environ:
        pytest.skip("the larger models are downloaded only where CI is set")
    load(AWKWARD)
    assert workspace.score(model, prefix=prefix).models[model].truncated == 2
    assert stored(model)[:3] == pytest.approx(RECORDED[model, prefix], abs=1e-5)


def test_the_defaults(workspace, load, stored):
    load([("a cat", "a cat"), (["a van", "a cat"], "a kitten"), ("a cat", "a kitten"), ("a", " ")])
    assert cutline("score").out.count("scored 4 rows") == len(DEFAULTS)
    same, best, single, blank = stored(ENGLISH)
    assert (same, best, blank) == (1, single, -1)
    identity = workspace.models()[len(LEXICAL)].identity
    assert (identity["dimensions"], identity["truncation"], identity["prefix"]) == (384, 256, "")
    assert cutline("score").out.count("up to date") == len(DEFAULTS)


def test_production_scores_as_the_workspace_did(workspace, load, stored):
    load(AWKWARD)
    workspace.score(ENGLISH, dimensions=64, prefix="query: ")
    scorer = scorer_for(workspace.models()[0].identity)
    assert scorer.embed(["a cat"]).shape == (1, 64)
    alone = [scorer.evaluate([Item("", *pair)]).values[0] for pair in AWKWARD]
    assert alone == pytest.approx(stored(ENGLISH), abs=1e-6)
    assert scorer.evaluate([Item("", ["a cat"], "a cat\ud83d")]).values[0] == 1


def test_the_whole_of_a_long_text_is_read(workspace, load, stored):
    start = "The committee met on Monday to go through the accounts. " * 46
    ends = ("The ferry leaves the harbour at seven. ", "Basil does not survive a frost. ")
    one, other = (start + end * 220 for end in ends)
    load([(one, other), (one, start), (one, one)])
    workspace.score(ENGLISH)
    different, unfinished, same = stored(ENGLISH)
    assert different < 0.5 and unfinished < 0.6 and same == 1


def test_a_saved_truncate_dim_is_honoured(workspace, folder, load, stored):
    (folder / "config_sentence_transformers.json").write_text('{"truncate_dim": 64}')
    load(AWKWARD[:3])
    workspace.score("local:mine")
    workspace.score(ENGLISH, dimensions=64)
    assert stored("local:mine") == stored(ENGLISH)
    assert workspace.models()[0].identity["dimensions"] == 64


def test_a_folder_as_newer_releases_save_it(folder, load, stored):
    (folder / "sentence_bert_config.json").write_text("{}")
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 256}')
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode": "mean"}')
    load(AWKWARD)
    assert cutline("score", "local:mine").status == 0
    assert stored("local:mine")[:3] == pytest.approx(RECORDED[ENGLISH, ""], abs=1e-5)


def test_a_model_that_would_score_otherwise_is_refused(workspace, folder, load):
    load(1)
    for name, content in {
        "config.json": json.dumps({"model_type": "mpnet", "hidden_act": "gelu"}),
        "1_Pooling/config.json": json.dumps({"pooling_mode_max_tokens": True}),
        "config_sentence_transformers.json": json.dumps({"default_prompt_name": "query"}),
        "modules.json": "[]",
        "tokenizer.json": "{",
        "model.safetensors": "cut off",
    }.items():
        (folder / name).rename("intact")
        (folder / name).write_text(content)
        outcome = cutline("score", "local:mine")
        assert outcome.status == 2 and "Name it st:" in outcome.err, name
        Path("intact").replace(folder / name)
    assert workspace.models() == []


def test_a_downloaded_model_needs_no_hub_and_no_writable_cache(load):
    load(1)
    scorer_for(parse_spec(ENGLISH)).fingerprint()
    home = os.environ.get("HF_HOME") or Path.home() / ".cache" / "huggingface"
    cut_off = {"HF_ENDPOINT": "http://127.0.0.1:9", "HF_HOME": home, "XDG_CACHE_HOME": os.devnull}
    assert installed("score", ENGLISH, env=os.environ | cut_off).status == 0


def test_a_hub_that_is_down_gives_one_sentence(workspace, load, tmp_path):
    load(1)
    empty = {"HF_ENDPOINT": "http://127.0.0.1:9", "HF_HUB_CACHE": str(tmp_path)}
    outcome = installed("score", env=os.environ | empty)
    *progress, error = outcome.err.splitlines()
    assert outcome.status == 3 and "could not be downloaded" in error
    assert all(line.startswith(("Scoring", "Preparing")) for line in progress)
    assert len(scores.models(workspace.store)) == len(LEXICAL)


def test_a_name_that_no_model_can_have(load):
    load(1)
    outcome = cutline("score", "local:./no/such/folder")
    assert outcome.status == 2 and "No model can be loaded" in outcome.err


def test_st_says_how_to_install_it(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    load(1)
    outcome = cutline("score", "st:all-MiniLM-L6-v2")
    assert outcome.status == 2 and "pip install sentence-transformers" in outcome.err


def test_st(load, stored):
    pytest.importorskip("sentence_transformers", reason="needs the extra `st`")
    load(AWKWARD)
    assert cutline("score", "st:all-MiniLM-L6-v2").status == 0
    assert stored("st:all-MiniLM-L6-v2")[:3] == pytest.approx(RECORDED[ENGLISH, ""], abs=1e-5)
