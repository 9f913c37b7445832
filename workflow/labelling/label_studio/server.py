"""Starting, finding and stopping the local Label Studio. Each user has one server."""

import json
import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, Literal
from urllib.parse import urlsplit

import psutil
from filelock import FileLock, Timeout

from ....errors import InputError, ServiceError
from ...common.files import replace_file
from ...common.progress import Progress, silent
from . import installation, processes
from .installation import VERSION, folder

LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8080

# The server also reads its settings without their prefix, so a stray HOST or DEBUG would apply.
# It inherits only these variables, which keeps the user's API keys from it as well.
_INHERITED = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP", "LANG", "LC_ALL")
_SETTINGS = {
    "ENABLE_LEGACY_API_TOKEN": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "CORS_ALLOW_ALL_ORIGINS": "false",
    "LATEST_VERSION_CHECK": "false",
    "COLLECT_ANALYTICS": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "TASK_LOCK_TTL": "600",  # A task left open in a tab would otherwise be held for a day.
}


@dataclass(frozen=True)
class Login:
    email: str
    password: str = field(repr=False)
    token: str = field(repr=False)


@dataclass(frozen=True)
class Server:
    state: Literal["running", "starting", "stopped"]
    url: str | None
    """Where it listens, on loopback. None when stopped."""
    public_url: str | None
    """Where labellers reach it through the user's own proxy, if they have named one."""
    pid: int | None
    installed: bool
    login_file: str
    log_file: str

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "running": self.state == "running", "version": VERSION}


def login() -> Login | None:
    """The owner's account, which is made on the first start."""
    saved = _read("login.json")
    return Login(**saved) if saved else None


def status() -> Server:
    """The port is read off Cutline's own process, so that no other program gets the token."""
    last = _read("process.json")
    process = _process(last)
    port = process and processes.port(process)
    return Server(
        state="running" if port else "starting" if process else "stopped",
        url=f"http://{LOOPBACK}:{port or last['port']}" if process else None,
        public_url=last.get("public_url"),
        pid=process.pid if process else None,
        installed=installation.installed(),
        login_file=str(folder() / "login.json"),
        log_file=str(folder() / "server.log"),
    )


def start(
    port: int | None = None, public_url: str | None = None, progress: Progress = silent
) -> Server:
    """Install the server if need be, start it unless it runs, and wait until it listens.

    With no `port` it takes the one it had last, or any free one. It outlives this process.
    """
    public_url = public_url and _origin(public_url)
    with _turn(progress):
        last = _read("process.json")
        process = _process(last)
        if process is None:
            _free_port(port, last)  # Fail before the long install, not after it.
            if not installation.installed():
                installation.install(progress)
            last = {"port": _free_port(port, last), "public_url": public_url}
            process = _launch(**last)
        elif port not in (None, last["port"]) or public_url not in (None, last["public_url"]):
            raise InputError(
                f"Label Studio already runs on port {last['port']} with other settings. "
                "Run `cutline studio stop` first."
            )
        task = "Starting Label Studio" + ("" if _read("started.json") else " (a minute, once)")
        listening = partial(processes.port, process)
        if not processes.watch(process, partial(progress, task, 0, None), until=listening):
            raise ServiceError(f"Label Studio did not start. See {folder() / 'server.log'}.")
        _write("started.json", {"version": VERSION})
    return status()


def stop() -> bool:
    """End the server that `start` started, and say whether there was one."""
    process = _process(_read("process.json"))
    if process:
        processes.end(process)
    return process is not None


@contextmanager
def _turn(progress: Progress) -> Iterator[None]:
    """Let one command at a time install and start."""
    folder().mkdir(parents=True, exist_ok=True)
    folder().chmod(0o700)
    lock = FileLock(folder() / "start.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress("Waiting for another command to start Label Studio", 0, None)
    try:
        yield
    finally:
        lock.release()


def _arguments() -> list[str]:
    data = str(folder().resolve() / "data")
    return ["-m", "label_studio.server", "start", "--no-browser", "--data-dir", data]


def _new_login() -> Login:
    """The server sets a password only on a new account, so a lost login gets a new address."""
    name = f"owner-{secrets.token_hex(2)}" if _read("started.json") else "owner"
    return Login(f"{name}@cutline.local", secrets.token_hex(12), secrets.token_hex(20))


def _launch(port: int, public_url: str | None) -> psutil.Process:
    owner = login() or _new_login()
    _write("login.json", asdict(owner))
    settings = {
        **_SETTINGS,
        "USERNAME": owner.email,
        "PASSWORD": owner.password,
        "USER_TOKEN": owner.token,
        "ALLOWED_HOSTS": f"{LOOPBACK},localhost",
    }
    if public_url:
        settings["ALLOWED_HOSTS"] += f",{urlsplit(public_url).hostname}"
        settings["HOST"] = settings["CSRF_TRUSTED_ORIGINS"] = public_url
    variables = {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
        "XDG_CONFIG_HOME": str(folder() / "config"),
        "XDG_DATA_HOME": str(folder() / "config"),
    }
    (folder() / "data").mkdir(exist_ok=True)
    command = [str(installation.python()), *_arguments()]
    with (folder() / "server.log").open("wb") as log:
        pid = subprocess.Popen(
            [*command, "--internal-host", LOOPBACK, "--port", str(port)],
            cwd=folder(),
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ).pid
    process = psutil.Process(pid)
    _write("process.json", {"pid": pid, "port": port, "public_url": public_url})
    return process


def _process(last: dict[str, Any]) -> psutil.Process | None:
    """The server's process. Its id alone may have passed to another program."""
    with suppress(psutil.Error, KeyError):
        process, arguments = psutil.Process(last["pid"]), _arguments()
        if process.cmdline()[1 : 1 + len(arguments)] == arguments:
            return process
    return None


def _free_port(asked: int | None, last: dict[str, Any]) -> int:
    """Left to itself, the server would move off a port that was asked for, and not say so."""
    for port in [asked] if asked else [last.get("port", _USUAL_PORT), 0]:
        with suppress(OSError), socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    raise ServiceError(f"Port {asked} is taken. Choose another with --port, or leave that out.")


def _origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip().rstrip("/"))
        if parts.scheme == "https" and parts.hostname and not (parts.path or parts.username):
            return f"https://{parts.netloc}"
    raise InputError(
        "The public URL must look like https://labels.example.com, with no path. "
        "Plain http would send passwords in the clear."
    )


def _read(name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((folder() / name).read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise InputError(f"{folder() / name} is damaged. Restore or delete it.") from None


def _write(name: str, value: dict[str, Any]) -> None:
    replace_file(folder() / name, json.dumps(value, indent=2))
    (folder() / name).chmod(0o600)
