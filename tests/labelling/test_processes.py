import socket
import subprocess
import sys
from unittest.mock import Mock

import psutil
import pytest

from cutline.workflow.labelling.label_studio import installation, processes

# Its memory takes a while to give back, and whichever thread ends last closes the socket.
SERVER = """
import socket, threading, time
server, ballast = socket.create_server(("127.0.0.1", 0)), bytearray(b"x") * 100_000_000
for _ in range(4):
    threading.Thread(target=time.sleep, args=(600,)).start()
print(flush=True)
time.sleep(600)
"""


# As a virtual environment's python.exe does on Windows.
LAUNCHER = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {SERVER!r}])"


def test_a_launchers_child_is_found_on_its_port_and_ended():
    with psutil.Popen([sys.executable, "-c", LAUNCHER], stdout=subprocess.PIPE) as launcher:
        assert processes.watch(launcher, lambda: None, until=lambda: processes.port(launcher))
        (child,) = launcher.children()
        assert processes.port(launcher) == processes.port(child)
        processes.end(launcher)
        assert not processes.alive(child)


@pytest.mark.parametrize(
    ("version", "wanted"), [((3, 13), sys.executable), ((3, 14), ">=3.11,<3.14")]
)
def test_the_server_gets_a_python_that_suits_it(monkeypatch, version, wanted):
    commands = []
    installation.environment().mkdir(parents=True)
    monkeypatch.setattr(installation, "_run", lambda command, *_: commands.append(command))
    monkeypatch.setattr(installation, "sys", Mock(version_info=version, executable=sys.executable))
    installation.install(lambda *_: None)
    assert commands[0][commands[0].index("--python") + 1] == wanted


@pytest.mark.slow
def test_an_ended_server_has_let_go_of_its_port():
    for _ in range(5):
        with psutil.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            port = processes.port(server)
            processes.end(server)
            with socket.create_server(("127.0.0.1", port)) as successor:
                assert successor.getsockname()[1] == port
