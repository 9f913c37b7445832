"""Whose answer an annotation is, whether it was pulled or came in an exported file."""

from collections.abc import Iterable, Iterator, Mapping

from ....db import labels
from ....db.records import Vote
from ....db.store import Store
from . import queue
from .annotations import Said

Heard = Mapping[tuple[int, str], Vote]
"""The workspace's standing votes, by row and person."""


def nameless(account: str) -> str:
    """Stands for an account until a pull learns its email address."""
    return f"Label Studio user {account}"


def name(person: str, people: Mapping[str, str]) -> str:
    return people.get(person, nameless(person)) if person.isdigit() else person


def credited(said: Said, row: int, people: Mapping[str, str], heard: Heard) -> Said:
    """The answer, under the name of whoever gave it.

    Label Studio lets anyone answer over an annotation, and keeps the author's name on it. The
    answer is then the editor's, unless it is what the author gave or the editor only reviewed it.
    """
    before = heard.get((row, name(said.person, people)))
    unchanged = before.answer == said.answer if before else said.reviewed
    if said.editor and not unchanged:
        return said._replace(person=said.editor, seconds=None)
    return said


def exported_votes(
    store: Store, answers: Iterable[Said], rows: Mapping[str, int], source: str
) -> list[Vote]:
    """The votes in an exported file, less those that the workspace has heard or heard changed.

    `rows` gives row numbers by key. Answers on other keys, and unreadable ones, are left out.
    """
    people = queue.load(store).people
    heard = {(vote.row, vote.who): vote for vote in labels.standing(store)}
    known = (said for said in answers if said.key in rows)
    return [vote for said in known for vote in _news(said, rows[said.key], people, heard, source)]


def _news(
    said: Said, row: int, people: Mapping[str, str], heard: Heard, source: str
) -> Iterator[Vote]:
    said = credited(said, row, people, heard)
    who = name(said.person, people)
    before = heard.get((row, who))
    if before and said.at and said.at <= before.at:
        return
    if before and said.rejected:
        yield Vote(row, "withdrawn", who, before.source)
    elif said.answer and not (
        before and (before.answer, before.final) == (said.answer, said.final)
    ):
        yield said.vote(row, who, source)
