"""Which local server serves which workspace.

The Community edition has no roles: an account opens every project on its server. So each
workspace has a server of its own, under `servers/`, whose `serves.json` names the workspace's mark.
A server that was started before any workspace is a *spare*, which the next one takes. The *shared*
server is the one that Cutline 0.1 ran for all workspaces; it keeps the projects that it has.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from ....db.store import Store
from . import installation, queue
from .server import Server

SPARE = ""
"""Stands in for a workspace's mark."""

_RECORD = "serves.json"


def every() -> list[Server]:
    return [*filter(None, [shared()]), *_listed()]


def shared() -> Server | None:
    server = Server(installation.folder())
    return server if server.database.exists() else None


def of(store: Store) -> Server | None:
    """The server that has this workspace's project, or has been set aside for it."""
    link = queue.load(store)
    own = _serving(link.mark) if link.mark else None
    return own or (shared() if link.project else None)


def spare() -> Server | None:
    return _serving(SPARE)


def unattached() -> Server | None:
    """The server that is meant where there is no workspace to go by."""
    return shared() or spare()


def ensure(store: Store | None) -> Server:
    """The workspace's server. One that has none takes the spare, or gets a new one."""
    if store is not None:
        return of(store) or set_aside(store)
    with _choosing():
        return unattached() or assign(new(), SPARE)


def set_aside(store: Store) -> Server:
    """A server for this workspace alone."""
    mark = queue.mark(store)
    with _choosing():
        return _serving(mark) or assign(spare() or new(), mark)


def new() -> Server:
    """An empty folder, which serves nobody until it is assigned."""
    folder = installation.folder() / "servers" / secrets.token_hex(4)
    folder.mkdir(0o700, parents=True)
    return Server(folder)


def assign(server: Server, mark: str) -> Server:
    server.write(_RECORD, {"workspace": mark})
    return server


def _listed() -> list[Server]:
    return [Server(folder) for folder in sorted(installation.folder().glob("servers/*/"))]


def _serving(mark: str) -> Server | None:
    return next((s for s in _listed() if s.read(_RECORD).get("workspace") == mark), None)


@contextmanager
def _choosing() -> Iterator[None]:
    installation.folder().mkdir(parents=True, exist_ok=True)
    installation.folder().chmod(0o700)
    with FileLock(installation.folder() / "servers.lock"):
        yield
