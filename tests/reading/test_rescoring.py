"""Scores that are imported again stay on one scale."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cutline import InputError, Workspace
from cutline.db import scores
from support.data import ROOT
from support.files import save
from support.rows import made_up

ROWS = made_up(40)
GOOD = np.array([row["good"] for row in ROWS])
MODEL = {"scores": {"good": "good"}}


@pytest.fixture(autouse=True)
def pinned(workspace):
    workspace.import_file(save(ROWS), label="human", **MODEL)
    workspace.pin("good", 0.5)


def rescored(values, start=0):
    return save([{"id": f"r{i}", "good": v} for i, v in enumerate(values, start)], f"from{start}")


@pytest.mark.parametrize("blanks", [0, 10], ids=["unlisted", "blank"])
@pytest.mark.parametrize("count", [2, 30])
def test_other_values_replace_every_score_and_the_pin(workspace, blanks, count):
    imported = workspace.import_file(rescored([*100 * GOOD[:count], *[None] * blanks]), **MODEL)
    expected = [*100 * GOOD[:count], *[np.nan] * (40 - count)]
    assert_array_equal(scores.read(workspace.store, "good"), expected)
    assert workspace.pins == {}
    assert f"earlier ones of {40 - count} other rows were dropped" in imported.notes[-2]
    assert "pin on good" in imported.notes[-1]


def test_the_files_of_one_import_make_one_scale(workspace):
    workspace.import_file(rescored(GOOD[:20]), rescored(1 - GOOD[20:], 20), **MODEL)
    assert_array_equal(scores.read(workspace.store, "good"), [*GOOD[:20], *1 - GOOD[20:]])


def test_the_same_values_in_single_precision_change_nothing(workspace):
    before = workspace.inputs()
    workspace.import_file(rescored([*GOOD[:20].astype("f4").tolist(), None]), **MODEL)
    assert workspace.inputs() == before


def test_a_handful_of_corrections_leave_the_rest(workspace):
    workspace.import_file(rescored([0.25, 0.75]), **MODEL)
    assert_array_equal(scores.read(workspace.store, "good"), [0.25, 0.75, *GOOD[2:]])
    assert workspace.pins == {"good": 0.5}


@pytest.mark.parametrize("name", ["blend", "cascade"])
def test_the_names_of_cutlines_own_models_are_not_given_out(workspace, name):
    with pytest.raises(InputError, match="another name"):
        workspace.import_file(save(ROWS), scores={name: "good"})


def test_a_released_workspace_keeps_its_own_model_named_blend():
    shutil.copy(ROOT / "tests" / "fixtures" / "workspace-0001.db", "old.db")
    with closing(sqlite3.connect("old.db")) as connection, connection:
        connection.execute("UPDATE models SET name = 'blend' WHERE name = 'lexical:token-f1'")
        connection.execute("""UPDATE models SET identity = '{"kind": "imported"}'""")
    with Workspace("old.db") as old:
        before = scores.read(old.store, "blend")
        old.import_file(save(made_up(1, start=900)), scores={"blend": "good"})
        assert_array_equal(old.model_scores()["blend"][:-1], before)
        assert [model.name for model in old.pool().models].count("blend") == 1
