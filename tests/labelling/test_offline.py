"""What needs no server: the page's texts, the overlap, and wrong calls."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cutline import Workspace
from cutline.db.records import Row
from cutline.errors import InputError
from cutline.workflow.labelling import guidelines
from cutline.workflow.labelling.label_studio import page, pushing, queue
from support.cli import cutline
from support.rows import load, made_up


@pytest.mark.parametrize(
    ("response", "shown"),
    [
        ("<think>Maybe Canberra? No.</think> Sydney", "Sydney"),
        ("one\r\ntwo\r\n\r\nthree", "one\ntwo\n\nthree"),
        ("iPhone הוא טלפון חכם", "\u200fiPhone הוא טלפון חכם"),
        ("The word שלום means peace", "The word שלום means peace"),
    ],
    ids=["reasoning", "line ends", "right to left", "left to right"],
)
def test_what_labellers_get_of_a_response(response, shown):
    assert page.task_data(Row(0, "a", "", ("x",), response))["response"] == shown


@pytest.mark.parametrize(
    "call",
    [
        lambda ws: ws.push(overlap="0.2"),
        lambda ws: ws.push(overlap=None),
        lambda ws: ws.autopilot_step("50"),
        lambda ws: ws.autopilot_step(50, size=0),
        lambda ws: ws.start_studio(port="8080"),
        lambda ws: ws.start_studio(port=80_800),
        lambda ws: ws.start_studio(public_url=["https://labels.example.com"]),
        lambda ws: ws.start_studio(public_url="http://labels.example.com"),
        lambda ws: ws.second_looks(None),
        lambda ws: ws.set_guidelines(["Is it right?"]),
    ],
)
def test_a_wrong_call_names_its_cause(workspace, call):
    with pytest.raises(InputError, match=r"must|is a share"):
        call(workspace)


def test_numpy_numbers_serve(workspace):
    step = workspace.autopilot_step(np.int64(50), overlap=np.float32(0.5), size=np.int8(5))
    assert (step.outcome, workspace.studio_state()) == ("offline", "stopped")


def test_watching_a_server_that_was_never_up_fails_at_once(workspace):
    outcome = cutline("pull", "--watch", "--auto", "--budget", 50)
    assert (outcome.status, len(workspace.asked())) == (3, 6)


@given(st.integers(0, 300), st.floats(0, 1))
def test_the_overlap_is_the_share_asked_for_and_keeps_its_rows(size, share):
    chosen = pushing.every_so_often(list(range(size)), share)
    assert abs(len(chosen) - share * size) <= 0.5 + 1e-9
    assert chosen <= pushing.every_so_often(list(range(size + 25)), share)


@given(st.text(st.characters()), st.text(st.characters()))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_wording_that_is_accepted_makes_a_valid_page(workspace, question, text):
    with suppress(InputError):
        workspace.set_guidelines(question, text)
    assert page.asks_for_verdict(page.Page(*workspace.guidelines).config)


def test_guidelines_come_from_a_text_file_in_any_encoding(workspace):
    text = "判断回答是否与参考答案一致。如果不能确定，请选择不确定。"
    Path("rules.txt").write_text(text, "utf-16")
    assert cutline("guidelines", "--file", "rules.txt", "--json").json["guidelines"] == text
    for refused in (("--file", workspace.path), ("--text", "x" * 30_000), ("--question", "\udcff")):
        assert cutline("guidelines", *refused).status == 2
    assert guidelines.read(workspace.store) == guidelines.Wording(guidelines=text)


@pytest.mark.parametrize("share", ["-0.1", "20", "nan"])
def test_an_overlap_that_is_no_share_is_refused(workspace, share):
    outcome = cutline("push", "--overlap", share)
    assert outcome.status == 2
    assert "from 0 to 1" in outcome.err
    assert len(queue.unpushed(workspace.store)) == 6


def test_pushing_and_pulling_too_early_name_the_step_before():
    with Workspace() as workspace:
        load(workspace, made_up(20))
    push, pull = cutline("push"), cutline("pull")
    assert (push.status, pull.status) == (2, 2)
    assert "cutline sample" in push.err
    assert "cutline push" in pull.err
