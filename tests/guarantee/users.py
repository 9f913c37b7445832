"""Ways to use a workspace that break a naive guarantee.

Each user yields every certificate that they were ever shown, so one that stopped at the first,
or at the luckiest, does no worse.
"""

from dataclasses import replace

import numpy as np

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import UNDECIDED, UNLABELLED, Batch
from cutline.workflow.stats.risk_control.proof.certificate import certify
from cutline.workflow.stats.sampling.draw import draw

_BY_ROW = ("scores", "text_ids", "groups", "numbers", "subsample", "weights")


class Session:
    """A labelled file whose rows and labels are revealed bit by bit."""

    def __init__(self, file, seed, rows=None):
        self.file, self.seed = file, seed
        self.pool = replace(file, labels=np.full(len(file), UNLABELLED))
        self.grow(rows or len(file))

    def grow(self, rows):
        labels = np.append(self.pool.labels, np.full(rows, UNLABELLED))[:rows]
        first = {name: getattr(self.file, name)[:rows] for name in _BY_ROW}
        questions = (
            self.file.questions if self.file.questions is None else self.file.questions[:rows]
        )
        self.pool = replace(self.pool, **first, labels=labels, questions=questions)

    def label(self, objective, size, unanswered=None):
        """Draw a batch and answer it. Mismatches get the label `unanswered`, if one is given."""
        return self.answer(draw(self.pool, objective, size, self.seed), unanswered)

    def answer(self, batch, unanswered=None):
        pool = replace(self.pool, batches=(*self.pool.batches, batch))
        truth = self.file.labels[: len(pool)]
        if unanswered is not None:
            truth = np.where(truth == 0, unanswered, truth)
        self.pool = replace(pool, labels=np.where(pool.chosen, truth, pool.labels))
        return batch

    def label_everything(self):
        rows = len(self.pool)
        self.answer(Batch("whole", np.arange(rows), np.ones(rows), rows))

    def cut(self, objective, model=0):
        found = certify(self.pool, objective, model)
        return found and found.cut

    def look(self, objective):
        for model in range(len(self.pool.models)):
            if (cut := self.cut(objective, model)) is not None:
                yield objective, cut, model


def looks_after_every_batch(source, objective, seed, models=1, copies=1):
    session = Session(source.pool(2000, seed, models, copies), seed)
    for size in (25, 25, 25, 25, 50, 50, 100, 200):
        session.label(objective, size)
        yield from session.look(objective)


def picks_among_models(source, objective, seed):
    yield from looks_after_every_batch(source, objective, seed, models=3)


def has_each_row_ten_times(source, objective, seed):
    yield from looks_after_every_batch(source, objective, seed, copies=10)


def skips_the_mismatches(source, objective, seed):
    session = Session(source.pool(2000, seed), seed)
    for unanswered in (UNLABELLED, UNDECIDED, UNLABELLED):
        session.label(objective, 60, unanswered)
        yield from session.look(objective)


def keeps_importing(source, objective, seed):
    session = Session(source.pool(4000, seed), seed)
    for rows in (500, 520, 1000, 2000, 4000):
        session.grow(rows)
        session.label(objective, 80)
        yield from session.look(objective)


def changes_their_mind(source, objective, seed):
    """Labels under macro-F1, takes the luckiest model, then tries other targets and classes."""
    session = Session(source.pool(1000, seed, models=3), seed)
    session.label(Objective(), 150)
    pool = session.pool
    top = pool.counted[:, None] & (pool.scores > 0.8)
    luck = (pool.labels @ top + 1) / (top.sum(axis=0) + 2)
    objective = replace(objective, model=pool.models[np.argmax(luck)].name)
    other_class = replace(objective, positive="mismatch")
    for aim in (objective, objective, replace(objective, value=0.95), other_class, objective):
        session.label(aim, 80)
        yield from session.look(aim)


def shops_in_a_labelled_file(source, objective, seed):
    """Has every label, and tries every model, class and measure."""
    session = Session(source.pool(1000, seed, models=3), seed)
    session.label_everything()
    for kind in ("precision", "recall"):
        for positive in ("match", "mismatch"):
            yield from session.look(replace(objective, kind=kind, positive=positive))


USERS = (
    looks_after_every_batch,
    picks_among_models,
    has_each_row_ten_times,
    skips_the_mismatches,
    keeps_importing,
    changes_their_mind,
    shops_in_a_labelled_file,
)


def outcome(user, source, objective, seed):
    """Whether the user ever saw a certificate, and whether ever a false one."""
    shown = set(user(source, objective, seed))
    return bool(shown), any(source.truth(aim, cut, model) < aim.value for aim, cut, model in shown)
