"""What the labels so far say about every other row: a Bayesian logistic model."""

from dataclasses import dataclass

import numpy as np

from ..pool import Bools, Floats, Ints, Pool
from .design_matrix import DesignMatrix

_MAX_EVIDENCE = 4000
_STEERING_LABELS = 30
_CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class LabelModel:
    chance: Floats
    """(n,). Each row's chance of a match, predicted from its scores and texts."""
    matching: Floats
    """(n,). The label where one counts, otherwise `chance`."""
    unknown: Ints
    """The rows that have no label that counts."""
    odds: Floats
    """(unknown,). Their mean log odds."""
    cov_factor: Floats
    """(unknown, d). Times a standard normal vector, a plausible error in `odds`."""

    def sample(self, posterior: int, rng: np.random.Generator) -> Floats:
        """(unknown, worlds). Plausible chances of a match."""
        noise = rng.standard_normal((self.cov_factor.shape[1], posterior // 2), dtype=np.float32)
        return _logistic(self.cov_factor @ np.hstack([noise, -noise]) + self.odds[:, None])

    def sensitivity(self) -> Floats:
        """(unknown,). How far each row's chance moves with its log odds."""
        chance = self.chance[self.unknown]
        return chance * (1 - chance) * _flattening(self.cov_factor)


def fit_label_model(pool: Pool, *, steer: bool = False) -> LabelModel:
    """Fit the labels that count. To `steer` a batch, the others are heard too, but faintly."""
    design_matrix = DesignMatrix(pool)
    rows = evidence(pool, pool.counted)
    trust = np.ones(len(rows))
    if steer and len(others := evidence(pool, (pool.labels >= 0) & ~pool.counted)):
        rows = np.append(rows, others)
        trust = np.append(trust, np.full(len(others), min(0.5, _STEERING_LABELS / len(others))))
    keep = np.random.default_rng(0).permutation(len(rows))[:_MAX_EVIDENCE]
    weights, root = _fit(*design_matrix(rows[keep]), pool.labels[rows[keep]], trust[keep])

    chance, odds, cov_factor = np.empty(len(pool)), [], []
    for start in range(0, len(pool), _CHUNK):
        chunk = np.arange(start, min(start + _CHUNK, len(pool)))
        offset, columns = design_matrix(chunk)
        mean, errors = offset + columns @ weights, columns @ root
        chance[chunk] = _logistic((mean * _flattening(errors)).astype(float))
        odds.append(mean[~pool.counted[chunk]])
        cov_factor.append(errors[~pool.counted[chunk]])
    matching = np.where(pool.counted, pool.labels, chance)
    unknown = np.flatnonzero(~pool.counted)
    return LabelModel(chance, matching, unknown, np.concatenate(odds), np.vstack(cov_factor))


def evidence(pool: Pool, labelled: Bools) -> Ints:
    """One row for each judgement: a label that serves many rows was still given once."""
    rows = np.flatnonzero(labelled & pool.read)
    return rows[np.unique(2 * pool.text_ids[rows] + pool.labels[rows], return_index=True)[1]]


def _fit(offset: Floats, columns: Floats, labels: Ints, trust: Floats) -> tuple[Floats, Floats]:
    """The mean of the weights, and a root of their covariance, by variational Newton steps.

    Each step averages the chances over the doubt. Fitting at the mode instead would leave them
    too near one half, which misjudges sharp scores and rare matches.
    """
    identity = np.eye(columns.shape[1])
    weights = np.zeros(len(identity))
    flattening: Floats = np.ones(len(labels))
    for _ in range(40):
        chance = _logistic(flattening * (offset + columns @ weights))
        precision = identity + (columns.T * (trust * flattening * chance * (1 - chance))) @ columns
        root = np.linalg.inv(np.linalg.cholesky(precision)).T
        step = root @ (root.T @ (columns.T @ (trust * (labels - chance)) - weights))
        size = np.abs(columns @ step).max(initial=0)
        weights += step / max(1, size / 2)
        flattening = _flattening(columns @ root)
        if size < 1e-2:
            break
    return weights.astype(np.float32), root.astype(np.float32)


def _flattening(errors: Floats) -> Floats:
    """The factor on mean log odds that gives the mean chance (MacKay's probit approximation)."""
    return np.asarray(1 / np.sqrt(1 + np.pi / 8 * np.einsum("ij,ij->i", errors, errors)))


def _logistic(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * odds))
