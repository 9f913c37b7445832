"""What the readers of label tables and of Label Studio's exports share."""

from typing import NamedTuple

from ...db.records import Answer, Row
from ..importing import values
from ..importing.columns import usual
from ..importing.corrections import Recorded
from ..importing.pages import Origin
from ..importing.records import Field
from ..importing.source import Source


class LabelsRead(NamedTuple):
    columns: dict[str, str]
    answered: list[int]
    """A row for each answer."""
    answers: list[Answer]
    recorded: Recorded
    retired: int = 0
    unknown: int = 0
    unreadable: int = 0


def label_column(source: Source) -> str | Field:
    layout = source.layout
    if layout.label:
        return layout.label
    found = usual("label", layout.names)
    if len(found) != 1:
        raise layout.lacks("no one column that is plainly its labels", "Give `label=COLUMN`.")
    return found[0]


def check_response(origin: Origin, place: int, row: Row, response: str) -> None:
    """Refuse a label that was given for another response than the row's."""
    if values.differ([response], [row.response]):
        cause = f"id {values.quoted(row.id)} has a different response in the workspace"
        fix = "if the labels are for these rows all the same, remove the file's texts"
        raise origin.fault(place, f"{cause} ({values.quoted(row.response)}); {fix}")
