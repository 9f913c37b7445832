"""Thresholds as plain data."""

import json
import re

from ...common.tables import table_lines
from ...runtime.thresholds import Document
from .shared import Cut, cuts, heading

_LIST_OF_NUMBERS = re.compile(r"\[\n[-+.,\de\s]+\]")


def as_json(document: Document) -> str:
    text = json.dumps(document, indent=2, allow_nan=False)
    return _LIST_OF_NUMBERS.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def as_yaml(document: Document) -> str:
    import yaml

    body = yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=100)
    return heading(document, "#") + body


def as_csv(document: Document) -> str:
    return "".join(table_lines("csv", Cut._fields, cuts(document)))
