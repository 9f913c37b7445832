"""A key goes only to the address that it was configured for, and is written nowhere."""

import os
from pathlib import Path

import pytest

from cutline.errors import InputError
from cutline.workflow.scorers.registry import parse_spec, scorer_for
from support.cli import cutline, installed
from support.embeddings_server import KEY, MODEL, EmbeddingsServer


@pytest.fixture
def other():
    with EmbeddingsServer() as running:
        yield running


@pytest.mark.parametrize("pasted", [KEY, f" {KEY}\r\n"])
def test_no_file_or_output_holds_the_key_or_the_address(
    workspace, server, load, monkeypatch, pasted
):
    monkeypatch.setenv("OPENAI_API_KEY", pasted)
    load(40)
    server.faults = ["404", "401"]
    said = [cutline("score", MODEL, "--yes") for _ in range(3)]
    assert [outcome.status for outcome in said] == [3, 3, 0]
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    ranked = workspace.pool().scores[:, 0].argsort().argsort()
    workspace.add_labels({row.id: bool(ranked[row.number] > 20) for row in workspace.rows()})
    workspace.export("thresholds.json")
    written = Path("thresholds.json").read_bytes() + workspace.path.read_bytes()
    assert KEY not in repr(said) + repr(workspace.plan_scoring(MODEL))
    assert KEY.encode() not in written and b"127.0.0.1" not in written


def test_the_sdks_debug_log_does_not_hold_it(server, load):
    load(1)
    server.faults = ["401"]
    outcome = installed("score", MODEL, "--yes", env=os.environ | {"OPENAI_LOG": "debug"})
    assert outcome.status == 3 and KEY not in outcome.err + outcome.out


@pytest.mark.parametrize("pasted", [f"{KEY}\nexport A=1", f"{KEY}\u200b"])
def test_a_garbled_key_is_refused_without_being_shown(server, load, monkeypatch, pasted):
    monkeypatch.setenv("OPENAI_API_KEY", pasted)
    load(1)
    outcome = cutline("score", MODEL, "--yes")
    assert outcome.status == 2 and "OPENAI_API_KEY" in outcome.err and KEY not in outcome.err


def test_secrets_in_an_address_are_not_shown(server, load, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:hunter2@"))
    load(1)
    server.faults = ["404"]
    outcome = cutline("score", MODEL, "--yes")
    credentials = server.requests[0].headers["authorization"].split()[1]
    assert server.url in outcome.err
    assert "hunter2" not in outcome.err and credentials not in outcome.err


def test_another_address_gets_nothing_from_the_environment(server, other, load, monkeypatch):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    load(1)
    assert cutline("score", MODEL, "--yes", "--base-url", other.url).status == 0
    assert other.requests and KEY not in repr(other.requests) and not server.requests


def test_a_redirect_is_not_followed(server, other, load):
    load(1)
    server.always, server.redirect_to = "redirect", other.url
    outcome = cutline("score", MODEL, "--yes")
    assert outcome.status == 3 and "redirects" in outcome.err and not other.requests


def test_an_address_in_an_identity_is_ignored(server, other):
    planted = dict.fromkeys(("server", "base_url", "url", "endpoint"), other.url)
    scorer_for(parse_spec(MODEL).to_dict() | planted).embed(["shelf", "parcel"])
    assert server.requests and not other.requests


def test_a_private_servers_texts_never_default_to_openai(workspace, server, load, monkeypatch):
    load(1)
    workspace.score(MODEL, yes=True)
    load([("new shelf", "new parcel")])
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(InputError, match="other than OpenAI's"):
        workspace.plan_scoring(MODEL)


@pytest.mark.parametrize(
    ("variable", "header"),
    [("AZURE_OPENAI_API_KEY", "api-key"), ("AZURE_OPENAI_AD_TOKEN", "authorization")],
)
def test_azure_gets_its_own_key_only(server, other, load, monkeypatch, variable, header):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", other.url.removesuffix("v1"))
    monkeypatch.setenv(variable, "azure-secret\n")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    load(1)
    assert cutline("score", "azure:deployed", "--yes").status == 0
    request = other.requests[-1]
    assert request.path.startswith("/openai/deployments/deployed/embeddings?api-version=")
    assert request.headers[header].endswith("azure-secret")
    assert KEY not in repr(other.requests) and not server.requests
