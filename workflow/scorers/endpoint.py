"""Where a served model is asked, and which key may go there.

A key is bound to the address beside it in the environment: OPENAI_API_KEY to OPENAI_BASE_URL, or
to OpenAI if that is unset, and Azure's to AZURE_OPENAI_ENDPOINT. Any other address gets none, and
redirects are not followed. No workspace or thresholds file holds an address.
"""

import hashlib
from dataclasses import dataclass, field
from os import environ
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ...errors import InputError

if TYPE_CHECKING:
    from openai import OpenAI

_OPENAI = "https://api.openai.com/v1"
_AZURE_VERSION = "2024-10-21"
_PLAIN = ("host", "accept", "connection", "content-", "user-agent", "x-stainless-")
"""How the names of headers that hold no secret begin."""


@dataclass(frozen=True)
class Access:
    """How to reach a server. None of it changes a score."""

    base_url: str | None = field(default=None, repr=False)
    timeout: float = 30.0
    """Seconds to wait for an answer."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    variable: str
    """The environment variable that the key comes from, or would."""
    configured: bool = True
    """Whether the environment names this address, and so meant its key and headers for it."""
    _sent: set[str] = field(default_factory=set, init=False, repr=False, compare=False)
    """Credentials as they went out, which the SDK removes from the requests in its errors."""

    def __str__(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def digest(self) -> str:
        """Tells one server from another in a workspace, which must not hold the address."""
        return hashlib.sha256(str(self).encode()).hexdigest()[:16]

    def client(self) -> "OpenAI":
        import openai

        options: dict[str, Any] = {"event_hooks": {"request": [self._strip, self._remember]}}
        if _is_loopback(urlsplit(self.url).hostname or ""):
            import ssl

            # A proxy would be sent the texts, and cannot reach this machine's own ports.
            options |= {"trust_env": False, "verify": ssl.create_default_context()}
        try:
            http = openai.DefaultHttpxClient(follow_redirects=False, **options)
        except ImportError as error:
            raise InputError(
                "The environment names a SOCKS proxy, which needs `pip install socksio`. "
                "Install that, or unset ALL_PROXY."
            ) from error
        except ValueError as error:
            raise InputError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY must start with http://, "
                "https:// or socks5://."
            ) from error
        shared: dict[str, Any] = {"http_client": http, "max_retries": 0}
        # Azure's v1 API is OpenAI's own, with no deployment in the path and no version.
        if self.variable == "OPENAI_API_KEY" or self.url.endswith("/openai/v1"):
            return openai.OpenAI(base_url=self.url, api_key=self.key or "none", **shared)
        shared["azure_ad_token" if self.variable.endswith("TOKEN") else "api_key"] = self.key
        version = _setting("OPENAI_API_VERSION") or _AZURE_VERSION
        resource = self.url.removesuffix("/openai")
        return openai.AzureOpenAI(azure_endpoint=resource, api_version=version, **shared)

    def redacted(self, text: str) -> str:
        """Servers quote the credentials that they refuse."""
        secrets = filter(None, (self.key, urlsplit(self.url).password, *self._sent))
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]")
        return text

    def _remember(self, request: Any) -> None:
        for name, value in request.headers.items():
            if not name.startswith(_PLAIN):
                self._sent.add(value.rpartition(" ")[2])

    def _strip(self, request: Any) -> None:
        """The SDK adds headers from OPENAI_ variables, which were meant for OPENAI_BASE_URL."""
        if request.headers.get("authorization") == "Bearer none":
            del request.headers["authorization"]
        if self.configured and self.variable == "OPENAI_API_KEY":
            return
        for name, value in list(request.headers.items()):
            if not (name.startswith(_PLAIN) or (self.key and value.endswith(self.key))):
                del request.headers[name]


def server_kind(base_url: str | None) -> str:
    """`openai`, `azure` or `compatible`: where the environment sends a newly named model."""
    if address := base_url or _setting("OPENAI_BASE_URL"):
        return "openai" if address.strip().startswith("https://api.openai.com/") else "compatible"
    only_azure = _setting("AZURE_OPENAI_ENDPOINT") and not _setting("OPENAI_API_KEY")
    return "azure" if only_azure else "openai"


def endpoint_for(model: str, server: str, base_url: str | None) -> Endpoint:
    configured = _setting("OPENAI_BASE_URL")
    if base_url and _address(base_url) != (configured.rstrip("/") or _OPENAI):
        return Endpoint(_address(base_url), "", "OPENAI_API_KEY", configured=False)
    if server == "azure" and not base_url:
        token = _setting("AZURE_OPENAI_AD_TOKEN")
        variable = "AZURE_OPENAI_AD_TOKEN" if token else "AZURE_OPENAI_API_KEY"
        if not (_setting("AZURE_OPENAI_ENDPOINT") and _setting(variable)):
            raise InputError(f"{model} on Azure needs AZURE_OPENAI_ENDPOINT and {variable} set.")
        return Endpoint(_address(_setting("AZURE_OPENAI_ENDPOINT")), _key(variable), variable)
    if server == "compatible" and not (configured or base_url):
        raise InputError(
            f"{model} was scored on a server other than OpenAI's. "
            "Set OPENAI_BASE_URL to its address, or give it with `base_url=`."
        )
    url, key = _address(configured or _OPENAI), _key("OPENAI_API_KEY")
    if url == _OPENAI and not key:
        raise InputError(f"{model} needs OPENAI_API_KEY set. A local: model needs no key.")
    return Endpoint(url, key, "OPENAI_API_KEY")


def _is_loopback(host: str) -> bool:
    import ipaddress

    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _setting(name: str) -> str:
    return environ.get(name, "").strip()


def _key(variable: str) -> str:
    key = _setting(variable)
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or a character that no key has. Reset it.")
    return key


def _address(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise InputError("A server's address must look like http://localhost:11434/v1.")
    return url
