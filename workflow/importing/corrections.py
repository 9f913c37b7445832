"""Labels from a file that gives each row's label, rather than one more person's opinion.

Where such a file contradicts the workspace, it is a correction. That is stored as a final
answer, which outranks the earlier votes and leaves them in the history.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...db import labels
from ...db.importing import add_answers
from ...db.records import Answer, Vote
from ...db.store import Store
from ..common.user import local_user

_DECIDED: dict[int, Answer] = {1: "match", 0: "mismatch"}


class Exported(NamedTuple):
    """What an export of labels says of a row, beside its label."""

    who: str
    time: str
    comment: str


class Recorded(NamedTuple):
    changed: int = 0
    corrected: int = 0
    """Rows whose label the file overruled."""
    outdated: int = 0
    """Rows that were relabelled after the file was exported or last read. They stay so."""


def record_labels(
    store: Store, answers: Mapping[int, Answer], source: str, exported: Mapping[int, Exported]
) -> Recorded:
    """Store answers by row number. `exported` is empty unless the file is Cutline's own export."""
    decisions, user = labels.decisions(store), local_user()
    current = dict(zip(decisions.rows.tolist(), decisions.labels.tolist(), strict=True))
    # A tie is settled by a label, and an export's label is taken back by `unsure`.
    disputed = {
        row
        for row, answer in answers.items()
        if row in current
        and _DECIDED.get(current[row]) != answer
        and (answer in _DECIDED.values() or (row in exported and current[row] >= 0))
    }
    votes: list[Vote] = []
    corrected = outdated = 0
    for row, history in labels.history(store, sorted(disputed)).items():
        if _is_outdated(history, answers[row], source, exported.get(row)):
            outdated += 1
            continue
        others = [v for v in _standing(history) if v.who != user and v.answer in _DECIDED.values()]
        comment = exported[row].comment if row in exported else ""
        final = bool(others) and answers[row] in _DECIDED.values()
        if not final:
            votes += [Vote(row, "withdrawn", vote.who, source) for vote in others]
        votes.append(Vote(row, answers[row], user, source, comment=comment, final=final))
        corrected += current[row] >= 0
    labels.add(store, votes)
    copied = (
        Vote(row, answers[row], said.who or user, source, comment=said.comment)
        for row, said in exported.items()
        if row not in current
    )
    plain = (pair for pair in answers.items() if pair[0] not in disputed and not exported)
    added = labels.add(store, copied, reread=True) + add_answers(store, plain, user, source)
    return Recorded(added + len(disputed) - outdated, corrected, outdated)


def _is_outdated(
    history: Sequence[Vote], answer: Answer, source: str, exported: Exported | None
) -> bool:
    """Whether the file only repeats what it said before the row's label last changed."""
    times = [vote.at for vote in history]
    known = 0
    if exported and exported.time in times:
        known = len(times) - times[::-1].index(exported.time)
        while known < len(history) and history[known].answer == "withdrawn":
            known += 1
    if said := [vote.answer for vote in history[known:] if vote.source == source]:
        return said[-1] == answer
    return _label(_standing(history[:known])) == answer


def _standing(history: Sequence[Vote]) -> list[Vote]:
    latest = {vote.who: place for place, vote in enumerate(history)}
    return [history[place] for place in sorted(latest.values())]


def _label(votes: Sequence[Vote]) -> Answer | None:
    """The label that these standing votes come to, as `db.labels` decides it."""
    decided = [vote for vote in votes if vote.answer in _DECIDED.values()]
    decided = [vote for vote in decided if vote.final][-1:] or decided
    lead = sum(1 if vote.answer == "match" else -1 for vote in decided)
    return _DECIDED[lead > 0] if lead else None
