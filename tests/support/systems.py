"""Made-up systems that answer the same questions, and a labeller who knows the truth."""

from dataclasses import replace

import numpy as np

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import UNDECIDED, UNLABELLED, Pool, PoolModel
from cutline.workflow.stats.sampling.draw import draw


def systems(rates, questions=400, *, signal=2.0, favour=0.0, shared=0.0, seed=0):
    """A pool with every label, of systems named a, b, c... at about the given rates.

    The score is noise, plus `signal` for a right answer, plus `favour` for the last system.
    Later systems repeat the first one's answers on a `shared` part of the questions.
    """
    rng = np.random.default_rng([seed, 99])
    size = len(rates) * questions
    groups, asked = np.divmod(np.arange(size), questions)
    labels = rng.random(size) < np.array(rates)[groups]
    scores = rng.standard_normal(size) + signal * labels + favour * (groups == len(rates) - 1)
    source = np.where(asked < shared * questions, asked, np.arange(size))
    texts = np.unique(source, return_inverse=True)[1]
    return Pool(
        models=(PoolModel("score"),),
        scores=scores[source, None],
        text_ids=texts,
        features=np.zeros((texts.max() + 1, 1)),
        topics=np.zeros((texts.max() + 1, 1)),
        groups=groups,
        group_names=tuple("abcdefghij"[: len(rates)]),
        numbers=np.arange(size),
        subsample=np.ones(size, dtype=bool),
        weights=np.ones(size),
        labels=labels[source].astype(np.int64),
        questions=asked,
    )


def unlabelled(truth):
    return replace(truth, labels=np.full(len(truth), UNLABELLED), batches=())


def first_rows(pool, count):
    """The pool before its later rows were imported."""
    columns = ("scores", "text_ids", "groups", "numbers", "subsample", "weights", "labels")
    cut = {name: getattr(pool, name)[:count] for name in (*columns, "questions")}
    return replace(pool, **cut, group_names=pool.group_names[: cut["groups"].max() + 1])


def label_batch(truth, pool, objective, seed, size=25, *, rows=None, answered=None, skips=None):
    """`pool` after one more batch, drawn from its first `rows`.

    Only the first `answered` of the batch get an answer, and rows marked in `skips` are skipped.
    """
    batch = draw(first_rows(pool, rows) if rows else pool, Objective.parse(objective), size, seed)
    given = truth.labels if skips is None else np.where(skips, UNDECIDED, truth.labels)
    reached = np.isin(pool.text_ids, pool.text_ids[batch.rows[:answered]])
    labels = np.where(reached, given, pool.labels)
    return replace(pool, labels=labels, batches=(*pool.batches, batch))


def labelled(truth, objective, seed, batches=4, **options):
    pool = unlabelled(truth)
    for _ in range(batches):
        pool = label_batch(truth, pool, objective, seed, **options)
    return pool
