"""A server that misbehaves, and a command that is stopped: no wrong score, nothing paid twice."""

import signal
import subprocess
import threading
from collections import Counter

import numpy as np
import pytest

from cutline.db import vectors
from cutline.workflow.scorers.probes import PROBES
from support.cli import PROGRAM, cutline
from support.embeddings_server import KEY, MODEL, hashed

PASSING = ["rate-limit", "413", "500", "hang-up", "stall", "out-of-order", "no-index"]
LASTING = {
    "no-credit": "credit or quota is exhausted",
    "spend-limit": "credit or quota is exhausted",
    "rate-limit": "repeatedly answered 429",
    "long-wait": "a wait of 3600 s",
    "400": "answered 400",
    "401": "refused the key (Incorrect API key",
    "403": "answered 403 (This region is not supported",
    "detail": "answered 403 (The gateway allows office hours only)",
    "404": "answered 404",
    "413": "answered 413",
    "500": "repeatedly answered 500",
    "stall": "gave no answer",
    "hang-up": "cannot be reached",
    "html": "something other than valid embeddings",
    "too-few": "vectors for",
    "same-index": "wrongly numbered",
    "one-short": "different lengths",
    "all-short": "31 dimensions instead of 32",
    "zero": "zero or not numbers",
    "nan": "zero or not numbers",
}


def right(pairs):
    units = [[v / np.linalg.norm(v) for v in hashed()(pair)] for pair in pairs]
    return pytest.approx([one @ other for one, other in units], abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("at", [0, 2])
@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_ridden_out(server, load, stored, fault, at):
    pairs = load(600)
    server.faults = [None] * at + [fault]
    timeout = 2 if fault == "stall" else 60
    assert cutline("score", MODEL, "--yes", f"--timeout={timeout}").status == 0
    assert stored(MODEL) == right(pairs)
    assert fault == "stall" or len(server.billed) == len(set(server.billed))


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "cause"), LASTING.items())
def test_a_lasting_fault_stops_the_run_and_loses_nothing(
    workspace, server, load, stored, fault, cause
):
    pairs = load(300)
    server.faults, server.always = [None, None], fault
    timeout = 1 if fault == "stall" else 60
    outcome = cutline("score", MODEL, "--yes", f"--timeout={timeout}")
    assert outcome.status == 3 and cause in outcome.err.splitlines()[-1]
    assert KEY not in outcome.err and workspace.models() == []

    good = server.requests[1].body["input"]
    server.always, server.billed = None, []
    assert cutline("score", MODEL, "--yes").status == 0
    assert stored(MODEL) == right(pairs)
    assert fault == "stall" or set(server.billed).isdisjoint([*PROBES, *good])


@pytest.mark.parametrize("fault", ["too-few", "one-short", "zero", "nan", "html", "no-credit"])
def test_a_fault_in_the_first_answer_leaves_no_trace(server, load, stored, fault):
    pairs = load(5)
    server.faults = [fault]
    assert cutline("score", MODEL, "--yes").status == 3
    assert len(server.requests) == 1
    assert cutline("score", MODEL, "--yes").status == 0
    assert stored(MODEL) == right(pairs)


def test_retry_after_is_obeyed(server, load):
    load(1)
    server.faults = ["rate-limit"]
    assert cutline("score", MODEL, "--yes").status == 0
    refused, repeated, _ = server.requests
    assert repeated.time - refused.time >= 0.3


def test_a_server_that_takes_small_requests_only(workspace, server, load, stored):
    pairs, server.max_inputs = load(600), 20
    workspace.score(MODEL, yes=True)
    assert stored(MODEL) == right(pairs)


@pytest.mark.parametrize("length", [3000, 300_000])
def test_one_over_long_text_does_not_sink_the_rest(server, load, stored, length):
    pairs, server.max_characters = load(100), 2000
    load([("shelf", "word " * (length // 5))])
    assert "read in parts: 1 " in cutline("score", MODEL, "--yes").out
    assert stored(MODEL)[:100] == right(pairs)
    assert sum(text.count("w") for text in server.billed if "word" in text[:9]) == length // 5


@pytest.mark.parametrize("silently", [False, True])
def test_a_common_start_does_not_make_long_texts_equal(workspace, server, load, stored, silently):
    start = " ".join(f"shared{i}" for i in range(200))
    load([[start + "".join(f" {end}{i}" for i in range(900)) for end in ("left", "right")]])

    def centred(texts):
        return [vector - vector.mean() for vector in hashed()([text[:1000] for text in texts])]

    server.embed, server.max_characters = centred, 10**6 if silently else 1000
    workspace.score(MODEL, yes=True)
    assert stored(MODEL)[0] < 0.6


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(workspace, server, load, stored, stop):
    pairs = load(6000)
    midway, stopped, embed = threading.Event(), threading.Event(), server.embed

    def held_midway(texts):
        if len(server.billed) > 3000:
            midway.set()
            stopped.wait(60)
        return embed(texts)

    server.embed = held_midway
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with subprocess.Popen([PROGRAM, "score", MODEL, "--yes"], stderr=subprocess.PIPE) as process:
        assert midway.wait(120)
        process.send_signal(stop)
        stopped.set()
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode in (130, -signal.SIGKILL)
    (kept,) = vectors.usage(workspace.store)

    assert workspace.score(MODEL, yes=True).models[MODEL].embedded == 6010 - kept.vectors
    assert stored(MODEL) == right(pairs)
    twice = sum(count > 1 for count in Counter(server.billed).values())
    # A killed process cannot keep the answers that were on their way.
    assert twice <= (8 * 256 if stop == signal.SIGKILL else 0)
