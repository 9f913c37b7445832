"""Thresholds as environment variables, for a shell or a dotenv reader."""

import hashlib
import re
from collections import Counter

from ...runtime.thresholds import Document
from .shared import Cut, cuts, heading


def write(document: Document) -> str:
    found = list(cuts(document))
    uses = Counter(map(_slug, found))
    lines = []
    for cut in found:
        prefix = _slug(cut)
        if uses[prefix] > 1 or not f"{cut.model}{cut.group}".isascii():
            # The slug has lost what told this name from another.
            prefix += "_" + hashlib.sha256(ascii(cut[:2]).encode()).hexdigest()[:6].upper()
        values = {
            "THRESHOLD": cut.threshold,
            "OPERATOR": f"'{cut.operator}'",
            "STATUS": cut.status,
            "PASS_AT": cut.pass_at,
            "FAIL_AT": cut.fail_at,
            "FALSE_PASS_RATE": "" if cut.false_pass_rate is None else cut.false_pass_rate,
        }
        lines += [
            "",
            f"# {cut.model!r}" + ("" if cut.group is None else f", group {cut.group!r}"),
            *(f"{prefix}_{name}={value}" for name, value in values.items()),
        ]
    return heading(document, "#") + "\n".join(lines) + "\n"


def _slug(cut: Cut) -> str:
    words = re.findall("[A-Za-z0-9]+", f"cutline {cut.model} {cut.group or ''}")
    return "_".join(words).upper()
