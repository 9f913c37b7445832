"""A workspace's rows as a scorer takes them."""

from collections.abc import Iterator, Sequence

from ...db import rows, scores
from ...db.store import Store
from ...errors import InputError
from ..scorers.protocol import Item
from ..stats.pool import Ints

_PAGE_ROWS = 500


def read_items(store: Store, numbers: Ints, needs: Sequence[str] = ()) -> Iterator[Item]:
    """The numbered rows in order, each with its scores from the models in `needs`."""
    if needs and (absent := set(needs) - {model.name for model in scores.models(store)}):
        raise InputError(f"This scorer needs the scores of {min(absent)}. Import them first.")
    given = {name: scores.read(store, name) for name in needs}
    for start in range(0, len(numbers), _PAGE_ROWS):
        for row in rows.stream(store, numbers[start : start + _PAGE_ROWS].tolist()):
            ready = {name: float(column[row.number]) for name, column in given.items()}
            yield Item(row.question, row.references, row.response, ready)
