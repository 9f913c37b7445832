"""Results as a notebook shows them, and the example notebook."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from cutline import InputError
from cutline.ui.text import percent
from support.data import ROOT
from support.rows import load, made_up

MARKUP = "<script>$x^$</script>"


@pytest.fixture
def labelled(workspace):
    rows = [{**row, "system": MARKUP if i % 2 else "模型"} for i, row in enumerate(made_up(120))]
    load(workspace, rows, label="human", scores={MARKUP: "good"})
    return workspace


@pytest.mark.slow
def test_results_show_as_tables_and_plots_in_which_users_text_stays_text(labelled):
    result, rates = labelled.calibrate(), labelled.rates()
    comparison = labelled.compare("模型", MARKUP)
    for shown, figure, plotted in [
        (result, percent(result.models[MARKUP].macro_f1.value), True),
        (rates, percent(rates.overall.value), True),
        (comparison, f"{100 * comparison.difference.value:+.1f}", True),
        (labelled.history(), percent(rates.overall.value), False),
        (labelled.status(), "<td>120</td>", False),
        (labelled.agreement(), "alpha", False),
    ]:
        html = shown._repr_html_()
        assert "<table>" in html and figure in html
        assert ("data:image/png" in html) == plotted
        assert "<script" not in html and "None" not in html


def test_a_calibration_without_labels_has_a_table_and_no_plot(workspace):
    load(workspace, made_up(30))
    html = workspace.calibrate()._repr_html_()
    assert "needs_labels" in html and "<img" not in html


@pytest.mark.parametrize(
    "arguments", [{"path": None}, {"png": 3}, {"examples": "no"}, {"at": "high"}], ids=str
)
def test_a_wrong_call_of_report_is_an_input_error(labelled, arguments):
    with pytest.raises(InputError):
        labelled.report(**arguments)
    assert not Path("report.html").exists()


@pytest.mark.slow
def test_a_workspace_loads_no_display_library_until_something_is_displayed():
    code = "import sys, cutline; cutline.Workspace().status(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "jinja2", "textual", "sklearn", "scipy"}.intersection(loaded)


@pytest.mark.slow
def test_the_example_notebook_runs_and_plots():
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(ROOT / "docs" / "quickstart.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum("<img" in page for page in pages) == 3
    assert Path("thresholds.json").exists() and Path("report.html").exists()


@pytest.mark.slow
def test_the_manuals_example_runs_and_its_methods_exist():
    import pandas as pd

    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    frame = pd.DataFrame(made_up(200)).rename(columns={"good": "cosine"})
    truth = frame.set_index("id")["human"]
    names = {"frame": frame, "ask_a_person": lambda row: truth[row.id]}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], names)
    assert ((names["graded"]["decision"] == "pass") == frame["human"]).mean() > 0.8
    table = manual.partition("| step |")[2].partition("\n\n")[0]
    assert [m for m in re.findall(r"`(\w+)`", table) if not hasattr(names["ws"], m)] == []
