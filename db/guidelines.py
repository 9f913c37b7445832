"""Every version of the question and guidelines that labellers were given."""

from sqlmodel import col, delete, select

from . import settings
from .records import Guidelines
from .store import Store, now
from .tables import DecisionTable, GuidelinesTable


def versions(store: Store) -> list[Guidelines]:
    """Oldest first. There is always one, and the last is in force."""
    with store.session() as session:
        found = session.exec(select(GuidelinesTable).order_by(col(GuidelinesTable.id)))
        return [Guidelines(**version.model_dump()) for version in found]


def oldest_valid(store: Store) -> Guidelines:
    """The oldest version whose labels still count."""
    first, *later = versions(store)
    return next((version for version in reversed(later) if not version.keeps_labels), first)


def add(store: Store, question: str, guidelines: str, *, keeps_labels: bool) -> None:
    """Put a new version in force. Unless it `keeps_labels`, all earlier labels stop counting."""
    # Label Studio's times, which are compared with this one, have microseconds.
    created_at = now("microseconds")
    with store.session(writing=True) as session:
        session.add(
            GuidelinesTable(
                question=question,
                guidelines=guidelines,
                created_at=created_at,
                keeps_labels=keeps_labels,
            )
        )
        if not keeps_labels:
            session.exec(delete(DecisionTable))
            settings.touch(store, "labels")
