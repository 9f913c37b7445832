"""Which rows slow models score, and what happens when a model is corrected or absent."""

from dataclasses import dataclass

import numpy as np
import pytest

from cutline import Workspace
from cutline.db import scores
from cutline.db.records import Model
from cutline.errors import ServiceError
from cutline.workflow.scorers import catalogue, registry
from cutline.workflow.scorers.protocol import Scorer, Scores, Spec, Traits
from cutline.workflow.scoring import defaults
from cutline.workflow.scoring.sample import uniform_order

SLOW = "slow:reader"


@dataclass(frozen=True)
class SlowSpec(Spec):
    """The default time is enough for 200 rows of a short word each."""

    kind = "slow"
    model: str

    @property
    def traits(self):
        speed = 200 * 5 / defaults._NEURAL_SECONDS
        return Traits(slow=True, sample_rows=150, tokens_per_second=speed)

    def build(self, context):
        return SlowScorer(self)


class SlowScorer(Scorer):
    def score_batch(self, items, tick):
        lengths = np.array([len(item.response) for item in items], dtype=float)
        return Scores(lengths, {"double": 2 * lengths})

    def fingerprint(self, tick):
        if self.spec.model == "absent":
            raise ServiceError("absent could not be downloaded.")
        return []


@pytest.fixture(autouse=True)
def slow_default(monkeypatch):
    known = registry._spec_class
    monkeypatch.setattr(registry, "_spec_class", lambda k: SlowSpec if k == "slow" else known(k))
    monkeypatch.setattr(catalogue, "FOR_ENGLISH", (SLOW,))
    monkeypatch.setattr(defaults, "_new_rows_are_english", lambda *given: True)


def scored(workspace, model=SLOW):
    return set(np.flatnonzero(np.isfinite(scores.read(workspace.store, model))))


def test_a_large_file_gets_a_uniform_sample_and_its_drawn_rows(workspace, load):
    load([("shelf", f"item {i:04}") for i in range(600)])
    assert any("200 of 600 rows for slow:reader" in note for note in workspace.score().notes)
    assert scored(workspace) == set(uniform_order(workspace.store)[:200])
    assert len(scored(workspace, "lexical:exact")) == 600
    assert not any(part.rows for part in workspace.plan_scoring().models)
    assert {row.number for row in workspace.sample(25)} <= scored(workspace)
    workspace.score(all_rows=True)
    assert scores.read_outputs(workspace.store, SLOW)["double"].tolist() == [18] * 600


def test_labelled_rows_are_covered_without_crowding_out_the_sample(workspace, load):
    load(600)
    order, ids = uniform_order(workspace.store), [row.id for row in workspace.rows()]
    workspace.add_labels({ids[number]: True for number in order[-30:]})
    workspace.score(SLOW)
    assert scored(workspace) == {*order[:150], *order[-30:]}
    workspace.add_labels(dict.fromkeys(ids, True))
    assert workspace.plan_scoring(SLOW).models[0].rows == 0


def test_a_file_that_was_scored_whole_stays_so(workspace, load):
    load([("shelf", f"item {i:04}") for i in range(190)])
    workspace.score()
    load([("shelf", f"more {i:04}") for i in range(100)])
    workspace.score()
    assert len(scored(workspace)) == 290


def test_a_model_that_cannot_read_a_sample_in_time_is_left_out(workspace, load):
    load([("shelf", f"{i} " + "word " * 20) for i in range(300)])
    done = workspace.score()
    assert list(done.models) == list(catalogue.LEXICAL) and "left out" in done.notes[0]


def test_scoring_goes_on_without_a_default_cross_encoder(workspace, load, monkeypatch):
    monkeypatch.setattr(catalogue, "FOR_ENGLISH", ("slow:absent", SLOW))
    monkeypatch.setattr(catalogue, "CROSS_ENCODER", "slow:absent")
    load(5)
    assert "slow:absent: left out. absent could not be downloaded." in workspace.score().sentences
    assert len(scored(workspace)) == 5
    with pytest.raises(ServiceError):
        workspace.score("slow:absent")


def test_a_released_workspace_gets_the_corrected_lexical_scores(workspace, load, stored):
    load([("42", "<42"), ("0.5", "0.50")])
    released = {"kind": "lexical", "model": "exact", "preprocessing": "nfkc-casefold-words-1"}
    scores.write(workspace.store, Model("lexical:exact", released), [0, 1], [1, 0])
    workspace.pin("lexical:exact", 1)
    with Workspace() as opened:
        assert stored("lexical:exact") == [0, 1] and opened.pins == {"lexical:exact": 1}
        assert opened.models()[0].identity != released


def test_released_embeddings_are_corrected_from_the_cache(workspace, server, load, stored):
    load([("red", "red"), ("red", "<think>blue</think>red")])
    workspace.score("openai:house", yes=True)
    released = Model("openai:house", workspace.models()[0].identity | {"preprocessing": "none"})
    scores.replace(workspace.store, released, [0, 1], [1, 0.5])
    workspace.score("openai:house")
    assert stored("openai:house") == [1, 1]


def test_a_pin_goes_with_the_scores_that_it_was_set_on(workspace, load, stored):
    load(3)
    model = Model("m", {"kind": "imported"})
    scores.write(workspace.store, model, [0, 1], [0.1, 0.2])
    workspace.pin("m", 0.15)
    assert not scores.replace(workspace.store, model, [0, 1, 2], [0.1, 0.2, 0.3]) and workspace.pins
    assert scores.replace(workspace.store, model, [0, 2], [10, 30]) and not workspace.pins
    np.testing.assert_array_equal(stored("m"), [10, np.nan, 30])
