"""A server for each workspace."""

from pathlib import Path

import httpx
import pytest

from cutline import Workspace
from cutline.workflow.labelling.label_studio import installation, servers
from cutline.workflow.labelling.label_studio.server import Server
from support.cli import cutline
from support.rows import load, made_up
from support.studio import Person, Studio, free_port, installed

pytestmark = pytest.mark.slow


@pytest.fixture
def home(tmp_path):
    with installed(tmp_path / "home"):
        yield tmp_path / "home"


@pytest.fixture
def secret():
    """Another workspace, whose texts can be told from any other's."""
    with Workspace("secret.db") as other:
        load(other, [{**row, "response": f"Secret {row['id']}"} for row in made_up(20)])
        other.sample(3)
        yield other


def all_that_is_readable(person):
    projects = person.call("GET", "/api/projects/")["results"]
    tasks = [person.http.get(f"/api/tasks/{id_}/").text for id_ in range(1, 15)]
    return len(projects), "".join(tasks)


def test_an_invited_account_finds_nothing_of_another_workspace(home, workspace, secret):
    early = cutline("-w", "not-yet.db", "studio", "start", "--port", free_port(), "--json").json
    assert not Path("not-yet.db").exists()
    assert workspace.push().stream.startswith(early["url"])
    assert cutline("-w", "mistyped.db", "studio", "invite").status == 2
    assert cutline("-w", "mistyped.db", "studio", "stop", "--json").json == {"stopped": False}
    assert "server of its own" in cutline("-w", secret.path, "push").err

    ours, theirs = (Studio(home, servers.of(each.store)) for each in (workspace, secret))
    colleague = ours.colleague(workspace.invite())
    projects, texts = all_that_is_readable(colleague)
    assert (projects, workspace.waiting()[0].question in texts, "Secret" in texts) == (
        1,
        True,
        False,
    )
    intruder = Person(theirs.url, colleague.email, colleague.password, colleague.token)
    assert intruder.http.get("/api/projects/").status_code == 401
    with ours.signing("/user/login/", colleague.email, colleague.password) as (browser, _):
        assert browser.get("/").headers["location"] == "/projects/1/data?labeling=1"
        with theirs.signing("/user/login/", theirs.email, theirs.password) as (other, _):
            assert set(browser.cookies) & set(other.cookies) == {"csrftoken"}
        (session,) = (value for name, value in browser.cookies.items() if name != "csrftoken")
        (name,) = set(other.cookies) - {"csrftoken"}
        borrowed = {"Cookie": f"{name}={session}", "Authorization": ""}
        assert intruder.http.get("/api/projects/", headers=borrowed).status_code == 401
    with pytest.raises(KeyError):
        theirs.colleague(workspace.invite())

    assert theirs.url in cutline("studio", "status").out
    cutline("studio", "stop")
    assert (cutline("push").status, secret.studio_state()) == (3, "running")
    cutline("studio", "stop", "--all")
    assert secret.studio_state() == "stopped"


def test_projects_on_the_one_server_of_version_0_1_carry_on(home, workspace, secret, monkeypatch):
    shared = Server(installation.folder())
    shared.start(free_port())
    owner = Studio(home, shared)
    with monkeypatch.context() as as_it_was:
        as_it_was.setenv("LABEL_STUDIO_URL", owner.url)
        as_it_was.setenv("LABEL_STUDIO_API_KEY", owner.token)
        ours, theirs = workspace.push(), secret.push()
    veteran, old_link = owner.colleague(), owner.call("GET", "/api/invite")["invite_url"]
    veteran.annotate(veteran.next_task(ours.project), "match")
    assert (workspace.pull().new, workspace.push().stream) == (1, ours.stream)
    assert cutline("-w", "none.db", "studio", "invite").status == 2

    veteran.annotate(veteran.next_task(ours.project), "mismatch")
    invitation = workspace.invite()
    moved = Studio(home, servers.of(workspace.store))
    assert invitation.startswith(moved.url)
    projects, texts = all_that_is_readable(moved.colleague(invitation))
    assert (projects, "Secret" in texts) == (1, False)
    with pytest.raises(KeyError):
        moved.colleague(old_link)
    veteran.http.base_url = httpx.URL(moved.url)
    assert len(veteran.work(ours.project, lambda task: "match")) == 4
    assert (workspace.pull().new, workspace.status().labels) == (5, 6)

    assert secret.push().stream == theirs.stream
    assert secret.invite().startswith(owner.url)
    assert all_that_is_readable(owner)[0] == 1
