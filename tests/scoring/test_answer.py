"""A reasoning model's working is not its answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.workflow.scorers.answer import final_answer

WORKING = "Maybe Canberra?\nNo."
MARKED = [
    "<think>{}</think> Sydney",
    "\n<THINKING>\n{}\n</THINKING>\n\nSydney",
    "{}</think>\n\nSydney",
    "<think>{0}</think><think>{0}</think>Sydney",
    "<think><think>{0}</think>{0}</think>Sydney",
    "Sydney <think>{}</think>",
    "<reasoning>{}</reasoning><answer>Sydney</answer>",
    "<analysis>{}</analysis>Sydney",
    "<scratchpad>{}</scratchpad>Sydney",
    "<seed:think>{}</seed:think>Sydney",
    "[THINK]{}[/THINK]Sydney",
    "◁think▷{}◁/think▷Sydney",
    "```thinking\n{}\n```\nSydney",
    "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>Sydney<|end_of_solution|>",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>Sydney<|END_RESPONSE|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>Sydney",
    "analysis{}assistantfinalSydney",
    "Thinking...\n{}\n...done thinking.\n\nSydney",
    '<details type="reasoning"><summary>Thought for 2 s</summary>{}</details>\nSydney',
]


def test_working_is_removed_however_it_is_marked():
    assert [form for form in MARKED if final_answer(form.format(WORKING)) != "Sydney"] == []


@pytest.mark.parametrize("start", ["<think>", "[THINK]", "<|channel|>analysis<|message|>"])
def test_working_that_was_cut_off_leaves_no_answer(start):
    assert final_answer(start + WORKING) == ""


def test_other_text_is_left_as_it_is():
    texts = [
        " I think x < 5 [1]. ",
        "It prints its working between `<think>` and `</think>`.",
        "The <think> tag opens it.",
        "<error><reason>timeout</reason></error>",
        "<reason>timeout</reason>",
        "<answer>Sydney</answer>",
    ]
    assert list(map(final_answer, texts)) == texts


@given(st.lists(st.sampled_from(["<think>", "</think>", "[THINK]", "[/THINK]", "x", " "])))
def test_no_closed_working_is_ever_left(pieces):
    assert "</think>" not in final_answer("".join(pieces))


def test_every_scorer_gets_the_answer(workspace, load, stored):
    load([("Canberra", MARKED[0].format(WORKING)), ("Sydney", MARKED[0].format(WORKING))])
    workspace.score("lexical:contains", "lexical:exact")
    assert stored("lexical:contains") == stored("lexical:exact") == [0, 1]
