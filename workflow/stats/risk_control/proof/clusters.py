"""Trials that are not independent: copies of a row, and answers to one question.

A test must also pass on an effective sample size (Korn and Graubard 1998), which is the number of
trials over a design effect. Copies count as one trial. So do the answers to one question, until
labels show that a miss on one seldom comes with a miss on the others. This is an approximation
on the safe side, where all else in this package is exact.
"""

import numpy as np

from ...pool import Floats, Ints

_PRIOR_QUESTIONS = 2
"""The correlation is estimated as if this many more questions had had nothing but misses."""


def design_effect(trials: Floats, texts: Floats, questions: Floats, correlation: Floats) -> Floats:
    """For so many trials, among which are so many distinct texts and distinct questions."""
    copies = np.maximum(trials, 1) / np.maximum(texts, 1)
    answers = np.maximum(texts, 1) / np.maximum(questions, 1)
    return np.asarray(copies * (1 + correlation * np.maximum(answers - 1, 0)))


def miss_correlation(trials: Floats, misses: Floats) -> Floats:
    """(cuts,). The chance that another trial of a miss's question is a miss too.

    `trials` and `misses` are (questions, cuts). It is 1 where no miss has another trial.
    """
    several = trials > 1
    together = (misses * (misses - 1) / np.maximum(trials - 1, 1)).sum(axis=0)
    prior = (
        _PRIOR_QUESTIONS * trials.sum(axis=0, where=several) / np.maximum(several.sum(axis=0), 1)
    )
    prior = np.maximum(prior, 1)
    return np.asarray((together + prior) / (misses.sum(axis=0, where=several) + prior))


def least_earlier(values: Ints, clusters: Ints, default: int) -> Ints:
    """For each item, the least value of the earlier items of its cluster, or else `default`.

    Values lie between 0 and `default`.
    """
    order = np.argsort(clusters, kind="stable")
    # Each cluster is shifted below those before it, so that the running minimum starts afresh.
    shift = clusters[order] * (default + 1)
    least = np.full(len(values), default)
    least[order[1:]] = np.minimum.accumulate(values[order] - shift)[:-1] + shift[1:]
    return least.clip(max=default)
