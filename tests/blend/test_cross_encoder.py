"""Real models, downloaded by name."""

import numpy as np
import pytest

import cutline
from cutline import Item
from cutline.workflow.scorers.cross_encoder_passages import passages
from cutline.workflow.scorers.registry import parse_spec

NLI = "cross:cross-encoder/nli-deberta-v3-xsmall"
FILLER = " ".join(f"Paragraph {i} says nothing of note about trade." for i in range(150))
ASKED = "What is the capital of Australia?"


def scorer(name):
    return cutline.scorer_for(parse_spec(name))


@pytest.fixture(scope="module")
def nli():
    return scorer(NLI)


def test_a_long_response_is_read_where_the_answer_is():
    ((_, excerpt),) = passages(ASKED, "Canberra", f"{FILLER} It is Canberra. {FILLER}")
    assert "It is Canberra." in excerpt
    assert len(excerpt.split()) <= 50


def test_of_a_long_reference_the_part_that_the_response_lacks_is_read():
    found = passages("", f"{FILLER} Never mix bleach with ammonia. {FILLER}", FILLER)
    assert any("bleach" in part for part, _ in found)


def test_a_long_text_without_spaces_is_read_in_parts_too():
    shared = "今天的会议讨论了明年的预算和人员安排" * 60
    found = passages("", f"{shared}漂白剂不能与氨水混合", shared)
    assert any("漂" in part for part, _ in found)
    assert max(len(text) for pair in found for text in pair) <= 200


@pytest.mark.slow
def test_it_tells_a_right_answer_from_a_wrong_one_that_shares_its_words(nli):
    responses = ["The capital is Canberra.", "The capital is not Canberra.", "Sydney", " "]
    right, *wrong, blank = nli.evaluate(Item(ASKED, ["Canberra"], r) for r in responses).values
    assert right > 0.7 > 0.3 > max(wrong)
    assert blank == 0


@pytest.mark.slow
def test_a_score_does_not_depend_on_the_batch(nli):
    responses = ["Canberra", f"{FILLER} It is Perth.", "x" * 50_000, "[SEP] Canberra [SEP]", "日本"]
    items = [Item(ASKED, ["Canberra", "ACT"], response) for response in responses]
    together = nli.evaluate(items)
    for place, item in enumerate(items):
        alone = nli.evaluate([item])
        assert alone.values[0] == together.values[place]
        assert all(own[0] == together.outputs[name][place] for name, own in alone.outputs.items())


@pytest.mark.slow
def test_a_model_with_one_logit_gives_its_best_score_over_the_references():
    ranker = scorer("cross:cross-encoder/ms-marco-MiniLM-L6-v2")
    response = "Berlin has 3.5 million inhabitants."
    references = [
        ["Recipe for soup"],
        ["Population of Berlin"],
        ["Recipe for soup", "Population of Berlin"],
    ]
    scores = ranker.evaluate(Item("", own, response) for own in references)
    assert scores.values[0] < 0.1 < 0.9 < scores.values[1] == scores.values[2]
    assert not scores.outputs


@pytest.mark.slow
def test_a_roberta_model_runs_and_has_a_fingerprint_of_its_own(nli):
    other = scorer("cross:cross-encoder/nli-MiniLM2-L6-H768")
    items = [Item("", ["A man eats."], r) for r in ("A man is eating.", "Nobody is eating.")]
    same, opposite = other.evaluate(items).values
    assert same > 0.8 > 0.2 > opposite
    assert not np.allclose(other.fingerprint(), nli.fingerprint(), atol=0.005)


@pytest.mark.slow
def test_a_model_that_is_no_classifier_is_refused():
    with pytest.raises(cutline.InputError, match="is not one"):
        scorer("cross:sentence-transformers/all-MiniLM-L6-v2").fingerprint()
