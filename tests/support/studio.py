"""A real Label Studio, started by Cutline's own launcher, and people who label in it.

The install and a migrated database take minutes to make, so they are kept in the user's cache.
"""

import atexit
import functools
import os
import shutil
import socket
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from cutline.workflow.common.progress import silent
from cutline.workflow.labelling.label_studio import installation, servers, settings
from cutline.workflow.workspace.hosting import Hosting

from .relay import TlsProxy

CACHE = user_cache_path("cutline-tests") / installation.VERSION


def prepare(home):
    """Make `home` a CUTLINE_HOME that has Label Studio installed, and no server yet."""
    (CACHE / "studio").mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"), patch.dict(os.environ, CUTLINE_HOME=str(CACHE)):
        if not installation.installed():
            installation.install(silent)
        installation.blank_database(silent)
        environment = installation.environment()
    (Path(home) / "studio").mkdir(parents=True)
    (Path(home) / "studio" / environment.name).symlink_to(environment)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _start(home, port=None, public_url=None):
    """Not on the usual port, which another server might take during a restart."""
    server = servers.ensure(None)
    server.start(port or free_port(), public_url)
    return Studio(home, server)


def _stop_all():
    Hosting().stop_studio(all=True)


@contextmanager
def installed(home):
    """CUTLINE_HOME names `home` for as long as the block lasts, and its servers end with it."""
    prepare(home)
    with patch.dict(os.environ, CUTLINE_HOME=str(home)):
        try:
            yield
        finally:
            _stop_all()


@contextmanager
def running(home):
    """A server of one's own, which the first workspace to push takes over."""
    with installed(home):
        yield _start(home)


def _for_the_session(port=None, public_url=None):
    home = tempfile.mkdtemp(prefix="cutline-studio-")
    atexit.register(shutil.rmtree, home)
    prepare(home)
    at_home = patch.dict(os.environ, CUTLINE_HOME=home)
    atexit.register(at_home(_stop_all))
    with at_home:
        return _start(home, port, public_url)


_shared = functools.cache(_for_the_session)


@functools.cache
def _stock():
    def without_additions(*arguments, **options):
        ours = ("DJANGO_SETTINGS_MODULE", "LABEL_STUDIO_EDITOR_KEYMAP", "fflag")
        return {k: v for k, v in variables(*arguments, **options).items() if not k.startswith(ours)}

    port, variables = free_port(), settings.variables
    proxy = TlsProxy(f"http://127.0.0.1:{port}", "/labels").__enter__()
    with patch.object(settings, "variables", without_additions):
        return _for_the_session(port, proxy.url), proxy


@pytest.fixture
def stock(monkeypatch, tmp_path):
    """The user's own server: an unchanged Label Studio, under a sub-path of an https proxy."""
    server, proxy = _stock()
    proxy.authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("LABEL_STUDIO_URL", proxy.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", server.token)
    return server


@pytest.fixture
def studio(monkeypatch):
    """The session's one server, as the spare that this test's first workspace takes over."""
    shared = _shared()
    monkeypatch.setenv("CUTLINE_HOME", str(shared.home))
    servers.assign(shared.server, servers.SPARE)
    return shared


class Person:
    """An account, which uses the same API as the labelling page."""

    def __init__(self, url, email, password, token):
        self.email, self.password, self.token = email, password, token
        headers = {"Authorization": f"Token {token}"}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)

    def call(self, method, path, **options):
        response = self.http.request(method, path, **options).raise_for_status()
        return response.json() if response.content else None

    def tasks(self, project):
        """Every task of the project, with its annotations."""
        query = {"exportType": "JSON", "download_all_tasks": "true"}
        tasks = self.call("GET", f"/api/projects/{project}/export", params=query)
        return sorted(tasks, key=lambda task: task["id"])

    def next_task(self, project):
        """What the labelling stream would show this person, or None when it has run dry."""
        response = self.http.get(f"/api/projects/{project}/next")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def annotate(self, task, verdict, seconds=4.0, comment=None):
        """Submit a verdict, or with None skip the task."""
        annotation = {"result": result(verdict, comment), "was_cancelled": verdict is None}
        path = f"/api/tasks/{task['id']}/annotations/"
        return self.call("POST", path, json={**annotation, "lead_time": seconds})

    def edit(self, annotation, **changes):
        return self.call("PATCH", f"/api/annotations/{annotation['id']}/", json=changes)

    def work(self, project, judge):
        """Label until the stream runs dry, and return the tasks that it showed."""
        shown = []
        while task := self.next_task(project):
            self.annotate(task, judge(task))
            shown.append(task)
        return shown


class Studio(Person):
    """The server, seen through its owner's account."""

    def __init__(self, home, server):
        url, login = server.status().url, server.login()
        super().__init__(url, login.email, login.password, login.token)
        self.home, self.server, self.url = Path(home), server, url

    @contextmanager
    def signing(self, page, email, password, **headers):
        """Post the form of the login or sign-up page, and give the session and the reply."""
        with httpx.Client(base_url=self.url, timeout=120, trust_env=False) as browser:
            browser.headers.update(headers)
            browser.get(page)
            form = {"email": email, "password": password}
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            yield browser, browser.post(page, data=form)

    def colleague(self, invitation=None):
        """A new account, made through the invitation link."""
        email, password = f"{uuid.uuid4().hex[:8]}@example.com", uuid.uuid4().hex
        invitation = invitation or f"?token={self.call('GET', '/api/invite')['token']}"
        page = f"/user/signup/?{httpx.URL(invitation).query.decode()}"
        with self.signing(page, email, password) as (browser, _):
            token = browser.get("/api/current-user/token").json()["token"]
        return Person(self.url, email, password, token)


def result(verdict, comment=None):
    """An annotation's `result`, as the labelling page writes it."""
    entries = [
        ("verdict", "choices", {"choices": [verdict]}, verdict),
        ("comment", "textarea", {"text": [comment]}, comment),
    ]
    return [
        {"from_name": tag, "to_name": "response", "type": kind, "value": value}
        for tag, kind, value, given in entries
        if given
    ]


def keys(tasks):
    return [task["data"]["cutline_key"] for task in tasks]
