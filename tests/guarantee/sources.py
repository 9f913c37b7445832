"""Endless sources of rows, whose precision and recall at any cut are known by formula."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cutline.workflow.scorers.text_features import WORD_FEATURES
from cutline.workflow.stats.blend.model import LENGTH
from cutline.workflow.stats.pool import Floats, Pool, PoolModel

_GRID = (np.arange(60_000) + 0.5) / 60_000


def rising(x):
    return 1 / (1 + np.exp(-12 * (x - 0.5)))


def _with_dips(x):
    """The very top scores are poor, and so is a band lower down."""
    return np.where((x > 0.98) | (abs(x - 0.72) < 0.03), 0.55, rising(x))


def _flipped(x):
    """A tenth of the labels are flipped, and the flipped ones are the truth."""
    return 0.1 + 0.8 * rising(x)


def _just_short(x):
    """The worst case for a precision of 0.9: every cut is a hair short, for either class."""
    return np.where(x > 0.5, 0.899, 0.101)


@dataclass(frozen=True)
class Source:
    """A row is a uniform number x, and matches with `chance(x)`. Its first model scores it x.

    Further models shuffle the rows within each half of the scale, where `chance` is flat.
    """

    chance: Callable[[Floats], Floats]
    levels: int | None = None
    """Scores are rounded to this many values."""

    def score(self, x, model=0):
        if model:
            x = np.floor(2 * x) / 2 + (x * 37**model) % 0.5
        return x if self.levels is None else np.floor(x * self.levels) / self.levels

    def pool(self, rows, seed, models=1, copies=1, answers=1, inputs=0):
        """A labelled file, in which each row appears `copies` times.

        A question has `answers` rows on average, which share their luck. The blend has so many
        `inputs`: a noisy view of x, and the rest pure noise.
        """
        rng = np.random.default_rng([seed, 7])
        texts = np.repeat(np.arange(rows // copies), copies)
        x, luck = rng.random((rows // copies, 2))[texts].T
        questions = None
        if answers > 1:
            questions = np.unique(rng.integers(rows // answers, size=rows), return_inverse=True)[1]
            luck = luck[questions]
        noise = rng.random((inputs, rows))
        blend_inputs = {
            f"words/{i}": noise[i] if i else (4 * x + noise[i]) / 5 for i in range(inputs)
        }
        zeros = np.zeros(rows, dtype=np.int64)
        return Pool(
            models=tuple(PoolModel(f"m{model}") for model in range(models)),
            scores=np.column_stack([self.score(x, model) for model in range(models)]),
            features=np.zeros((rows, WORD_FEATURES)),
            topics=np.zeros((rows, 1)),
            text_ids=texts,
            groups=zeros - 1,
            group_names=(),
            numbers=np.arange(rows),
            subsample=np.ones(rows, dtype=bool),
            weights=np.ones(rows),
            labels=(luck < self.chance(x)).astype(np.int64),
            questions=questions,
            blend_inputs=blend_inputs and blend_inputs | {LENGTH: np.ones(rows)},
        )

    def truth(self, objective, cut, model=0):
        """The objective's measure on future rows, of which those from `cut` up pass."""
        positive, flagged = self.chance(_GRID), self.score(_GRID, model) >= cut
        if objective.positive == "mismatch":
            positive, flagged = 1 - positive, ~flagged
        share = objective.prevalence or positive.mean()
        caught = positive[flagged].sum() / positive.sum()
        alarms = (1 - positive)[flagged].sum() / (1 - positive).sum()
        if objective.kind == "recall":
            return caught
        return share * caught / (share * caught + (1 - share) * alarms)


SMOOTH = Source(rising)
NON_MONOTONE = Source(_with_dips)
TIED = Source(rising, levels=8)
FLIPPED = Source(_flipped)
KNIFE_EDGE = Source(_just_short)
