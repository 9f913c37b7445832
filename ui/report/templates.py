"""Filling the HTML templates of the report and of notebook displays. Users' text is escaped."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from ...workflow.common.wording import digits
from ...workflow.scorers.answer import final_answer
from .. import text
from ..terms import for_command_line


@cache
def environment(*folders: Path) -> jinja2.Environment:
    """Finds templates in `folders`, and then among the report's own."""
    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Callable[..., str]] = {
        "percent": text.percent,
        "count": text.count,
        "whole": "{:,.0f}".format,
        "exact": digits,
        "answer": final_answer,
        "reworded": for_command_line,
    }
    found.filters.update(filters)
    return found


def _visible(value: Any) -> Any:
    """Control characters in a user's text are spelt out, so they cannot reorder the page."""
    return text.printable(value) if type(value) is str else value
