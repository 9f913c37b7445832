"""The manual and the product agree."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from cutline.ui.cli import app
from support.data import ROOT, write_jsonl
from support.rows import made_up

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


def test_the_python_example_runs():
    rows = [{**row, "e5": row["good"]} for row in made_up(300)]
    write_jsonl(Path("rows.jsonl"), rows)
    truth = {row["id"]: bool(row["human"]) for row in rows}
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    names = {"judge": lambda row: truth[row.id]}
    exec(example, names)
    assert names["cutline"].load_thresholds("thresholds.json")["e5"].passes(0.83)
