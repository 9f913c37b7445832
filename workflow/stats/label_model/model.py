"""What the labels so far say about every other row: a Bayesian logistic model."""

from dataclasses import dataclass

import numpy as np

from ..pool import Bools, Floats, Ints, Pool
from .design_matrix import GROUP_SPREAD, DesignMatrix, main_groups
from .inference import NoisePrior, Regression, approximate, flattening, logistic, sample_posterior

SAMPLES = 400
_MAX_EVIDENCE = 4000
_STEERING_LABELS = 30
_CHUNK = 20_000
_PRIOR_CORRELATION, _PRIOR_PAIRS = 0.25, 30


@dataclass(frozen=True, eq=False)
class LabelModel:
    chance: Floats
    """(n,). Each row's chance of a match, predicted from its scores and texts."""
    matching: Floats
    """(n,). The label where one counts, otherwise `chance`."""
    unknown: Ints
    """The rows that have no label that counts."""
    odds: Floats
    """(unknown,). Their mean log odds, under a Gaussian approximation of the posterior."""
    cov_factor: Floats
    """(unknown, d). Times its transpose, the covariance of `odds`."""
    correlation: float
    """Between the residuals of different answers to one question."""
    draws: Floats | None = None
    """(unknown, SAMPLES). Chances drawn from the exact posterior. None in a fit for steering."""

    def sample(self, size: int, rng: np.random.Generator) -> Floats:
        """(unknown, size). Chances drawn from the Gaussian approximation, in antithetic pairs."""
        noise = rng.standard_normal((self.cov_factor.shape[1], size // 2), dtype=np.float32)
        return logistic(self.cov_factor @ np.hstack([noise, -noise]) + self.odds[:, None])

    def sensitivity(self) -> Floats:
        """(unknown,). How far each row's chance moves with its log odds."""
        chance = self.chance[self.unknown]
        return chance * (1 - chance) * flattening(self.cov_factor)


def fit_label_model(pool: Pool, *, steer: bool = False) -> LabelModel:
    """Fit the labels that count.

    A fit that is to `steer` a batch also gives other labels a little weight, and stops at the
    Gaussian approximation.
    """
    design_matrix = DesignMatrix(pool)
    rows = evidence(pool, pool.counted)
    trust = np.ones(len(rows))
    if steer and len(others := evidence(pool, (pool.labels >= 0) & ~pool.counted)):
        rows = np.append(rows, others)
        trust = np.append(trust, np.full(len(others), min(0.5, _STEERING_LABELS / len(others))))
    keep = np.random.default_rng(0).permutation(len(rows))[:_MAX_EVIDENCE]
    rows, trust = rows[keep], trust[keep]
    regression = Regression(
        *design_matrix(rows),
        pool.labels[rows].astype(float),
        trust,
        design_matrix.prior,
    )
    gaussian = approximate(regression)

    chance, odds, cov_factor = np.empty(len(pool)), [], []
    for start in range(0, len(pool), _CHUNK):
        chunk = np.arange(start, min(start + _CHUNK, len(pool)))
        offset, columns = design_matrix(chunk)
        mean, errors = offset + columns @ gaussian.mean, columns @ gaussian.root
        chance[chunk] = logistic((mean * flattening(errors)).astype(float))
        odds.append(mean[~pool.counted[chunk]])
        cov_factor.append(errors[~pool.counted[chunk]])
    unknown, mean, errors = (
        np.flatnonzero(~pool.counted),
        np.concatenate(odds),
        np.vstack(cov_factor),
    )

    questions = pool.clusters[rows]
    correlation = _correlation(questions, regression.labels - chance[rows])
    draws: Floats | None = None if steer else np.zeros((0, SAMPLES), dtype=np.float32)
    if not steer and len(unknown):
        # Answers to one question count for less, by Kish's design effect.
        trust = trust / (1 + correlation * (np.bincount(questions)[questions] - 1))
        noise = _noise_prior(chance, pool.weights)
        z, floors = sample_posterior(regression._replace(trust=trust), gaussian, noise, SAMPLES)
        draws = _chances(pool, unknown, mean[:, None] + errors @ z, floors)
        chance[unknown] = draws.mean(axis=1, dtype=float).clip(1e-9, 1 - 1e-9)
    matching = np.where(pool.counted, pool.labels, chance)
    return LabelModel(chance, matching, unknown, mean, errors, correlation, draws)


def evidence(pool: Pool, labelled: Bools) -> Ints:
    """One row for each judgement: a label that serves many rows was still given once."""
    rows = np.flatnonzero(labelled & pool.read)
    return rows[np.unique(2 * pool.text_ids[rows] + pool.labels[rows], return_index=True)[1]]


def _noise_prior(chance: Floats, weights: Floats) -> NoisePrior:
    """A few rows of each class may look just like the other class, as after a labeller's slip.

    They are likelier, and more, where the model errs more elsewhere. A floor is in proportion to
    its class's share of the file, so that it cannot swamp a rare class.
    """
    rate = float(np.average(chance, weights=weights))
    errors = float(np.average(np.minimum(chance, 1 - chance), weights=weights))
    errors /= 2 * min(rate, 1 - rate) + 1e-12
    share, odds = 0.03 + 0.12 * errors, (rate + 1e-12) / (1 - rate + 1e-12)
    return NoisePrior(min(0.8, 0.3 + 2 * errors), (share * min(1, odds), share * min(1, 1 / odds)))


def _correlation(questions: Ints, residuals: Floats) -> float:
    """The intraclass correlation by Pearson's pairwise estimator, shrunk to a typical value."""
    sizes = np.bincount(questions)
    pairs = (sizes @ sizes - len(questions)) / 2
    if not pairs:
        return _PRIOR_CORRELATION
    sums, squares = np.bincount(questions, residuals), residuals @ residuals + 1e-9
    products = (sums @ sums - squares) / 2 * len(residuals) / squares
    return float(
        np.clip((products + _PRIOR_PAIRS * _PRIOR_CORRELATION) / (pairs + _PRIOR_PAIRS), 0, 0.9)
    )


def _chances(pool: Pool, unknown: Ints, odds: Floats, floors: Floats) -> Floats:
    """From sampled log odds. A group with no term of its own gets a level from the prior."""
    main, groups = main_groups(pool), pool.groups[unknown]
    rows = np.flatnonzero((groups >= 0) & ~np.isin(groups, main))
    if len(main) and len(rows):
        minor, place = np.unique(groups[rows], return_inverse=True)
        levels = np.random.default_rng(0).standard_normal((len(minor), SAMPLES), dtype=np.float32)
        odds[rows] += GROUP_SPREAD * levels[place]
    chances = logistic(odds)
    chances *= 1 - floors.sum(axis=0)
    chances += floors[0]
    return chances
