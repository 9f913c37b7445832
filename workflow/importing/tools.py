"""Where evaluation tools keep a row's parts.

To add a tool, write a function that returns its `Tool` for records of its shape, and list it
in `_TOOLS`. Roles that it leaves out are recognised by their usual names.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .columns import ROLES, usual
from .records import ABSENT, Field, Record, dig, objects, paths, unpacked
from .values import holds_list, text

CUTLINE = "Cutline"

_Fields = Mapping[str, str | Field]


class Tool(NamedTuple):
    name: str
    fields: _Fields
    """By role. A blank says that the tool's files have no such column."""
    ids_repeat: bool = False
    """Whether every run numbers its rows afresh, so that ids need the texts to tell runs apart."""
    others: Sequence[Field] = ()
    """Columns that a user may name, and that need more than looking up."""
    failed: Callable[[Record], bool] | None = None
    """Whether the system gave an error on a record, so that it has no response to judge."""
    within: str = ""
    """What the names of the user's own columns start with, where the tool adds others."""


def find_tool(records: Sequence[Record]) -> Tool:
    return next(filter(None, (tool(records) for tool in _TOOLS)), Tool("", {}))


def _promptfoo(records: Sequence[Record]) -> Tool | None:
    if not {"prompt", "provider", "vars"} <= records[0].keys():
        return None
    variables = paths({"vars": record.get("vars")} for record in records)
    named = usual("reference", variables)[:1]

    def asserted(record: Record, *kinds: str) -> list[Any]:
        results = objects(dig(record, "gradingResult.componentResults"))
        made = objects([result.get("assertion") for result in results])
        assertions = objects(dig(record, "testCase.assert")) or made
        values = [a.get("value") for a in assertions if text(a.get("type")).split(":")[0] in kinds]
        every = [v for value in values for v in (value if isinstance(value, list) else [value])]
        return [found for value in every if (found := _rendered(text(value), record))]

    def reference(record: Record) -> Any:
        return (
            asserted(record, "similar")
            or asserted(record, "equals", "factuality", "model-graded-factuality")
            or [found for name in named if (found := text(dig(record, name)))]
            or asserted(record, "contains", "icontains", "contains-any", "icontains-any")
        )

    def failed(record: Record) -> bool:
        """A failed assertion fills `error` too, but then there is an output."""
        answered = dig(record, "response.output") not in (None, ABSENT)
        return not answered and bool(record.get("error") or text(dig(record, "response.error")))

    fields: _Fields = {
        "id": _numbered("testIdx", "promptIdx"),
        "question": _usual_or_only("question", variables) or "prompt.raw",
        "reference": Field(" or ".join(["testCase.assert[].value", *named]), reference),
        "response": _first("response.output"),
        "group": _first("provider.label", "provider.id"),
    }
    return Tool("promptfoo", fields, ids_repeat=True, failed=failed)


def _rendered(template: str, record: Record) -> str:
    """Fill in plain {{variables}}. Blank where the value would need promptfoo to work it out."""

    def filled(found: re.Match[str]) -> str:
        return text(dig(record, f"vars.{found[1]}")) or found[0]

    value = re.sub(r"{{\s*+([\w.]++)\s*+}}", filled, template)
    unfilled = value.startswith("file://") or ("{{" in template and "{{" in value)
    return "" if unfilled else value


def _inspect(records: Sequence[Record]) -> Tool | None:
    if not {"epoch", "input", "target", "output"} <= records[0].keys():
        return None

    def question(record: Record) -> Any:
        asked = [m for m in objects(record.get("input")) if m.get("role") == "user"]
        return asked or record.get("input")

    def failed(record: Record) -> bool:
        return bool(record.get("error") or text(dig(record, "output.error")))

    fields: _Fields = {
        "id": _numbered("id", "epoch"),
        "question": Field("input", question),
        "reference": "target",
        "response": _first("output.completion", "output.choices.0.message.content"),
        "group": "output.model",
    }
    return Tool("Inspect", fields, ids_repeat=True, failed=failed)


