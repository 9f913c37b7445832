"""Two people label at once from the printed link, while the autopilot runs as a command."""

import json
import subprocess
import time

import pytest

from cutline.db import labels
from cutline.workflow.labelling.label_studio import servers
from support.cli import PROGRAM, cutline
from support.relay import TlsProxy
from support.studio import Studio, free_port, installed

pytestmark = pytest.mark.slow

ROWS = 12


def label_together(workspace, server, labellers, overlap=0.0):
    """Each row's answers, by the people who gave them."""
    workspace.sample(4)
    pushed = cutline("push", "--overlap", overlap, "--json").json
    invitation = cutline("studio", "invite").out.strip()
    people = [labellers().join(invitation).open(pushed["stream"]) for _ in range(2)]
    command = [PROGRAM, "pull", "--watch", "--auto", f"--budget={ROWS}", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as autopilot:
        try:
            deadline = time.monotonic() + 600
            while autopilot.poll() is None and time.monotonic() < deadline:
                _answer_at_once(people, pushed["stream"])
        finally:
            autopilot.terminate()
        ending = json.load(autopilot.stdout)
    assert (ending["labels"], ending["waiting"]) == (ROWS, 0)
    assert {vote.who for vote in labels.standing(workspace.store)} == {p.email for p in people}
    given = [len(task["annotations"]) for task in server.tasks(pushed["project"])]
    assert sum(given) == len(labels.standing(workspace.store))
    return sorted(given)


def _answer_at_once(people, link):
    busy = [person for person in people if person.question]
    for person in busy:
        person.choose("match")
    pages = [person.page.query_selector(".cutline") for person in busy]
    for person in busy:
        person.page.keyboard.press(person.submit_key)
    for page in pages:
        page.wait_for_element_state("hidden")
    time.sleep(0.3)
    for person in people:  # On a stock server, new rows take a reload.
        if not link.endswith("labeling=1") and person.page.get_by_text("All tasks in").count():
            time.sleep(3)
            person.page.reload()


@pytest.mark.parametrize(("overlap", "doubled"), [(0, 0), (0.25, 3)])
def test_no_answer_is_wasted(studio, workspace, labellers, overlap, doubled):
    given = label_together(workspace, studio, labellers, overlap)
    assert given == [1] * (ROWS - doubled) + [2] * doubled


@pytest.mark.parametrize("path", ["", "/team/labels"])
def test_behind_a_tls_proxy(workspace, labellers, tmp_path, path):
    port = free_port()
    with installed(tmp_path / "home"), TlsProxy(f"http://127.0.0.1:{port}", path) as proxy:
        start = ("studio", "start", "--port", port, "--public-url", f"{proxy.url}/", "--json")
        assert cutline(*start).json["stream"].startswith(f"{proxy.url}/projects/")
        server = Studio(tmp_path / "home", servers.of(workspace.store))
        assert label_together(workspace, server, labellers) == [1] * ROWS
        stranger = server.http.get("/user/login/", headers={"Host": "other.example.com"})
        assert stranger.status_code == 400


def test_on_the_users_own_server_under_a_sub_path(stock, workspace, labellers):
    assert '"Label All Tasks"' in cutline("push").out
    assert label_together(workspace, stock, labellers) == [1] * ROWS
