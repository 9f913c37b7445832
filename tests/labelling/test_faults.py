"""Label Studio failing: each fault ends in one sentence, loses no label and doubles no task."""

import time

import httpx
import jwt
import pytest

from cutline.db import settings
from cutline.errors import ServiceError
from cutline.workflow.labelling.label_studio import connection
from support.cli import cutline
from support.relay import Relay, afterwards, hang_up, reply
from support.studio import keys

pytestmark = pytest.mark.slow

HTML = {"html": "<html><body>Welcome to our intranet</body></html>"}


def fails(command, status, phrase):
    outcome = cutline(command)
    assert (outcome.status, outcome.out) == (status, ""), outcome.err
    error = outcome.err.splitlines()[-1]
    assert error.startswith("Error: ")
    assert phrase in error
    assert len(error) < 300
    return outcome.err


@pytest.fixture
def project(studio, relay, workspace):
    """A project in which two of the six tasks are labelled and pulled."""
    project = workspace.push().project
    for task in studio.tasks(project)[:2]:
        studio.annotate(task, "match")
    assert workspace.pull().labels == 2
    return project


@pytest.mark.parametrize("fault", [reply(504, **HTML), hang_up], ids=["504", "hang-up"])
def test_an_import_that_succeeds_but_seems_to_fail_is_not_repeated(studio, relay, workspace, fault):
    relay.intercept("POST", "/import", afterwards(fault))
    pushed = workspace.push()
    assert relay.count("POST", "/import") == 1
    assert keys(studio.tasks(pushed.project)) == [row.key for row in workspace.waiting()]


def test_an_import_that_lands_after_its_repeat_is_cleared_away(studio, relay, workspace):
    delayed = []
    relay.intercept("POST", "/import", lambda forward: delayed.append(forward))
    fails("push", 3, "try again")
    relay.heal()
    project = workspace.push().project
    delayed[0]()
    studio.annotate(studio.tasks(project)[-1], "match")
    assert workspace.pull().labels == 1
    found = keys(studio.tasks(project))
    assert len(found) == len(set(found)) == 6
    assert workspace.pull().labels == 1


def test_a_project_whose_creation_seemed_to_fail_is_found_again(studio, relay, workspace):
    before = studio.call("GET", "/api/projects/")["count"]
    relay.intercept("POST", "/api/projects/", afterwards(reply(504)))
    fails("push", 3, "504")
    relay.heal()
    assert workspace.push().sent == 6
    assert studio.call("GET", "/api/projects/")["count"] == before + 1


def test_overlap_that_a_failure_cut_short_is_completed(studio, relay, workspace):
    relay.intercept("PATCH", "/api/tasks/", reply(500))
    assert cutline("push", "--overlap", "1").status == 3
    relay.heal()
    project = workspace.push().project
    for person in (studio, studio.colleague()):
        assert len(person.work(project, lambda task: "match")) == 6


def test_a_server_that_fails_every_request_changes_nothing(studio, relay, workspace, project):
    workspace.sample(2)
    before = workspace.path.read_bytes()
    for fault, phrase in [
        (hang_up, "is down"),
        (reply(500), "status 500"),
        (reply(429), "status 429"),
        (reply(200, **HTML), "does not answer as Label Studio"),
        (reply(404, **HTML), "does not answer as Label Studio"),
        (reply(200), "does not answer as Label Studio"),
        (reply(200, json=[]), "does not answer as Label Studio"),
        (reply(200, json={}), "does not answer as Label Studio"),
        (reply(403, json={"detail": f"Not for {studio.token}"}), "403: Not for …"),
        (reply(403, html="<title>x</title><h1>Use the&nbsp;VPN</h1>"), "403: Use the VPN"),
        (reply(403), "403: Forbidden"),
    ]:
        relay.intercept("*", "/", fault)
        for command in ("push", "pull"):
            fails(command, 3, phrase)
        relay.heal()
    assert workspace.path.read_bytes() == before
    assert workspace.push().sent == 2


