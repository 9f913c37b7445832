"""From an empty workspace to scored rows and an objective."""

from pathlib import Path

import pytest
from textual.widgets import SelectionList

from cutline import Workspace
from support.app import opened
from support.data import shared, write_jsonl
from support.rows import load, made_up

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


async def score_with(user, *models):
    """In the models' dialog, swap the suggestions for these."""
    user.app.screen.query_one(SelectionList).deselect_all()
    await user.pick("Input", " ".join(models))
    await user.press("enter")


async def test_one_key_leads_from_an_empty_workspace_to_the_first_batch(workspace):
    write_jsonl(Path("answers.jsonl"), made_up(60))
    async with opened() as user:
        await user.sees("Press n to choose a file")
        await user.press("n")
        await user.sees("answers.jsonl")
        await user.press("enter")
        await user.sees("Columns of answers.jsonl", "question 0", "answer number0")
        await user.press("enter")
        await user.sees("Imported 60 rows", "to pick models")
        await user.press("n")
        await user.sees("Free, and no text leaves this machine")
        await user.sees("[x] lexical:token-f1", "[ ] openai:", "[x] cross:", "[ ] judge:")
        await score_with(user, "lexical:token-f1")
        await user.sees("Say which mistake costs more")
        await user.press("n", "down", "enter")
        await user.enter("40")
        await user.sees("Send 25 rows to Label Studio")
    assert workspace.status().scored == {"lexical:token-f1": 60}
    assert workspace.objective.spec == "cost:false-pass=40"


async def test_columns_with_unusual_names_are_picked_by_hand(workspace):
    Path("odd.csv").write_text("soll,ist,gap,ok\nBern,Bern!,0.1,1\nOslo,Rome,0.9,0\n")
    async with opened() as user:
        await user.press("i")
        await user.enter("odd.csv")
        await user.sees("soll", "Bern!")
        await user.press("enter")
        await user.sees("Say which columns hold the reference and the response")
        for selector, value in {"#reference": "soll", "#response": "ist", "#label": "ok"}.items():
            await user.pick(selector, value)
        await user.pick("#score-0", "distances")
        await user.click("#accept")
        await user.sees("2 rows", "2 labels", "<= 0.5")
    assert [row.response for row in workspace.rows()] == ["Bern!", "Rome"]


@pytest.mark.parametrize("name", ["inspect_log.eval", "promptfoo_results.json"])
async def test_confirming_the_columns_imports_what_the_command_line_would(workspace, name):
    path = shared(f"eval-tools/{name}")
    async with opened() as user:
        await user.press("i")
        await user.enter(str(path))
        await user.press("enter")
    with Workspace("direct.db") as direct:
        direct.import_file(path)
        assert list(workspace.rows()) == list(direct.rows())
        assert workspace.models() == direct.models()


async def test_the_file_list_opens_folders(workspace):
    Path("runs").mkdir()
    write_jsonl(Path("runs/monday.jsonl"), made_up(3))
    async with opened() as user:
        await user.press("i")
        await user.enter("ru")
        await user.sees("monday.jsonl")
        await user.click("#files")
        await user.sees("Columns of monday.jsonl")


async def test_a_paid_model_is_sent_nothing_until_its_cost_is_accepted(workspace, truth, openai):
    model = "openai:text-embedding-3-small"
    async with opened() as user:
        await user.press("e")
        await score_with(user, model)
        await user.sees("Accept the cost?")
        await user.press("escape")
        assert not openai.billed
        await user.press("e")
        await score_with(user, model)
        await user.click("#accept")
        await user.sees("text-embedding-3-small")
    assert workspace.status().scored[model] == 200


async def test_labels_are_imported_from_a_table(workspace, truth):
    Path("labels.csv").write_text("id,label\n" + "".join(f"{k},{v}\n" for k, v in truth.items()))
    async with opened() as user:
        await user.command("Import labels")
        await user.enter("labels.csv")
        await user.press("enter")
        await user.sees("200 labels", "ready")


async def test_a_model_is_forgotten_after_a_question(workspace, labelled):
    async with opened() as user:
        await user.press("down")
        await user.command("Forget the selected model")
        await user.sees("Drop every score of noise?")
        await user.press("enter")
        await user.until(lambda: "noise" not in user.screen)
    assert [model.name for model in workspace.models()] == ["good"]


@pytest.mark.parametrize(
    "spec", ["macro-f1", "f1", "rates", "false-pass:0.02", "recall:0.95", "cost:false-fail=40"]
)
async def test_the_objective_dialog_opens_on_the_objective_and_keeps_it(workspace, spec):
    load(workspace, made_up(20))
    options = {"positive": "mismatch", "confidence": 0.95, "prevalence": 0.012, "model": "noise"}
    objective = workspace.set_objective(spec, **options)
    async with opened() as user:
        await user.press("o")
        workspace.set_objective("f:3")
        await user.press("ctrl+s")
    assert workspace.objective == objective


async def test_a_number_that_will_not_do_keeps_the_dialog_open(workspace):
    async with opened() as user:
        await user.press("o", "down", "down", "down", "enter")
        await user.enter("150")
        await user.sees("Give a percentage between 0 and 100")
        await user.enter("5%")
    assert workspace.objective.spec == "false-pass:0.05"
