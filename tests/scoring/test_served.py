"""Scoring through a server that behaves: what is sent, what it costs, and what is kept."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cutline import Workspace
from cutline.errors import InputError
from cutline.workflow.scorers.probes import PROBES
from cutline.workflow.scoring.cache import fingerprint_of
from cutline.workflow.stats import subsample
from support.cli import cutline
from support.embeddings_server import MODEL, EmbeddingsServer, hashed


def test_nothing_is_sent_until_the_cost_is_accepted(workspace, server, load):
    load([("shelf", f"{i:04} " + "word " * 799) for i in range(1000)])
    refused = cutline("score", MODEL)
    assert refused.status == 2 and "about $0.02" in refused.err and "--yes" in refused.err
    plan = cutline("score", MODEL, "--dry-run", "--json").json["models"][MODEL]
    assert (plan["texts"], plan["cost"]) == (1001, pytest.approx(0.02, rel=0.01))
    with pytest.raises(InputError, match="an unknown price"):
        workspace.score("openai:house-model")
    assert not server.requests and not workspace.models()


def test_each_distinct_text_is_sent_once_and_blanks_never(server, load, stored):
    load([("red", "red"), (["red", " ", "blue"], "green"), ("red", "green"), ("grey", " ")])
    assert cutline("score", MODEL, "--yes").status == 0
    assert sorted(server.billed) == sorted([*PROBES, "red", "blue", "green"])
    assert (stored(MODEL)[0], stored(MODEL)[3]) == (1, -1)


def test_vectors_need_not_be_normalised(workspace, server, load, stored):
    server.embed = lambda texts: [(3, 4) if text == "near" else (6, 8) for text in texts]
    load([("near", "far")])
    workspace.score(MODEL, yes=True)
    assert stored(MODEL) == [1]


def test_scoring_again_makes_no_request_and_moves_no_score(workspace, server, load, stored):
    pairs = load(50)
    workspace.score(MODEL, yes=True)
    before, server.always = stored(MODEL), "noise"
    server.requests.clear()
    assert "up to date" in cutline("score", MODEL).out
    load(pairs)
    workspace.score(MODEL)
    workspace.forget(MODEL)
    workspace.score(MODEL)
    assert not server.requests
    workspace.pin(MODEL, 0.5)
    workspace.score(MODEL, refresh=True, yes=True)
    assert workspace.pins == {MODEL: 0.5}
    assert [request.body["input"] for request in server.requests] == [list(PROBES)]
    assert stored(MODEL) == before * 2


@pytest.mark.slow
def test_requests_overlap_and_keep_to_the_limits(workspace, server, load):
    crowded, overlapped, embed = threading.Event(), [], server.embed

    def once_four_are_waiting(texts):
        if len(server.requests) > 4:
            crowded.set()
        if texts != list(PROBES):
            overlapped.append(crowded.wait(30))
        return embed(texts)

    server.embed = once_four_are_waiting
    load([("shelf", f"{i} " + "字" * (2500 if i < 200 else 1)) for i in range(3000)])
    workspace.score(MODEL, yes=True)
    sent = [request.body["input"] for request in server.requests]
    assert all(overlapped) and len(sent) < 25
    assert all(len(texts) <= 2048 and len("".join(texts).encode()) <= 300_000 for texts in sent)


def test_an_unknown_server_gets_the_plainest_request(workspace, server, load):
    load(100)
    workspace.score("openai:house-model", yes=True)
    for request in server.requests:
        assert len(request.body["input"]) <= 32
        assert set(request.body) == {"input", "model"}


def test_options_belong_to_the_identity(workspace, server, load):
    load(3)
    workspace.score(MODEL, dimensions=8, prefix="query: ", yes=True)
    load([("new shelf", "new parcel")])
    workspace.score(MODEL, yes=True)
    assert all(text.startswith("query: ") for text in server.billed)
    assert {request.body["dimensions"] for request in server.requests} == {8}
    with pytest.raises(InputError, match=r"8 dimensions.*16 dimensions.*name="):
        workspace.score(MODEL, dimensions=16, yes=True)
    workspace.score(MODEL, dimensions=16, name="wider", yes=True)
    assert [model.identity["dimensions"] for model in workspace.models()] == [8, 16]


def test_a_model_swapped_behind_its_name_is_never_mixed_in(workspace, server, load, stored):
    load(5)
    workspace.score(MODEL, yes=True)
    workspace.pin(MODEL, 0.5)
    before, fingerprint = stored(MODEL), fingerprint_of(workspace.store, MODEL)
    load([("new shelf", "new parcel")])
    with EmbeddingsServer(hashed(48, seed=1)) as other:
        with pytest.raises(InputError, match=r"has changed.*refresh=True"):
            workspace.score(MODEL, base_url=other.url, yes=True)
        assert stored(MODEL)[:5] == before
        workspace.score(MODEL, base_url=other.url, refresh=True, yes=True)
    assert not set(before) & set(stored(MODEL)) and workspace.pins == {}
    assert workspace.models()[0].identity["dimensions"] == 48
    assert fingerprint_of(workspace.store, MODEL) != fingerprint


@pytest.mark.parametrize("seed", [0, 1])
def test_two_servers_share_vectors_only_if_they_run_one_model(
    workspace, server, load, stored, seed
):
    load(5)
    workspace.score(MODEL, yes=True)
    with EmbeddingsServer(hashed(seed=seed)) as other:
        workspace.score(MODEL, name="other", base_url=other.url, yes=True)
    assert (stored("other") == stored(MODEL)) == (other.billed == list(PROBES)) == (seed == 0)


def test_two_commands_at_once_pay_once(workspace, server, load):
    load(600)
    server.delay = 0.1

    def score(_):
        with Workspace() as own:
            own.score(MODEL, yes=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(score, range(2)))
    assert len(server.billed) == len(set(server.billed)) == 610 + len(PROBES)


def test_a_huge_file_is_scored_on_the_sample_that_would_do(workspace, server, load, monkeypatch):
    monkeypatch.setattr(subsample, "LIMIT", 100)
    load(1000)
    offer = cutline("score", MODEL).err
    assert "100 of 1,000" in offer and "With --all" in offer
    assert workspace.score(MODEL, yes=True).models[MODEL].rows == 100
    assert len(workspace.sample(10)) == 10
    assert workspace.score(MODEL, all_rows=True, yes=True).models[MODEL].rows == 900


def test_the_cache_has_a_size_and_can_be_cleared(workspace, server, load, stored):
    server.embed = hashed(1536)
    load(90)
    workspace.score(MODEL, yes=True)
    before, size = stored(MODEL), workspace.path.stat().st_size
    usage = cutline("cache", "--json").json
    assert (usage["vectors"], usage["bytes"]) == (100, 100 * 1536 * 4)
    assert "Cleared 100 vectors" in cutline("cache", "--clear").out
    assert workspace.path.stat().st_size <= size - usage["bytes"]
    assert "No vectors" in cutline("cache").out
    assert stored(MODEL) == before and not workspace.plan_scoring(MODEL).paid


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["all-MiniLM-L6-v2"], "is not a model"),
        (["lexical:bleu"], "is not a model"),
        ([MODEL, "--dimensions=0"], "at least 1"),
        ([MODEL, "--timeout=nan"], "--timeout"),
        ([MODEL, "--base-url=localhost:11434"], "must look like"),
        ([MODEL, "lexical:exact", "--name=both"], "exactly one model"),
        (["--prefix=query: "], "to be named"),
        (["azure:deployed"], "AZURE_OPENAI_ENDPOINT"),
    ],
)
def test_bad_options(server, load, arguments, cause):
    load(1)
    outcome = cutline("score", "--yes", *arguments)
    assert outcome.status == 2 and cause in outcome.err and not server.requests
