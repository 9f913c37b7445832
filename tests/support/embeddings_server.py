"""A loopback stand-in for OpenAI's embeddings API, with faults to inject.

with EmbeddingsServer() as server:          # or EmbeddingsServer(real_model())
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.faults = [None, "no-credit"]     # the first request passes, the second fails
"""

import base64
import hashlib
import json
import threading
import time
from collections.abc import Callable, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

import numpy as np
import orjson

Embed = Callable[[Sequence[str]], Any]

MODEL = "openai:text-embedding-3-small"
KEY = "sk-made-up-for-these-tests"
ERRORS: dict[str, tuple[int, dict[str, str], dict[str, str]]] = {
    "rate-limit": (429, {"message": "Slow down.", "type": "requests"}, {"Retry-After": "0.3"}),
    "long-wait": (429, {"message": "Slow down.", "type": "requests"}, {"Retry-After": "3600"}),
    "no-credit": (429, {"message": "Over quota.", "type": "insufficient_quota"}, {}),
    "spend-limit": (429, {"message": "At the cap.", "code": "project_spend_limit_exceeded"}, {}),
    "400": (400, {"message": "This input is too long for the model's context length."}, {}),
    "401": (401, {"message": "Incorrect API key provided: {key}"}, {}),
    "403": (403, {"message": "This region is not supported for {key}"}, {}),
    "404": (404, {"message": "No such model for {key}"}, {}),
    "413": (413, {"message": "Payload too large."}, {}),
    "500": (500, {"message": "Something broke."}, {}),
}
DAMAGE: dict[str, Callable[[list[Any]], list[Any]]] = {
    "too-few": lambda vectors: vectors[:-1],
    "one-short": lambda vectors: [vectors[0][:-1], *vectors[1:]],
    "all-short": lambda vectors: [vector[:-1] for vector in vectors],
    "zero": lambda vectors: [vectors[0] * 0, *vectors[1:]],
    "nan": lambda vectors: [vectors[0] * np.nan, *vectors[1:]],
    "noise": lambda vectors: [vector + 1e-4 for vector in vectors],
}
"""Others: `out-of-order`, `same-index`, `no-index`, `stall`, `hang-up`, `html`, `redirect`,
`detail`."""


def hashed(dimensions: int = 32, seed: int = 0) -> Embed:
    """Arbitrary vectors that depend only on the text and the seed."""

    def embed(texts: Sequence[str]) -> Any:
        digests = (hashlib.shake_128(f"{seed}{text}".encode()).digest(dimensions) for text in texts)
        return [(np.frombuffer(digest, np.uint8) - 100.5) / 1000 for digest in digests]

    return embed


def real_model(spec: str = "local:all-MiniLM-L6-v2") -> Embed:
    from cutline.workflow.scorers.registry import parse_spec, scorer_for

    scorer = scorer_for(parse_spec(spec))
    return lambda texts: [vector / np.linalg.norm(vector) for vector in scorer.embed(texts)]


class Request(NamedTuple):
    path: str
    headers: dict[str, str]
    body: dict[str, Any]
    time: float


class EmbeddingsServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, embed: Embed | None = None, *, delay: float = 0.0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.embed, self.delay = embed or hashed(), delay
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.faults: list[str | None] = []
        """One for each coming request. After them, every request meets `always`."""
        self.always: str | None = None
        self.max_inputs, self.max_characters = 2048, 32_000
        self.redirect_to = ""
        self.requests: list[Request] = []
        self.billed: list[str] = []
        """Every text that was answered with a vector."""
        self.lock, self.closed = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closed.set()
        self.shutdown()
        self.server_close()

    def refusal(self, body: dict[str, Any]) -> str | None:
        texts = _inputs(body)
        if len(texts) > self.max_inputs:
            return "413"
        return None if all(0 < len(text) <= self.max_characters for text in texts) else "400"

    def answer(self, body: dict[str, Any], fault: str | None) -> tuple[int, bytes]:
        self.billed.extend(texts := _inputs(body))
        vectors = [np.array(v, "<f4")[: body.get("dimensions")] for v in self.embed(texts)]
        if fault in DAMAGE:
            vectors = DAMAGE[fault](vectors)
        packed = body.get("encoding_format") == "base64"
        data = [
            {
                "object": "embedding",
                "index": 0 if fault == "same-index" else index,
                "embedding": base64.b64encode(vector).decode() if packed else vector.tolist(),
            }
            for index, vector in enumerate(vectors)
        ]
        if fault == "out-of-order":
            data.reverse()
        if fault == "no-index":
            del data[0]["index"]
        tokens = sum(map(len, texts)) // 4
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return 200, orjson.dumps(
            {"object": "list", "data": data, "model": body["model"], "usage": usage}
        )

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients get killed here on purpose."""


def _inputs(body: dict[str, Any]) -> list[str]:
    return [body["input"]] if isinstance(body["input"], str) else body["input"]


class _Handler(BaseHTTPRequestHandler):
    server: EmbeddingsServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            server.requests.append(Request(self.path, headers, body, time.monotonic()))
            fault = server.faults.pop(0) if server.faults else server.always
        server.closed.wait(None if fault == "stall" else server.delay)
        fault = server.refusal(body) or fault

        if fault in ("stall", "hang-up"):
            self.close_connection = True
        elif fault == "html":
            self._reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
        elif fault == "detail":
            self._reply(403, b'{"detail": "The gateway allows office hours only."}', {})
        elif fault == "redirect":
            self._reply(307, b"", {"Location": f"{server.redirect_to}/embeddings"})
        elif fault in ERRORS:
            status, error, extra = ERRORS[fault]
            message = error["message"].format(key=headers.get("authorization"))
            self._reply(status, orjson.dumps({"error": {**error, "message": message}}), extra)
        else:
            self._reply(*server.answer(body, fault), {})

    def _reply(self, status: int, content: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        standard = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        for name, value in (standard | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *arguments: object) -> None:
        """Stay out of the tests' output."""
