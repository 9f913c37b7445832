"""Starting, finding and stopping one local Label Studio server."""

import json
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import psutil
from filelock import FileLock, Timeout

from ....errors import InputError, ServiceError
from ...common.files import replace_file
from ...common.progress import Progress, silent
from . import installation, processes, settings
from .installation import VERSION
from .settings import LOOPBACK

_USUAL_PORT = 8080


@dataclass(frozen=True)
class Login:
    email: str
    password: str = field(repr=False)
    token: str = field(repr=False)


@dataclass(frozen=True)
class ServerStatus:
    """By default, that of a server that has never been started."""

    state: Literal["running", "starting", "stopped"] = "stopped"
    url: str | None = None
    """Where it listens, on loopback. None when stopped."""
    public_url: str | None = None
    """Where labellers reach it through the user's own proxy, if they have named one."""
    pid: int | None = None
    installed: bool = field(default_factory=installation.installed)
    login_file: str | None = None
    log_file: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "running": self.state == "running", "version": VERSION}


@dataclass(frozen=True)
class Server:
    """A server, known by the folder that holds its database, login and log."""

    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / "data" / installation.DATABASE

    @property
    def up(self) -> bool:
        """Whether it is running or starting."""
        return self._process() is not None

    def login(self) -> Login | None:
        """The owner's account, which is made on the first start."""
        saved = self.read("login.json")
        return Login(**saved) if saved else None

    def status(self) -> ServerStatus:
        """The port is read off Cutline's own process, so that no other program gets the token."""
        last, process = self.read("process.json"), self._process()
        port = process and processes.port(process)
        return ServerStatus(
            state="running" if port else "starting" if process else "stopped",
            url=f"http://{LOOPBACK}:{port or last['port']}" if process else None,
            public_url=last.get("public_url"),
            pid=process.pid if process else None,
            login_file=str(self.folder / "login.json"),
            log_file=str(self.folder / "server.log"),
        )

    def start(
        self, port: int | None = None, public_url: str | None = None, progress: Progress = silent
    ) -> ServerStatus:
        """Install Label Studio if need be, start it unless it runs, and wait until it listens.

        With no `port` it takes the one it had last, or any free one. It outlives this process.
        """
        with _turn(progress):
            last, process = self.read("process.json"), self._process()
            if process is None:
                _free_port(port, last)  # Fail before the long install, not after it.
                self._prepare(progress)
                process = self._launch(_free_port(port, last), public_url)
            elif port not in (None, last["port"]) or public_url not in (None, last["public_url"]):
                raise InputError(
                    f"Label Studio already runs on port {last['port']} with other settings. "
                    "Run `stop_studio()` first."
                )
            tick = partial(progress, "Starting Label Studio", 0, None)
            if not processes.watch(process, tick, until=partial(processes.port, process)):
                raise ServiceError(f"Label Studio did not start. See {self.folder / 'server.log'}.")
            self.write("started.json", {"version": VERSION})
        return self.status()

    def stop(self) -> bool:
        """End the process that `start` started, and say whether there was one."""
        if process := self._process():
            processes.end(process)
        return process is not None

    def read(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise InputError(f"{self.folder / name} is damaged. Restore or delete it.") from None

    def write(self, name: str, value: dict[str, Any]) -> None:
        replace_file(self.folder / name, json.dumps(value, indent=2))
        (self.folder / name).chmod(0o600)

    def _prepare(self, progress: Progress) -> None:
        if not installation.installed():
            installation.install(progress)
        self.database.parent.mkdir(exist_ok=True)
        if not self.database.exists():
            draft = self.database.with_suffix(".tmp")
            shutil.copyfile(installation.blank_database(progress), draft).replace(self.database)
        if not self.login():
            # The server sets a password only on a new account, so a lost login gets a new address.
            name = f"owner-{secrets.token_hex(2)}" if self.read("started.json") else "owner"
            owner = Login(f"{name}@cutline.local", secrets.token_hex(12), secrets.token_hex(20))
            self.write("login.json", asdict(owner))

    def _launch(self, port: int, public_url: str | None) -> psutil.Process:
        owner = Login(**self.read("login.json"))
        account = {"USERNAME": owner.email, "PASSWORD": owner.password, "USER_TOKEN": owner.token}
        command = [str(installation.python()), *self._arguments()]
        with (self.folder / "server.log").open("wb") as log:
            pid = subprocess.Popen(
                [*command, "--internal-host", LOOPBACK, "--port", str(port)],
                cwd=self.folder,
                env=settings.variables(self.folder, public_url, **account),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            ).pid
        process = psutil.Process(pid)
        self.write("process.json", {"pid": pid, "port": port, "public_url": public_url})
        return process

    def _arguments(self) -> list[str]:
        data = str(self.folder.resolve() / "data")
        return ["-m", "label_studio.server", "start", "--no-browser", "--data-dir", data]

    def _process(self) -> psutil.Process | None:
        """The server's process. Its id alone may have passed to another program."""
        with suppress(psutil.Error, KeyError):
            process, arguments = psutil.Process(self.read("process.json")["pid"]), self._arguments()
            if process.cmdline()[1 : 1 + len(arguments)] == arguments:
                return process
        return None


def checked_public_url(url: object) -> str:
    """The address of the user's proxy, with no trailing slash."""
    with suppress(ValueError):
        parts = urlsplit(str(url).strip().rstrip("/"))
        plain = not (parts.username or parts.query or parts.fragment) and parts.port != 0
        if parts.scheme == "https" and parts.hostname and plain:
            return f"https://{parts.netloc}{parts.path}"
    raise InputError(
        "The public URL must look like https://labels.example.com or https://example.com/labels. "
        "Plain http would send passwords in the clear."
    )


@contextmanager
def _turn(progress: Progress) -> Iterator[None]:
    """Let one command at a time install, and choose a port."""
    lock = FileLock(installation.folder() / "start.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress("Waiting for another command to start Label Studio", 0, None)
    try:
        yield
    finally:
        lock.release()


def _free_port(asked: int | None, last: dict[str, Any]) -> int:
    """Left to itself, the server would move off a port that was asked for, and not say so."""
    for port in [asked] if asked else [last.get("port", _USUAL_PORT), 0]:
        with suppress(OSError), socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    raise ServiceError(f"Port {asked} is taken. Choose another with `port=`, or leave that out.")
