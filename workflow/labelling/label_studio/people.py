"""Counting a person once, whether their answer was pulled or came in an exported file."""

from collections.abc import Iterable, Mapping

from ....db import labels
from ....db.records import Vote
from ....db.store import Store
from . import queue
from .annotations import Said


def nameless(account: str) -> str:
    """Stands for an account until a pull learns its email address."""
    return f"Label Studio user {account}"


def name(person: str, people: Mapping[str, str]) -> str:
    return people.get(person, nameless(person)) if person.isdigit() else person


def exported_votes(
    store: Store, answers: Iterable[Said], rows: Mapping[str, int], source: str
) -> list[Vote]:
    """The votes in an exported file, less those that the workspace has heard or heard changed.

    `rows` gives row numbers by key. Answers on other keys, and unreadable ones, are left out.
    """
    people = queue.load(store).people
    heard = {(vote.row, vote.who): vote for vote in labels.standing(store)}
    votes = (
        said.vote(rows[said.key], name(said.person, people), source)
        for said in answers
        if said.answer and said.key in rows
    )
    return [vote for vote in votes if _is_news(vote, heard.get((vote.row, vote.who)))]


def _is_news(vote: Vote, heard: Vote | None) -> bool:
    return not heard or (vote.answer != heard.answer and (not vote.at or vote.at > heard.at))
