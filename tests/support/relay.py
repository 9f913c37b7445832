"""A loopback relay in front of a real server, which fails in the ways that a test asks for."""

import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx
import trustme


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class Relay:
    """Use as a context manager. `requests` lists what has arrived."""

    def __init__(self, target):
        self.requests = []
        self._faults = []
        self._http = httpx.Client(base_url=target, timeout=120, trust_env=False)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.relay = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        self._http.close()

    def intercept(self, method, part, fault):
        """Have `fault(forward)` answer such requests. It gives a response, or None to hang up."""
        self._faults.append((method, part, fault))

    def heal(self):
        self._faults.clear()

    def count(self, method, part):
        return sum(r.method == method and part in r.path for r in self.requests)

    def passes(self, header):
        return header in ("content-type", "location")

    def answer(self, request):
        self.requests.append(request)

        def forward():
            method, path, headers, body = request
            url = self._http.base_url.join(path)  # Built apart from the client's cookie jar.
            return self._http.send(httpx.Request(method, url, headers=headers, content=body))

        for method, part, fault in self._faults:
            if method in ("*", request.method) and part in request.path:
                return fault(forward)
        return forward()


class TlsProxy(Relay):
    """A team's https proxy, with a certificate of its own authority. It strips `prefix`."""

    def __init__(self, target, prefix=""):
        super().__init__(target)
        self.authority, self._prefix = trustme.CA(), prefix
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.authority.issue_cert("localhost").configure_cert(context)
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"https://localhost:{self._server.server_port}{prefix}"

    def passes(self, header):
        return header not in ("content-length", "content-encoding", "transfer-encoding")

    def answer(self, request):
        if not request.path.startswith(f"{self._prefix}/"):
            return httpx.Response(404)
        return super().answer(request._replace(path=request.path.removeprefix(self._prefix)))


def reply(status, **content):
    """A fault that answers without asking the server."""
    return lambda forward: httpx.Response(status, **content)


def afterwards(fault):
    """A fault that strikes once the server has done the work."""

    def late(forward):
        forward()
        return fault(forward)

    return late


def hang_up(forward):
    return None


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {k: v for k, v in self.headers.items() if k.lower() != "content-length"}
        response = self.server.relay.answer(Request(self.command, self.path, headers, body))
        if response is not None:
            with suppress(OSError):
                self.send_response(response.status_code)
                for name, value in response.headers.multi_items():
                    if self.server.relay.passes(name):
                        self.send_header(name, value)
                self.send_header("Content-Length", str(len(response.content)))
                self.end_headers()
                self.wfile.write(response.content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *arguments):
        pass
