"""Ways to use a workspace that break a naive guarantee.

Each user yields every certificate that they were ever shown, so one that stopped at the first,
or at the luckiest, does no worse.
"""

from dataclasses import replace

import numpy as np

from cutline.workflow.stats.blend.columns import with_fitted_models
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
        inputs = {name: values[:rows] for name, values in self.file.blend_inputs.items()}
        self.pool = replace(
            self.pool,
            **first,
            models=self.file.models,
            labels=labels,
            questions=None if self.file.questions is None else self.file.questions[:rows],
            blend_inputs=inputs,
        )

    def label(self, objective, size, unanswered=None):
        """Draw a batch and answer it. Mismatches get the label `unanswered`, if one is given."""
        self.pool = with_fitted_models(self.pool, objective)
        batch = self.answer(draw(self.pool, objective, size, self.seed), unanswered)
        self.pool = with_fitted_models(self.pool, objective)
        return batch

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


def looks_after_every_batch(source, objective, seed, **shape):
    session = Session(source.pool(2000, seed, **shape), seed)
    for size in (25, 25, 25, 25, 50, 50, 100, 200):
        session.label(objective, size)
        yield from session.look(objective)


def picks_among_models(source, objective, seed):
    yield from looks_after_every_batch(source, objective, seed, models=3)


def has_each_row_ten_times(source, objective, seed):
    yield from looks_after_every_batch(source, objective, seed, copies=10)


def has_ten_answers_to_a_question(source, objective, seed):
    yield from looks_after_every_batch(source, objective, seed, answers=10)


def fits_a_blend(source, objective, seed):
    yield from looks_after_every_batch(source, objective, seed, inputs=30)


def fits_a_blend_before_choosing_a_target(source, objective, seed):
    """Much of a small file has shaped the blend, which has enough inputs to learn it by heart."""
    session = Session(source.pool(600, seed, inputs=30), seed)
    for aim in (Objective(), Objective(), objective, objective, objective):
        session.label(aim, 100)
        if aim.guaranteed:
            yield from session.look(aim)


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
    has_ten_answers_to_a_question,
    fits_a_blend,
    fits_a_blend_before_choosing_a_target,
    skips_the_mismatches,
    keeps_importing,
    changes_their_mind,
    shops_in_a_labelled_file,
)


def outcome(user, source, objective, seed):
    """Whether the user ever saw a certificate, and whether ever a false one.

    The blend is judged as a model that shuffles each half of the scale, which is right where
    no row is likelier to match than the target, as on the knife edge.
    """
    shown = set(user(source, objective, seed))
    return bool(shown), any(source.truth(aim, cut, model) < aim.value for aim, cut, model in shown)
