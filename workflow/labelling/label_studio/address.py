"""Which Label Studio to talk to, and with what token.

A token and its address always come from one place: both from the environment, or both from
the local server. An address in a workspace, which anyone may have written, never gets one.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ....errors import InputError, ServiceError
from .server import Server, ServerStatus

_URL, _KEY = "LABEL_STUDIO_URL", "LABEL_STUDIO_API_KEY"


class OutageError(ServiceError):
    """Label Studio failed in a way that may pass by itself."""


@dataclass(frozen=True)
class Address:
    url: str
    public_url: str
    """What links for labellers start with."""
    token: str = field(repr=False)
    server: Server | None = None
    """None for the user's own."""


def own_server() -> str | None:
    """The address of the user's own server, if they have named one."""
    url = os.environ.get(_URL, "").strip()
    if not url:
        return None
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = not (parts.username or parts.password or parts.query or parts.fragment)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and plain:
            return url.rstrip("/")
    # The value is not repeated, since it may be a token or hold a password.
    raise InputError(f"{_URL} must be a server's address alone, such as https://ls.example.com.")


def locate(server: Server | None) -> Address:
    """The user's own server if they have named one, and otherwise this local one."""
    url, token = own_server(), os.environ.get(_KEY, "").strip()
    if url and token:
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError(f"{_KEY} holds characters that no token has. Copy it again.")
        return Address(url, url, token)
    local, owner = (server.status(), server.login()) if server else (ServerStatus(), None)
    if url and url != local.url:
        raise InputError(f"{_URL} is set but {_KEY} is not. Set both, or neither.")
    if local.state == "starting":
        raise OutageError("Label Studio is still starting. Try again in a moment.")
    if not (local.url and owner):
        raise OutageError(
            "Label Studio is not running for this workspace. "
            f"Run `start_studio()`, or set {_URL} and {_KEY}."
        )
    return Address(local.url, local.public_url or local.url, owner.token, server)
