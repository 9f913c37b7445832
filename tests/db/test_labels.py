import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cutline.db import labels
from cutline.db.records import Vote
from support.rows import load, made_up

ANSWERS = ["match", "mismatch", "unsure", "skipped", "withdrawn"]
unused_rows = itertools.count()


@pytest.fixture
def store(workspace):
    load(workspace, made_up(200))
    return workspace.store


def label_of(store, row):
    decisions = labels.decisions(store)
    return dict(zip(decisions.rows, decisions.labels, strict=True)).get(row)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(ANSWERS), st.sampled_from("abc")), max_size=8))
def test_the_majority_of_latest_answers_decides(store, history):
    row = next(unused_rows)
    for answer, who in history:
        labels.add(store, [Vote(row, answer, who, "api")])
    latest = [a for a in {who: answer for answer, who in history}.values() if a != "withdrawn"]
    lead = latest.count("match") - latest.count("mismatch")
    assert label_of(store, row) == (None if not latest else -1 if lead == 0 else int(lead > 0))
    assert sorted(vote.answer for vote in labels.standing(store, row)) == sorted(latest)


def test_a_ruling_outranks_the_majority_until_it_is_withdrawn(store):
    labels.add(store, [Vote(0, "match", who, "studio:1") for who in "ab"])
    labels.add(store, [Vote(0, "mismatch", "c", "app", final=True)])
    assert label_of(store, 0) == 0
    labels.add(store, [Vote(0, "withdrawn", "c", "app")])
    assert label_of(store, 0) == 1


def test_reading_a_source_again_does_not_undo_a_correction(store):
    from_file = [Vote(0, "match", "me", "file:labels.csv")]
    assert labels.add(store, from_file, reread=True) == 1
    labels.add(store, [Vote(0, "mismatch", "me", "app")])
    assert labels.add(store, from_file, reread=True) == 0
    assert label_of(store, 0) == 0
