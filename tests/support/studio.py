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

from cutline.workflow.labelling.label_studio import installation, server

CACHE = user_cache_path("cutline-tests") / installation.VERSION


def prepare(home):
    """Make `home` a CUTLINE_HOME whose server starts in seconds, with no project in it."""
    ready, folder = CACHE / "studio", Path(home) / "studio"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"), patch.dict(os.environ, CUTLINE_HOME=str(CACHE)):
        if not (server.status().installed and (ready / "started.json").exists()):
            server.start()
        server.stop()
        environment = installation.environment().name
        shutil.copytree(ready, folder, ignore=shutil.ignore_patterns(environment, "process.json"))
        (folder / environment).symlink_to(ready / environment)


def _start(home):
    """Not on the usual port, which another server might take during a restart."""
    with socket.create_server((server.LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    return Studio(home, server.start(port).url, server.login())


@contextmanager
def running(home):
    """A server of one's own. CUTLINE_HOME names it for as long as the block lasts."""
    prepare(home)
    with patch.dict(os.environ, CUTLINE_HOME=str(home)):
        try:
            yield _start(home)
        finally:
            server.stop()


@functools.cache
def _shared():
    home = tempfile.mkdtemp(prefix="cutline-studio-")
    atexit.register(shutil.rmtree, home)
    prepare(home)
    at_home = patch.dict(os.environ, CUTLINE_HOME=home)
    atexit.register(at_home(server.stop))
    with at_home:
        return _start(home)


@pytest.fixture
def studio(monkeypatch):
    """The session's one server, as the local one of this test's user."""
    shared = _shared()
    monkeypatch.setenv("CUTLINE_HOME", str(shared.home))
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

    def work(self, project, judge):
        """Label until the stream runs dry, and return the tasks that it showed."""
        shown = []
        while task := self.next_task(project):
            self.annotate(task, judge(task))
            shown.append(task)
        return shown


class Studio(Person):
    """The server, seen through its owner's account."""

    def __init__(self, home, url, login):
        super().__init__(url, login.email, login.password, login.token)
        self.home, self.url = Path(home), url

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
        invitation = invitation or self.call("GET", "/api/invite")["invite_url"]
        with self.signing(invitation, email, password) as (browser, _):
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
