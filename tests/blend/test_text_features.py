import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.workflow.scorers.text_features import FEATURES, text_features

TEXT = st.text(max_size=40) | st.text("ab 1.-\n#", max_size=20)
ROW = st.tuples(TEXT, st.lists(TEXT, max_size=3), TEXT)
WORKING = "First 3 + 4 = 7, and 7 times 6 is 42.\nHalve it.\n"


@pytest.mark.parametrize(
    ("feature", "reference", "response", "value"),
    [
        ("answer/numbers", "four", "There were 4 wars.", 1),
        ("answer/numbers", "1990", "In 2000.", 0),
        ("answer/numbers", "3.1416", "About 3.14.", 1),
        ("answer/numbers", "1,234,000", "1235000", 1),
        ("answer/numbers", "Paris", "In 1900.", 0.5),
        ("answer/last_number", "42", WORKING + "That makes 21.", 0),
        ("answer/last_number", WORKING + "#### 21", "It comes to $21.00", 1),
        ("answer/stated", "42", WORKING + "The answer is 21.", 0),
        ("answer/stated", "21", WORKING + "**Final answer:** 21 apples", 1),
        ("answer/stated", WORKING + "#### 21", r"So \boxed{21}", 1),
        ("answer/stated", "B", "A looks right at first. Answer: C", 0),
        ("answer/stated", "21", WORKING, 0.5),
        ("answer/yes_no", "Yes", "No, it is not.", 0),
        ("answer/yes_no", "false", "No.", 1),
        ("words/stem_recall", "Sharecropping", "sharecroppers", 1),
        ("words/same", "Pelé", "pele", 1),
        ("words/recall", "图书馆", "他在图书馆", 1),
        ("style/declines", "Lima", "I'm sorry, but I don't know.", 1),
        ("style/length", "Lima", " \n", 0),
    ],
)
def test_a_feature(feature, reference, response, value):
    (found,) = text_features([("", [reference], response)])
    assert dict(zip(FEATURES, found, strict=True))[feature] == value


@given(st.lists(ROW, max_size=4))
def test_features_lie_in_the_unit_interval_and_ignore_other_rows(rows):
    together = text_features(rows)
    assert together.shape == (len(rows), len(FEATURES))
    assert ((together >= 0) & (together <= 1)).all()
    for row, found in zip(rows, together, strict=True):
        np.testing.assert_array_equal(text_features([row])[0], found)
