"""The workflow's messages name the app's own commands and fields."""

import pytest

from cutline.ui.app.terms import for_app


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Run `score()`.", "Run “Score with models” (e)."),
        ("Use `start_studio()`.", "Use “Start Label Studio” (^p)."),
        ("Name it with `reference=`.", "Name it with the Reference field."),
        ("Run `score(refresh=True)`.", "Run `cutline score --refresh`."),
        ("Raise `max_rows=`.", "Raise --max-rows on the command line."),
        ("The column `print()` is blank.", "The column `print()` is blank."),
    ],
)
def test_a_message_is_reworded(message, shown):
    assert for_app(message) == shown
