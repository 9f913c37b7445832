import socket
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from cutline.workflow.labelling.label_studio import installation, servers
from support.cli import cutline
from support.studio import prepare, running

pytestmark = pytest.mark.slow


def test_start_gives_the_link_and_keeps_the_login_private(studio, workspace):
    outcome = cutline("studio", "start")
    assert f"Label at {workspace.push().stream}" in outcome.out
    status = cutline("studio", "status", "--json").json
    assert (status["state"], status["url"]) == ("running", studio.url)

    login_file, process = Path(status["login_file"]), psutil.Process(status["pid"])
    assert stat.S_IMODE(login_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(login_file.parent.stat().st_mode) == 0o700
    shown = repr([outcome, status, process.cmdline(), workspace.studio_login()])
    assert studio.password not in shown
    assert studio.token not in shown
    assert studio.password in cutline("studio", "status", "--password").out
    assert {s.laddr.ip for s in process.net_connections()} == {"127.0.0.1"}
    variables = process.environ()
    assert not any(name.startswith("OPENAI") for name in variables)
    assert variables["LABEL_STUDIO_COLLECT_ANALYTICS"] == "false"
    assert variables["LABEL_STUDIO_SENTRY_DSN"] == ""


def test_only_the_current_invitation_admits_people(studio, workspace):
    old = cutline("studio", "invite").out.strip()
    new = cutline("studio", "invite", "--reset", "--json").json["invitation"]
    for page in ("/user/signup/", old):
        with studio.signing(page, "nobody@example.com", "a long password") as (_, reply):
            assert reply.status_code == 403
    colleague = studio.colleague(new)
    assert colleague.call("GET", "/api/current-user/whoami")["email"] == colleague.email


def test_the_users_own_server_is_used_instead(relay, studio, monkeypatch, tmp_path):
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "unused"))
    assert f"your own Label Studio at {relay.url}" in cutline("studio", "start").out
    assert not installation.folder().exists()


def test_a_taken_port_is_refused_before_anything_is_installed():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cutline("studio", "start", "--port", taken.getsockname()[1])
    assert outcome.status == 3
    assert "is taken" in outcome.err
    assert not (installation.folder() / "install.log").exists()


def test_a_program_that_has_the_old_process_id_and_port_is_left_alone(workspace):
    other = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with other, socket.create_server(("127.0.0.1", 0)) as port:
        prepare(installation.folder().parent)
        record = {"pid": other.pid, "port": port.getsockname()[1], "public_url": None}
        servers.ensure(workspace.store).write("process.json", record)
        assert cutline("studio", "stop", "--json").json == {"stopped": False}
        outcome = cutline("push")
        assert (outcome.status, other.poll()) == (3, None)
        assert "cutline studio start" in outcome.err
        other.communicate(b"\n")


def test_a_cancelled_start_leaves_no_server(workspace):
    def cancel(task, done, total):
        started.append(workspace.studio_state())
        raise KeyboardInterrupt

    started = []
    prepare(installation.folder().parent)
    with pytest.raises(KeyboardInterrupt):
        workspace.start_studio(progress=cancel)
    assert (started, workspace.studio_state()) == (["starting"], "stopped")


def test_a_lost_login_is_replaced(workspace, tmp_path):
    with running(tmp_path / "home") as studio:
        workspace.push()
        workspace.stop_studio()
        Path(workspace.studio_status()["login_file"]).unlink()
        assert cutline("studio", "start", "--json").json["email"] != studio.email
        assert workspace.push().present == 6


def test_a_server_that_dies_on_starting_points_to_its_log():
    prepare(installation.folder().parent)
    server = servers.ensure(None)
    server.database.parent.mkdir()
    server.database.write_text("not a database" * 99)
    outcome = cutline("studio", "start")
    assert (outcome.status, server.status().state) == (3, "stopped")
    assert server.status().log_file in outcome.err
