import socket
import subprocess
import sys

import psutil

from cutline.workflow.labelling.label_studio import processes

# Its memory takes a while to give back, and whichever thread ends last closes the socket.
SERVER = """
import socket, threading, time
server, ballast = socket.create_server(("127.0.0.1", 0)), bytearray(b"x") * 100_000_000
for _ in range(4):
    threading.Thread(target=time.sleep, args=(600,)).start()
print(flush=True)
time.sleep(600)
"""


def test_an_ended_server_has_let_go_of_its_port():
    for _ in range(5):
        with psutil.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            port = processes.port(server)
            processes.end(server)
            with socket.create_server(("127.0.0.1", port)) as successor:
                assert successor.getsockname()[1] == port
