"""Runs: several versions' responses under the same ids."""

from math import nan

import pytest
from numpy.testing import assert_array_equal

from cutline.db import labels, rows
from cutline.errors import InputError
from support.cli import cutline
from support.files import as_csv, save

V1 = [{"id": i, "question": f"q{i}", "reference": f"r{i}", "response": f"s{i}"} for i in range(3)]
V2 = [*V1[:2], {**V1[2], "response": "changed"}]


@pytest.fixture
def both(workspace):
    workspace.import_file(save(V1, "old.json"), run="v1")
    workspace.import_file(save(V2, "new.json"), run="v2")
    return workspace


@pytest.fixture
def first_unnamed(workspace):
    workspace.import_file(save(V1, "old.json"))
    workspace.import_file(save(V2, "new.json"), run="v2")
    return workspace


def labelled(workspace):
    found = labels.decisions(workspace.store)
    return {
        row.id: label for row, label in zip(workspace.rows(found.rows), found.labels, strict=True)
    }


def test_each_run_is_a_group_and_ids_stay_unique(both):
    found = [(row.id, rows.bare_id(row), row.group) for row in both.rows()]
    assert found == [(f"{run}/{i}", str(i), run) for run in ("v1", "v2") for i in range(3)]
    assert both.runs() == ["v1", "v2"]
    assert both.import_file("new.json", run="v2").new == 0


def test_new_responses_under_old_ids_are_refused_with_the_way_on(workspace):
    workspace.import_file(save(V1))
    assert "give it a name with --run" in cutline("import", save(V2)).err
    workspace.import_file(save(V1, "other"), run="v2")
    assert "another name with --run" in cutline("import", save(V2), "--run", "v2").err


def test_a_run_is_not_mixed_into_a_group_that_has_other_responses(workspace):
    workspace.import_file(save([{**row, "model": "gpt"} for row in V1]))
    with pytest.raises(InputError, match="another name"):
        workspace.import_file(save(V2, "new.json"), run="gpt")


def test_a_forgotten_run_name_adds_no_rows(both):
    with pytest.raises(InputError, match="`run=`"):
        both.import_file(save([{**V1[0], "response": "third"}]))
    assert rows.count(both.store) == 6


def test_a_label_serves_every_run_that_gave_the_same_answer(both):
    both.add_labels({"v1/0": True, "v1/2": False})
    assert both.pool().labels[[3, 5]].tolist() == [1, both.pool().labels[1]]


def test_a_bare_id_is_taken_where_it_is_unambiguous_or_a_run_is_named(both):
    with pytest.raises(InputError, match=r"several runs \(v1/2, v2/2\)"):
        both.add_labels({0: True, 2: True})
    both.add_labels({0: True})
    both.add_labels({2: False, "v2/1": True}, run="v2")
    assert labelled(both) == {"v1/0": 1, "v2/0": 1, "v2/1": 1, "v2/2": 0}
    with pytest.raises(InputError, match="No row in the run v2 has the id 'v1/0'"):
        both.add_labels({"v1/0": True}, run="v2")


@pytest.mark.parametrize(
    ("content", "run"),
    [
        ("id,label\n2,0\n", "v2"),
        ("id,label\nv2/2,0\n", None),
        ("id,run,label\n2,v2,0\n", None),
        ("id,response,label\n2,changed,0\n", None),
        (as_csv([{**V2[2], "label": 0}]), None),
    ],
)
@pytest.mark.parametrize("first", ["both", "first_unnamed"])
def test_label_files_with_bare_ids(request, first, content, run):
    workspace = request.getfixturevalue(first)
    with pytest.raises(InputError, match="Name the run with `run=`"):
        workspace.import_labels(save("id,label\n0,1\n2,0\n"))
    workspace.import_labels(save(content), run=run)
    assert labelled(workspace) == {"v2/2": 0}


def test_a_sample_of_one_run_is_no_sample_of_the_workspace(both):
    with pytest.raises(InputError, match="whole workspace"):
        both.import_labels(save("id,label\n2,0\n"), run="v2", random=True)


def test_scores_arrive_for_one_run(both):
    file = save("id,cos\n0,0.5\n")
    with pytest.raises(InputError, match="several runs"):
        both.import_file(file, scores={"m": "cos"})
    both.import_file(file, scores={"m": "cos"}, run="v2")
    assert_array_equal(both.model_scores()["m"], [nan, nan, nan, 0.5, nan, nan])


def test_a_first_import_with_no_run_is_named_after_its_file_and_keeps_its_ids(first_unnamed):
    assert first_unnamed.runs() == ["old", "v2"]
    first_unnamed.add_labels({row.id: True for row in first_unnamed.rows([2])})
    first_unnamed.import_labels(save("id,label\n1,1\nv2/2,0\n2,1\n"))
    assert labelled(first_unnamed) == {"1": 1, "2": 1, "v2/1": 1, "v2/2": 0}
    assert first_unnamed.import_file("old.json", run="old").new == 0


def test_importing_the_first_file_again_with_a_run_names_its_rows(workspace):
    file = save([{**row, "group": f"topic {row['id']}"} for row in V1], "old.json")
    workspace.import_file(file)
    assert "keep their groups" in workspace.import_file(save(V2), run="v2").notes[-1]
    assert workspace.import_file(file, run="v1").new == 0
    assert [row.group for row in workspace.rows()] == ["v1"] * 3 + ["v2"] * 3


def test_a_file_that_was_overwritten_is_a_new_run(workspace):
    workspace.import_file(save(V1, "results.json"))
    assert workspace.import_file(save(V2, "results.json"), run="results").new == 3
    assert workspace.runs() == ["baseline", "results"]
