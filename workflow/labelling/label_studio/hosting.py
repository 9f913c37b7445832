"""Having a server ready for a workspace, and opening it to colleagues.

`store` is None where there is no workspace yet, as before the first import.
"""

import shutil

from ....db.store import Store
from ....errors import InputError
from ...common.progress import Progress, silent
from . import queue, servers
from .address import own_server
from .connection import connect
from .project import StudioProject, opened, stream_link
from .server import Server

_WHICH_WORKSPACE = "An invitation opens one workspace, and there is none here. Name the workspace."


def meant(store: Store | None) -> Server | None:
    """The server that the workspace has or would take. Nothing is set aside."""
    return servers.unattached() if store is None else servers.of(store) or servers.spare()


def described(store: Store | None) -> Server | None:
    """The server that a question is about. Outside a workspace, that is the only one that runs."""
    running = [] if store else [server for server in servers.every() if server.up]
    return running[0] if len(running) == 1 else meant(store)


def wake(store: Store, progress: Progress = silent, *, sending: bool = False) -> None:
    """Start the workspace's server, if the user has started Label Studio with no thought of it.

    That is so when a server runs and this workspace has none yet, or when one was started
    outside any workspace. With `sending`, the workspace is about to get a project if it has none.
    """
    if own_server():
        return
    server, unattached = servers.of(store), servers.unattached()
    if server and server == servers.shared() and server.up and sending:
        with opened(store) as project:
            server = server if project.find() else None  # The shared one takes no new project.
    if server is None and sending and any(each.up for each in servers.every()):
        servers.set_aside(store).start(progress=progress)
    elif server and not server.up and unattached and unattached.up:
        server.start(progress=progress)


def invite(store: Store | None, reset: bool, progress: Progress) -> str:
    """A sign-up link that leads into the queue, and on a local server opens no other workspace."""
    if store is None:
        return _invite_early(reset)
    wake(store, progress, sending=True)
    with opened(store) as project:
        shared = project.studio.address.server
        if shared and shared == servers.shared() and len(project.studio.projects()) > 1:
            if reset:
                project.studio.invitation(reset)
            _move_out(project, shared, progress)
    stream = stream_link(store)
    with connect(servers.of(store)) as studio:
        return studio.invitation(reset, stream)


def _invite_early(reset: bool) -> str:
    """Outside a workspace, never to a server that might be another workspace's."""
    server = servers.unattached()
    if not (own_server() or server) and servers.every():
        raise InputError(_WHICH_WORKSPACE)
    with connect(server) as studio:
        if studio.address.server and len(studio.projects()) > 1:
            raise InputError(_WHICH_WORKSPACE)
        return studio.invitation(reset)


def _move_out(project: StudioProject, shared: Server, progress: Progress) -> None:
    """Move a project, with its annotations and all accounts, to a server of its own.

    The new server starts from a copy of the database, and is assigned only once the other
    projects are gone from it. Until then a failure leaves everything on the shared server.
    """
    store, before, own = project.store, shared.read("process.json"), servers.new()
    progress("Moving this workspace to a server of its own, where its link will be new", 0, None)
    project.find()
    try:
        shared.stop()
        own.database.parent.mkdir()
        for file in shared.database.parent.glob(f"{shared.database.name}*"):
            shutil.copyfile(file, own.database.with_name(file.name))
        own.write("login.json", shared.read("login.json"))
        own.write("process.json", {"port": 0})  # Any but the shared server's.
        own.start(progress=progress)
        with connect(own) as studio:
            for other in studio.projects():
                if other.id != project.id:
                    studio.delete_project(other.id)
            studio.invitation(reset=True)  # Links to the shared server must not open this one.
        servers.assign(own, queue.mark(store))
    except BaseException:
        own.stop()
        shutil.rmtree(own.folder)
        raise
    finally:
        shared.start(public_url=before["public_url"])
    with connect(shared) as studio:
        studio.delete_project(project.id)