def _lm_eval(records: Sequence[Record]) -> Tool | None:
    if not {"doc_id", "target", "filtered_resps"} <= records[0].keys():
        return None

    def generated(record: Record) -> Any:
        found = dig(record, "filtered_resps.0")
        return found[0] if isinstance(found, list) and found else found

    asked = usual("question", paths([{"doc": records[0].get("doc")}]))
    # Multiple-choice tasks log a likelihood and a flag for each choice, and generate no text.
    likelihoods = text(dig(records[0], "resps.0.0.1")).lower() in ("true", "false")
    fields: _Fields = {
        "id": _numbered("doc_id"),
        "question": asked[0] if asked else _first("arguments.gen_args_0.arg_0", "arguments.0.0"),
        "reference": "target",
        "response": "" if likelihoods else Field("filtered_resps.0", generated),
        "group": "filter" if len({text(r.get("filter")) for r in records} - {"none"}) else "",
    }
    return Tool("lm-eval-harness", fields, ids_repeat=True)


def _langsmith(records: Sequence[Record]) -> Tool | None:
    """A data frame has a column for each key, and the web export has JSON in three columns."""
    names = paths({key: unpacked(value) for key, value in r.items()} for r in records)

    def under(role: str, *prefixes: str) -> str:
        return _usual_or_only(role, [name for name in names if name.startswith(prefixes)])

    if not all(any(name.startswith(p) for name in names) for p in ("inputs.", "outputs.")):
        return None
    fields: _Fields = {
        "question": under("question", "inputs."),
        "reference": under("reference", "reference.", "reference_outputs."),
        "response": under("response", "outputs."),
    }
    return Tool("LangSmith", {role: name for role, name in fields.items() if name})


def _deepeval(records: Sequence[Record]) -> Tool | None:
    if {"actual_output", "actualOutput"}.isdisjoint(records[0]) or "input" not in records[0]:
        return None

    def barred(name: str) -> Field:
        def read(record: Record) -> Any:
            value = record.get(name)
            return value.split("|") if isinstance(value, str) and not holds_list(value) else value

        return Field(name, read)

    lists = [barred(name) for name in ("context", "retrieval_context") if name in records[0]]
    return Tool("DeepEval", {}, others=lists)


def _label_studio(records: Sequence[Record]) -> Tool | None:
    """A task keeps the user's columns in `data`. Its `predictions` are a model's annotations."""
    task = records[0]
    lists = [task.get(name) for name in ("annotations", "predictions")]
    if not (isinstance(task.get("data"), dict) and list in map(type, lists)):
        return None
    return Tool("", {}, within="data.")


def _cutline(records: Sequence[Record]) -> Tool | None:
    """An export of labels has an apostrophe before whatever a spreadsheet would run."""
    if not {*ROLES, "label", "weight", "who"} <= records[0].keys():
        return None

    def unescaped(name: str) -> Field:
        def read(record: Record) -> Any:
            value = record.get(name)
            if not (isinstance(value, str) and isinstance(record.get("weight"), str)):
                return value  # Only the CSV is escaped, and there even a weight is text.
            value = re.sub(r"""(^|;)'(?=[\s"]*[=+\-@＝＋－＠])""", r"\1", value)
            return unpacked(value) if name == "reference" and holds_list(value) else value

        return Field(name, read)

    others = [unescaped(name) for name in ("who", "time", "comment")]
    return Tool(CUTLINE, {role: unescaped(role) for role in ROLES}, others=others)


def _first(*places: str) -> Field:
    def read(record: Record) -> str:
        return next(filter(None, (text(dig(record, place)) for place in places)), "")

    return Field(" or ".join(places), read)


def _numbered(*places: str) -> Field:
    name = f"{', '.join(places)} and the texts"
    return Field(name, lambda record: "-".join(text(dig(record, place)) for place in places))


def _usual_or_only(role: str, names: Sequence[str]) -> str:
    found = usual(role, names) or names
    return found[0] if len(found) == 1 else ""


_TOOLS: Sequence[Callable[[Sequence[Record]], Tool | None]] = (
    _promptfoo,
    _inspect,
    _lm_eval,
    _langsmith,
    _deepeval,
    _label_studio,
    _cutline,
)
