"""Proxies, certificates and Azure's two kinds of address. Every address here is loopback."""

import ssl
import sys

import pytest

from cutline.errors import InputError
from cutline.workflow.scorers import endpoint
from support.cli import cutline
from support.embeddings_server import MODEL, EmbeddingsServer


@pytest.fixture
def proxy(monkeypatch):
    for name in ("no_proxy", "all_proxy", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with EmbeddingsServer() as running:
        yield running


@pytest.mark.parametrize(("name", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5")])
def test_a_loopback_server_is_not_proxied(
    workspace, server, load, proxy, monkeypatch, name, scheme
):
    monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{proxy.server_port}")
    load(1)
    workspace.score(MODEL, yes=True)
    assert server.requests and not proxy.requests


def test_other_servers_are(workspace, server, load, proxy, monkeypatch):
    monkeypatch.setattr(endpoint, "_is_loopback", lambda host: False)
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_port}")
    load(1)
    with pytest.raises(InputError, match="pip install socksio"):
        workspace.score(MODEL, yes=True)
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{proxy.server_port}")
    workspace.score(MODEL, yes=True)
    assert proxy.requests and not server.requests


def test_an_untrusted_certificate_is_named_and_can_be_trusted(load, monkeypatch, tmp_path):
    trustme = pytest.importorskip("trustme")
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = EmbeddingsServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    load(1)
    with server:
        command = ("score", MODEL, "--yes", "--base-url", server.url.replace("http:", "https:"))
        refused = cutline(*command)
        assert refused.status == 3 and "certificate that is not trusted" in refused.err
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert cutline(*command).status == 0


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        ("/", "/openai/deployments/mine/embeddings"),
        ("/openai", "/openai/deployments/mine/embeddings"),
        ("/openai/v1/", "/openai/v1/embeddings"),
    ],
)
def test_azure_addresses(workspace, server, load, monkeypatch, ending, path):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1") + ending)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    load(1)
    workspace.score("azure:mine", yes=True)
    assert {request.path.partition("?")[0] for request in server.requests} == {path}
    assert "azure-key" in str(server.requests[0].headers)
