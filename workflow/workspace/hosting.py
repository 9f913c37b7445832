"""Running a workspace's local Label Studio."""

from typing import TYPE_CHECKING, Any

from ...db.store import Store
from ...errors import InputError
from ..common.arguments import whole_number
from ..common.progress import Progress, silent

if TYPE_CHECKING:
    from ..labelling.label_studio.server import Login

_LAST_PORT = 65535


class Hosting:
    """On its own it serves where there is no workspace yet: the next one takes over its server."""

    @property
    def _hosted(self) -> Store | None:
        return None

    def start_studio(
        self, *, port: int | None = None, public_url: str | None = None, progress: Progress = silent
    ) -> None:
        """Start this workspace's Label Studio, unless it runs or the user has named their own.

        The first start installs it. It listens on `port` of 127.0.0.1, and outlives this process.
        `public_url` is the https address of the user's own proxy in front of it.
        """
        from ..labelling.label_studio import address, server, servers

        if port is not None and (port := whole_number("port", port, 1)) > _LAST_PORT:
            raise InputError(f"port must be at most {_LAST_PORT}, not {port}.")
        public_url = server.checked_public_url(public_url) if public_url else None
        if not address.own_server():
            servers.ensure(self._hosted).start(port, public_url, progress)

    def stop_studio(self, *, all: bool = False) -> bool:
        """Stop this workspace's Label Studio, or with `all` every workspace's. True if one ran."""
        from ..labelling.label_studio import hosting, servers

        chosen = servers.every() if all else [hosting.meant(self._hosted)]
        return sum(server.stop() for server in chosen if server) > 0

    def studio_state(self) -> str:
        """`running`, `starting` or `stopped`, or `own` for the user's server. Uses no network."""
        from ..labelling.label_studio import address, hosting

        try:
            server = hosting.described(self._hosted)
            return "own" if address.own_server() else server.status().state if server else "stopped"
        except InputError:  # A bad address concerns only the steps that use it, and they say so.
            return "own"

    def studio_status(self) -> dict[str, Any]:
        """The server's `state`, `url` and owner's `email`, and whether it is the user's `own`.

        For a local one, `others` lists the addresses at which other workspaces' servers run.
        """
        from ..labelling.label_studio import address, connection, hosting, server, servers

        if url := address.own_server():
            with connection.connect(hosting.described(self._hosted)) as studio:
                email = studio.whoami()
            return {"own": True, "state": "running", "running": True, "url": url, "email": email}
        local, login = hosting.described(self._hosted), self.studio_login()
        status = local.status() if local else server.ServerStatus()
        others = [each.status().url for each in servers.every() if each != local and each.up]
        return {"own": False, **status.to_dict(), "email": login and login.email, "others": others}

    def studio_login(self) -> "Login | None":
        """The owner's `email` and `password`. None before the first start, or on an own server."""
        from ..labelling.label_studio import address, hosting

        server = None if address.own_server() else hosting.described(self._hosted)
        return server.login() if server else None

    def invite(self, *, reset: bool = False, progress: Progress = silent) -> str:
        """A link with which a colleague makes an account and lands in this workspace's queue.

        On a local server it opens no other workspace. `reset` cancels the earlier link.
        """
        from ..labelling.label_studio.hosting import invite

        return invite(self._hosted, bool(reset), progress)
