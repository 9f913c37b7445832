"""The manual and the product agree."""

import json
import re

import pytest
from typer.main import get_command

from cutline.ui.cli import app
from cutline.workflow.demo.setup import RESPONSES
from support.data import ROOT

COMMANDS = get_command(app).commands
MANUAL = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_and_a_line_in_the_manual(name):
    (line,) = re.findall(rf"^\| `cutline {name}\b.*", MANUAL, re.MULTILINE)
    assert COMMANDS[name].help
    for inner, command in getattr(COMMANDS[name], "commands", {}).items():
        assert command.help
        assert inner in line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def example(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[0]


@pytest.mark.slow
def test_the_python_examples_run():
    rows = [json.loads(line) | {"cosine": 0.5} for line in RESPONSES.read_bytes().splitlines()]
    truth = {row["id"]: bool(row["model_label"]) for row in rows}
    names = {"frame": rows, "ask_a_person": lambda row: truth[row.id]}
    exec(example(ROOT / "docs" / "python.md"), names)
    assert len(names["graded"]) == len(rows)
    for page in (ROOT / "README.md", ROOT / "docs" / "walkthrough.md"):
        *setup, decision = example(page).strip().splitlines()
        exec("\n".join(setup), names)
        assert eval(decision, names) is True
