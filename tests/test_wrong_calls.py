"""Every argument of every public method, given values of the wrong type, one at a time."""

import inspect
from pathlib import Path

import pytest

from cutline import CutlineError, Workspace
from support.rows import load, made_up

WRONG = (None, -1, float("nan"), "nope", ["nope"], {"nope": object()})
# What each method needs for the call to get as far as the wrong argument.
NEEDED = {
    "add_labels": ({"r1": True},),
    "compare": ("a", "b"),
    "explain": ("r1",),
    "forget": ("noise",),
    "import_file": ("rows.jsonl",),
    "import_labels": ("rows.jsonl",),
    "import_rows": (made_up(3),),
    "pin": ("good", 0.5),
    "plan_scoring": ("lexical:exact",),
    "score": ("lexical:exact",),
    "set_cascade": ("good",),
    "set_objective": ("f1",),
}
ELSEWHERE = {"start_studio", "report", "simulate", "run_scoring"}
"""These are slow when a value happens to be right, and have tests of their own."""
METHODS = [
    name
    for name, _ in inspect.getmembers(Workspace, inspect.isfunction)
    if not name.startswith("_") and name not in ELSEWHERE
]


def wrong_calls(method, needed):
    for place, parameter in enumerate(inspect.signature(method).parameters.values()):
        for value in WRONG:
            if parameter.kind is parameter.KEYWORD_ONLY or place > len(needed):
                yield needed, {parameter.name: value}
            else:
                yield (*needed[:place], value, *needed[place + 1 :]), {}


@pytest.mark.slow
@pytest.mark.parametrize("name", METHODS)
def test_a_wrong_argument_raises_no_raw_exception(workspace, name):
    rows = [{**row, "system": "ab"[i % 2]} for i, row in enumerate(made_up(20))]
    load(workspace, rows, label="human", group="system")
    method, raw = getattr(workspace, name), []
    for arguments, options in wrong_calls(method, NEEDED.get(name, ())):
        Path("nope").unlink(missing_ok=True)
        try:
            result = method(*arguments, **options)
            if inspect.isgenerator(result):
                list(result)
        except CutlineError:
            pass
        except Exception as error:
            raw.append(f"{arguments[:2]!r:.60} {options}: {error!r:.80}")
    assert raw == []
