"""A check's result as plain text, JSON, Markdown and JUnit XML. Users' texts stay text in each."""

import json
import re
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from .check_result import CheckResult
from .pairing import Pair

_SHOWN_IN_TEXT, _SHOWN_IN_FILES = 5, 50
_EXCERPT = 160


def as_text(result: CheckResult) -> str:
    lines = [f"Check: {result.headline()}."]
    for name in dict.fromkeys(check.model for check in result.checks):
        found = result.findings.models.get(name)
        lines += [found.describe(name)] if found else []
        for check in result.checks:
            if check.model == name and not (check.passed and check.name in ("coverage", "pairing")):
                lines += [f"  {line}" for line in check.sentence.split("\n")]
    lines += _flipped_text(result, _SHOWN_IN_TEXT)
    return "\n".join([*lines, *_remarks(result)])


def as_json(result: CheckResult) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"


def as_markdown(result: CheckResult) -> str:
    described = (found.describe(name) for name, found in result.findings.models.items())
    blocks = [f"## Cutline check: {result.headline()}", *map(_escaped, described)]
    checks = [
        (check.name, check.model, "passed" if check.passed else "FAILED", check.sentence)
        for check in result.checks
    ]
    blocks += [
        _table(("check", "model", "result", "detail"), checks),
        *map(_escaped, _remarks(result)),
    ]
    for title, pairs in _flipped(result, _SHOWN_IN_FILES):
        header = ("id", "question", "reference", "before", "now")
        blocks += [f"### {title}", _table(header, [tuple(_cells(pair).values()) for pair in pairs])]
    return "\n\n".join(blocks) + "\n"


def as_junit(result: CheckResult) -> str:
    """A test case for each check. A grader that cannot be trusted shows as a skipped one."""
    counts = {
        "tests": str(len(result.checks) + result.gate),
        "failures": str(sum(not check.passed for check in result.checks)),
        "errors": "0",
        "skipped": str(int(bool(result.doubts))),
    }
    root = ElementTree.Element("testsuites", {"name": "cutline check", **counts})
    suite = ElementTree.SubElement(root, "testsuite", {"name": "cutline check", **counts})

    def case(name: str, model: str, outcome: str | None, message: str, details: str = "") -> None:
        element = ElementTree.SubElement(suite, "testcase", classname=_visible(model), name=name)
        if outcome:
            child = ElementTree.SubElement(element, outcome, message=_visible(message))
        else:
            child = ElementTree.SubElement(element, "system-out")
        child.text = _visible(f"{message}\n{details}".strip())

    flipped = "\n".join(_flipped_text(result, _SHOWN_IN_FILES))
    for check in result.checks:
        outcome, details = (
            None if check.passed else "failure",
            flipped * (check.name == "regression"),
        )
        case(check.name, check.model, outcome, check.sentence, details)
    if result.gate:
        remarks = " ".join(_remarks(result))
        case("trust", result.checks[0].model, "skipped" if result.doubts else None, remarks)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


BY_SUFFIX = {".xml": as_junit, ".md": as_markdown}


def _remarks(result: CheckResult) -> list[str]:
    doubted = ["The grader cannot be trusted on the new answers.", *result.doubts]
    return [*result.findings.notes, *([" ".join(doubted)] if result.doubts else []), *result.advice]


def _flipped(result: CheckResult, most: int) -> Iterator[tuple[str, list[Pair]]]:
    if comparison := result.comparison:
        for way, pairs in (("worse", comparison.worse), ("better", comparison.better)):
            shown = f"{most} of " if len(pairs) > most else ""
            if pairs:
                yield f"Rows that got {way} ({shown}{len(pairs):,})", pairs[:most]


def _flipped_text(result: CheckResult, most: int) -> Iterator[str]:
    for title, pairs in _flipped(result, most):
        yield f"{title}:"
        for cells in map(_cells, pairs):
            yield f"  {cells.pop('id')}"
            yield from (f"    {name + ':':11}{text}" for name, text in cells.items() if text)


def _cells(pair: Pair) -> dict[str, str]:
    old, new = pair
    return {
        "id": _excerpt(new.id),
        "question": _excerpt(new.question),
        "reference": _excerpt(" / ".join(new.references)),
        "before": f"{_excerpt(old.response)} (score {old.score:.3g})".lstrip(),
        "now": f"{_excerpt(new.response)} (score {new.score:.3g})".lstrip(),
    }


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _EXCERPT else f"{text[: _EXCERPT - 1]}…"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ["---"] * len(header), *(map(_escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _escaped(text: str) -> str:
    """No markup, link, mention or end of a cell survives. A word joiner breaks the last three."""
    text = re.sub(r"[\\`*_\[\]<>|&~$#!]|^[-+=]", r"\\\g<0>", _visible(" ".join(text.split())))
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>\u2060", text)


def _visible(text: str) -> str:
    """Spells out the control characters, which XML forbids."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