def test_an_untrusted_certificate_is_named_and_not_waited_for(stock, workspace, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setattr("label_studio_sdk.core.http_client.INITIAL_RETRY_DELAY_SECONDS", 0)
    assert "try again" not in fails("push", 3, "certificate that is not trusted")
    with pytest.raises(ServiceError, match="SSL_CERT_FILE"):
        workspace.autopilot_step(50)


def test_a_stalled_server_is_given_up_on(relay, project, monkeypatch):
    monkeypatch.setattr(connection, "_TIMEOUT", httpx.Timeout(0.1))
    relay.intercept("*", "/", lambda forward: time.sleep(0.5))
    fails("pull", 3, "did not answer in time")


def listing(total):
    return reply(200, json={"total": total, "total_annotations": 0, "tasks": []})


def test_an_empty_list_of_annotated_tasks_costs_no_label(studio, relay, workspace, project):
    studio.annotate(studio.tasks(project)[2], "mismatch")
    relay.intercept("GET", "annotators", listing(0))
    assert workspace.pull().labels == 3


def test_a_server_that_lists_no_task_at_all_costs_no_label(relay, workspace, project):
    relay.intercept("GET", "/api/tasks", listing(0))
    assert workspace.pull().labels == 2
    relay.heal()
    assert workspace.push().sent == 0


@pytest.mark.parametrize(
    ("fault", "phrase"),
    [(listing(6), "broke off"), (reply(200, text='{"tasks": [{"id": 1'), "does not answer")],
    ids=["short", "cut off"],
)
def test_a_broken_list_doubles_no_task(studio, relay, workspace, project, fault, phrase):
    relay.intercept("GET", "/api/tasks", fault)
    for command in ("push", "pull"):
        fails(command, 3, phrase)
    assert (len(studio.tasks(project)), workspace.status().labels) == (6, 2)


def test_labels_given_between_two_pages_hide_no_others(
    studio, relay, workspace, project, monkeypatch
):
    def label_first(forward):
        relay.heal()
        studio.annotate(tasks[2], "match")
        return forward()

    tasks = studio.tasks(project)
    for task in tasks[3:]:
        studio.annotate(task, "match")
    monkeypatch.setattr(connection, "_PAGE", 3)
    relay.intercept("GET", "page=2", label_first)
    assert workspace.pull().labels == 5
    assert workspace.pull().labels == 6


def test_a_page_edited_past_use_is_mended_and_other_edits_stay(studio, workspace, project):
    path = f"/api/projects/{project}/"
    config = studio.call("GET", path)["label_config"]
    restyled = config.replace('value="Question"', 'value="Frage"')
    for edited, expected in ((restyled, restyled), (config.replace('"unsure"', '"hm"'), config)):
        studio.call(
            "PATCH", path, json={"label_config": edited, "title": "Ours", "description": ""}
        )
        assert not workspace.push().created
        assert studio.call("GET", path)["label_config"] == expected
    assert workspace.pull().labels == 2


def test_an_edited_page_that_has_been_used_gets_a_sentence(studio, relay, workspace):
    project = workspace.push().project
    path = f"/api/projects/{project}/"
    config = studio.call("GET", path)["label_config"].replace('name="verdict"', 'name="grade"')
    studio.call("PATCH", path, json={"label_config": config})
    entry = {"from_name": "grade", "to_name": "response", "type": "choices"}
    annotation = {"result": [{**entry, "value": {"choices": ["match"]}}]}
    studio.call(
        "POST", f"/api/tasks/{studio.next_task(project)['id']}/annotations/", json=annotation
    )
    assert len(workspace.pull().unreadable) == 1
    fails("push", 3, "was edited")


def test_a_wrong_path_on_the_real_server_is_not_taken_for_a_deleted_project(
    studio, workspace, project, monkeypatch
):
    monkeypatch.setenv("LABEL_STUDIO_URL", f"{studio.url}/projects/{project}/data")
    fails("pull", 3, "does not answer as Label Studio")
    assert workspace.status().next_step == "pull"


@pytest.mark.filterwarnings("ignore:The `parse_obj` method")
def test_a_personal_access_token_works(studio, relay, workspace, monkeypatch):
    token = studio.colleague().call("POST", "/api/token/")["token"]
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", f"{token}\n")
    studio.work(workspace.push().project, lambda task: "match")
    assert workspace.pull().labels == 6
    assert token.encode() not in workspace.path.read_bytes()

    relay.intercept("*", "/", reply(502, **HTML))
    assert workspace.autopilot_step().outcome == "offline"


def signed(**claims):
    key = jwt.Key.load("not the server's own key" * 2, "HS256")
    return jwt.encode({"token_type": "refresh", **claims}, key, "HS256")


@pytest.mark.parametrize(
    ("token", "status"),
    [
        ("wrong-secret\n", 3),
        (signed(exp=1), 3),
        (signed(exp=2**33), 3),
        ("wrong-secret\nsecond-line", 2),
        ("wrong-secret’", 2),
    ],
    ids=["wrong", "expired", "of another server", "two lines", "curly quote"],
)
def test_a_bad_token_is_named_but_not_shown(relay, workspace, monkeypatch, token, status):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    assert token[:12] not in fails("push", status, "LABEL_STUDIO_API_KEY")


@pytest.mark.parametrize("url", ["127.0.0.1:{}", "http://me:hunter2@127.0.0.1:{}", "http://[{}"])
def test_a_malformed_address_is_refused_before_any_request(relay, workspace, monkeypatch, url):
    monkeypatch.setenv("LABEL_STUDIO_URL", url.format(httpx.URL(relay.url).port))
    assert "hunter2" not in fails("push", 2, "LABEL_STUDIO_URL")
    assert not relay.requests


def test_a_token_goes_only_to_its_own_address(studio, relay, workspace, project, monkeypatch):
    with Relay(studio.url) as elsewhere:
        relay.intercept("*", "/", reply(307, headers={"Location": elsewhere.url}))
        fails("pull", 3, "redirects")
        relay.heal()

        link = settings.get(workspace.store, "studio")
        settings.put(workspace.store, "studio", {**link, "stream": elsewhere.url})
        monkeypatch.setenv("HTTP_PROXY", elsewhere.url)
        monkeypatch.setenv("ALL_PROXY", elsewhere.url.replace("http", "socks5"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert workspace.pull().labels == 2

        monkeypatch.setenv("LABEL_STUDIO_URL", elsewhere.url)
        monkeypatch.delenv("LABEL_STUDIO_API_KEY")
        fails("pull", 2, "Set both")
        assert not elsewhere.requests
    for secret in (studio.token, studio.password):
        assert secret.encode() not in workspace.path.read_bytes()
        assert secret not in (studio.server.folder / "server.log").read_text()
