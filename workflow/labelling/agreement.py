"""How well labellers agree, and which labels most deserve a second look."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...db import labels, rows
from ...db.records import Row
from ...db.store import Store
from ..stats.pool import Floats, Ints

_RELIABLE = 0.8  # Krippendorff's own bar for drawing conclusions from coded data.
_ENOUGH_ROWS = 10
_SURPRISING = 0.2


@dataclass(frozen=True)
class Comment:
    """What a labeller wrote beside an answer."""

    row: str
    """The row's id."""
    who: str
    answer: str
    text: str


@dataclass(frozen=True)
class Agreement:
    rows: int
    """Rows that two or more people called a match or a mismatch. Rulings do not count."""
    disagreements: int
    alpha: float | None
    """Krippendorff's alpha. None until such rows have drawn both answers."""
    ceiling: float | None
    """How often a faultless grader would agree with one labeller on rows like these."""
    limiting: bool
    ties: tuple[int, ...]
    """The numbers of the rows that have no label until someone settles them."""
    sentence: str
    comments: tuple[Comment, ...] = ()
    """Those on drawn rows, the newest first."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Doubt:
    row: Row
    label: bool | None
    """None for a tie."""
    match_chance: float | None
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "row": self.row.id}


def agreement(store: Store) -> Agreement:
    with store.reading():
        decided = labels.decisions(store)
        shared = decided.rows[decided.matches + decided.mismatches > 1].tolist()
        votes = [vote for row in shared for vote in labels.standing(store, row) if not vote.final]
        comments = _comments(store)
    ties = tuple(decided.rows[(decided.labels < 0) & (decided.matches > 0)].tolist())
    answers: dict[int, Counter[str]] = defaultdict(Counter)
    for vote in votes:
        answers[vote.row][vote.answer] += 1
    counts = np.array([(a["match"], a["mismatch"]) for a in answers.values()]).reshape(-1, 2)
    counts = counts[counts.sum(axis=1) > 1]
    if not len(counts):
        sentence = "No row has two people's labels. `push(overlap=0.2)` asks for some."
        return Agreement(0, 0, None, None, False, ties, sentence, comments)

    alpha = None
    if counts.any(axis=0).all():
        import krippendorff

        alpha = float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
    # Two people who each err independently at the rate e disagree at the rate 2e(1 - e).
    people = counts.sum(axis=1)
    differing = np.mean(2 * counts.prod(axis=1) / (people * (people - 1)))
    ceiling = float(1 + np.sqrt(max(1 - 2 * differing, 0))) / 2
    size, split = len(counts), int(counts.all(axis=1).sum())
    limiting = size >= _ENOUGH_ROWS and alpha is not None and alpha < _RELIABLE

    sentence = f"People agree on {size - split:,} of the {size:,} rows that several labelled"
    sentence += "." if alpha is None else f" (Krippendorff's alpha {alpha:.2f})."
    if size < _ENOUGH_ROWS:
        sentence += " That is too few rows to judge their agreement by."
    elif limiting:
        sentence += (
            " That limits what any threshold can reach: on rows like these, even a faultless "
            f"grader would agree with a labeller only about {ceiling:.0%} of the time. "
            "Clearer guidelines may help more than more labels."
        )
    if ties:
        sentence += f" Ties, which are no labels until they are settled: {len(ties):,}."
    return Agreement(size, split, alpha, ceiling, limiting, ties, sentence, comments)


def _comments(store: Store) -> tuple[Comment, ...]:
    votes = [vote for vote in reversed(labels.on_asked_rows(store)) if vote.comment.strip()]
    ids = {row.number: row.id for row in rows.stream(store, sorted({vote.row for vote in votes}))}
    return tuple(Comment(ids[vote.row], vote.who, vote.answer, vote.comment) for vote in votes)


def second_looks(store: Store, predicted: tuple[Ints, Floats] | None, limit: int) -> list[Doubt]:
    """Ties, then split votes, then lone labels that the scores and texts speak against.

    `predicted` holds row numbers, and the label model's probability of a match for each.
    """
    numbers, matches, mismatches, label = labels.decisions(store)
    chance = np.full(len(numbers), np.nan)
    if predicted:
        _, ours, theirs = np.intersect1d(numbers, predicted[0], return_indices=True)
        chance[ours] = predicted[1][theirs]
    support = np.where(label == 1, chance, 1 - chance)
    split = (matches > 0) & (mismatches > 0)
    surprising = (matches + mismatches == 1) & (support < _SURPRISING)
    order = np.lexsort((support, ~split, label >= 0))

    doubts: list[Doubt] = []
    for i in order[(split | surprising)[order]]:
        if len(doubts) >= limit:
            break
        if any(vote.final for vote in labels.standing(store, int(numbers[i]))):
            continue
        if split[i]:
            reason = f"{matches[i]} for match, {mismatches[i]} for mismatch."
            reason = f"{'A tie' if label[i] < 0 else 'Disputed'}: {reason}"
        else:
            answer = "match" if label[i] else "mismatch"
            reason = f"Labelled a {answer}, though its scores and words suggest otherwise."
        doubts.append(
            Doubt(
                next(rows.stream(store, [int(numbers[i])])),
                None if label[i] < 0 else bool(label[i]),
                None if np.isnan(chance[i]) else float(chance[i]),
                reason,
            )
        )
    return doubts
