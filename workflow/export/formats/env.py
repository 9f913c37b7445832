"""Thresholds as environment variables, for a shell or a dotenv reader."""

import hashlib
import re
from collections import Counter

from ...runtime.thresholds import Document
from .shared import Cut, cuts, heading

_NAMES = "THRESHOLD|OPERATOR|STATUS|PASS_AT|FAIL_AT|FALSE_PASS_RATE|ACCURACY|KAPPA|MACRO_F1"
_EARLIER_HEADING = re.compile(
    r"^(?:# Weak: .*\n(?:#.*\n)*?)?# Calibrated by Cutline .*\n(?:#.*\n)*(?=\r?\n)", re.MULTILINE
)
_EARLIER_CUT = rf"^(?:\r?\n)?# ['\"].*\n(CUTLINE\w+)_THRESHOLD=.*\n(?:\1_(?:{_NAMES})=.*\n)+"


def write(document: Document) -> str:
    found = list(cuts(document))
    uses = Counter(map(_slug, found))
    lines = []
    for cut in found:
        prefix = _slug(cut)
        if uses[prefix] > 1 or not f"{cut.model}{cut.group}".isascii():
            # The slug has lost what told this name from another.
            prefix += "_" + hashlib.sha256(ascii(cut[:2]).encode()).hexdigest()[:6].upper()
        values = {name: getattr(cut, name.lower()) for name in _NAMES.split("|")}
        values["OPERATOR"] = f"'{cut.operator}'"
        lines += [
            "",
            f"# {cut.model!r}" + ("" if cut.group is None else f", group {cut.group!r}"),
            *(
                f"{prefix}_{name}={'' if value is None else value}"
                for name, value in values.items()
            ),
        ]
    return heading(document, "#", scores=True) + "\n".join(lines) + "\n"


def merge(old: str, new: str) -> str:
    """The file `old` with the export `new` in place of an earlier one. All else stays as it is."""
    ending = "\r\n" if "\r\n" in old else "\n"
    old += "" if old.endswith("\n") or not old else ending
    earlier = _EARLIER_HEADING.search(old)
    parts = (old[: earlier.start()], old[earlier.end() :]) if earlier else (old, "")
    names = "|".join(re.findall(r"^\w+(?==)", new, re.MULTILINE))
    replaced = re.compile(rf"{_EARLIER_CUT}|^[ \t]*(?:export +)?(?:{names}) *=.*\n", re.MULTILINE)
    before, after = (replaced.sub("", part) for part in parts)
    gap = ending if before and not earlier else ""
    return before + gap + new.replace("\n", ending) + after


def _slug(cut: Cut) -> str:
    words = re.findall("[A-Za-z0-9]+", f"cutline {cut.model} {cut.group or ''}")
    return "_".join(words).upper()
