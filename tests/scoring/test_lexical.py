import math
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.workflow.scorers.lexical import MEASURES
from cutline.workflow.scorers.protocol import Item
from cutline.workflow.scorers.registry import parse_spec, scorer_for, spec_of
from support.cli import cutline


@pytest.mark.parametrize(
    ("reference", "response", "f1", "exact", "contains"),
    [
        ("The Old Mill", "old mill.", 1, 1, 1),
        ("old mill", "It is by the old mill", 4 / 7, 0, 1),
        ("mill old", "old mill", 1, 0, 0),
        ("art", "party", 0, 0, 0),
        ("no no yes", "no", 0.5, 0, 0),
        ("1,000", "1000", 1, 1, 1),
        ("-5", "5", 0, 0, 0),
        ("3.14", "14.3", 0, 0, 0),
        ("C++", "C", 0, 0, 0),
        ("U.S.", "us", 1, 1, 1),
        ("don’t", "Don't", 1, 1, 1),
        ("vitamin A", "Vitamin A is missing", 2 / 3, 0, 1),
        ("vitamin", "vitamin A", 2 / 3, 0, 1),
        ("A", "A. Lisbon", 2 / 3, 0, 1),
        ("👍", "👎", 0, 0, 0),
        ("北京", "首都是北京。", 4 / 7, 0, 1),
        ("ＧＰＵ３台", "gpu3 台", 1, 1, 1),
        ("Hà Nội", unicodedata.normalize("NFD", "HÀ NỘI"), 1, 1, 1),
        ("Nghệ An", "Nghệ An rất rộng", 2 / 3, 0, 1),
        ("bán", "bàn", 0, 0, 0),
        ("किताब", "कुतुब", 0, 0, 0),
    ],
)
def test_known_scores(reference, response, f1, exact, contains):
    found = [measure(reference, response) for measure in MEASURES.values()]
    assert found[:3] == pytest.approx([f1, exact, contains])


@given(st.text().filter(str.strip), st.text())
def test_the_measures_agree_with_each_other(text, other):
    f1, exact, contains, recall = MEASURES.values()
    assert f1(text, text) == exact(text, text) == contains(text, text) == 1
    assert 0 <= exact(text, other) <= f1(text, other) == f1(other, text) <= 1
    assert exact(text, other) <= contains(text, other) <= recall(text, other) <= 1


def test_the_best_reference_counts_and_blanks_are_kept(load, stored):
    load([(["red", "dark blue"], "blue"), ("red", " \n")])
    assert (
        cutline("score", "lexical:token-f1", "--json").json["models"]["lexical:token-f1"]["rows"]
        == 2
    )
    assert stored("lexical:token-f1") == pytest.approx([2 / 3, 0])


def test_a_blank_reference_has_no_score():
    scorer = scorer_for(parse_spec("lexical:exact"))
    assert math.isnan(scorer.evaluate([Item("", [" "], "red")]).values[0])


def pairs(text):
    return [
        pair.strip().split(" | ") for pair in text.replace("\n", ";;").split(";;") if pair.strip()
    ]


def test_marks_that_change_an_answer_count():
    different = """
    42 | <42 ;; x < 5 | x > 5 ;; x ≤ 5 | x < 5 ;; a<b | a>b ;; x != 5 | x = 5 ;; > 5 | 5 ;; ±2 | 2
    O+ | O- ;; AB- | AB ;; A+ | A ;; A- | A ;; Na+ | Na ;; 18+ | 18 ;; x+1 | x-1 ;; 2*3 | 2+3
    1/2 | 1-2 ;; 1/2 | 1:2 ;; 10² | 102 ;; 1½ | 11/2 ;; √2 | 2 ;; 100 | 1 ;; 1.2.0 | 1.2
    5 | –5 ;; 5 | —5 ;; 5 | -$5 ;; 5 | −€5 ;; 5 | .5 ;; -.5 | .5 ;; <$5 | $5
    A, C | C ;; A and C | and C ;; A C | C ;; (a), (c) | (c) ;; A/C | C
    """
    assert [pair for pair in pairs(different) if MEASURES["exact"](*pair)] == []


def test_other_ways_to_write_the_same_answer_do_not():
    same = """
    -5 | –5 ;; -5 | −5 ;; -$5 | $-5 ;; +5 | 5 ;; x ≥ 5 | x>=5 ;; 2×3 | 2*3 ;; x + 1 | x+1
    0.5 | 0.50 ;; .5 | 0,5 ;; 18 | 18.00 ;; 10 | 10.0 ;; ½ | 1/2 ;; 10² | 10^2 ;; x² | x^2
    2602 | 2 602 ;; 2602 | 2\u202f602 ;; 100000 | 1,00,000 ;; 1,234.50 | 1.234,5 ;; 7:00 | 7
    can't | canʼt ;; can't | can´t ;; can't | can‘t ;; can't | can`t ;; 1990-95 | 1990–95
    1,2,3 | 1, 2, 3 ;; May 5,2020 | May 5, 2020 ;; > Paris | Paris ;; **5** | 5 ;; x -> y | x y
    Once Upon A Time | once upon a time ;; A dog | dog ;; U.S.A. | USA ;; the "Mill" | Mill
    """
    assert [pair for pair in pairs(same) if not MEASURES["exact"](*pair)] == []


def test_what_a_response_contains():
    found = """
    18 | The total is $18.00. ;; 서울 | 서울입니다 ;; 3 | 3개입니다 ;; 2020 | on 1/2/2020
    A | The answer is A because it flies ;; A | A is right ;; A | (a) ;; A | Answer: **A**
    vitamin a | a vitamin a deficiency ;; 42 | <b>42</b> ;; 5 | Wait...5 ;; 2 | 4，2
    3.5 | 是3.50米
    """
    absent = """
    A | B, because it is a mammal ;; A | B. A whale is a mammal ;; 2 | 4,2 ;; 2 | 1/2 ;; 5 | x > 5
    30 | at 7:30 ;; 602 | 2 602 ;; 18 | 18.05
    """
    assert [pair for pair in pairs(found) if not MEASURES["contains"](*pair)] == []
    assert [pair for pair in pairs(absent) if MEASURES["contains"](*pair)] == []


def test_token_recall_ignores_what_a_response_adds():
    assert MEASURES["token-recall"]("the old red mill", "It is a mill, and an old one") == 2 / 3


def test_a_released_identity_is_scored_with_the_corrected_tokeniser():
    released = {"kind": "lexical", "model": "exact", "preprocessing": "nfkc-casefold-words-1"}
    items = [Item("", ["42"], "<42"), Item("", ["0.5"], "0.50")]
    assert scorer_for(released).evaluate(items).values.tolist() == [0, 1]
    assert spec_of(released).to_dict() == released


def test_a_cut_is_put_in_words():
    assert "any one word" in parse_spec("lexical:token-f1").describe_cut(0.006)
    assert "at least 50%" in parse_spec("lexical:token-recall").describe_cut(0.5)
