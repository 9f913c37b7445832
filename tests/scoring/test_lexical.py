import math
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.workflow.scorers.lexical import MEASURES
from cutline.workflow.scorers.registry import parse_spec, scorer_for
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
    assert found == pytest.approx([f1, exact, contains])


@given(st.text().filter(str.strip), st.text())
def test_the_measures_agree_with_each_other(text, other):
    f1, exact, contains = MEASURES.values()
    assert f1(text, text) == exact(text, text) == contains(text, text) == 1
    assert 0 <= exact(text, other) <= f1(text, other) == f1(other, text) <= 1
    assert exact(text, other) <= contains(text, other)


def test_the_best_reference_counts_and_blanks_are_kept(load, stored):
    load([(["red", "dark blue"], "blue"), ("red", " \n")])
    assert (
        cutline("score", "lexical:token-f1", "--json").json["models"]["lexical:token-f1"]["rows"]
        == 2
    )
    assert stored("lexical:token-f1") == pytest.approx([2 / 3, 0])


def test_a_blank_reference_has_no_score():
    assert math.isnan(scorer_for(parse_spec("lexical:exact")).score([([" "], "red")])[0])
