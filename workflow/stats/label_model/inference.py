"""The posterior of a logistic regression with Student-t priors and a floor of label noise."""

from typing import NamedTuple

import numpy as np

from ..pool import Floats, Ints

_CHAINS = 100
_WARM_UP, _THINNING, _LEAPS = 16, 3, 4


class Prior(NamedTuple):
    """Consecutive blocks of weights, each with a standard multivariate Student-t prior."""

    sizes: Ints
    degrees_of_freedom: Floats

    def log_density(self, squares: Floats) -> Floats:
        """(chains,), up to a constant, from the squared weights (d, chains)."""
        power, sums = self._blocks(squares)
        return np.asarray(-power[:, 0] / 2 @ np.log(sums / self.degrees_of_freedom[:, None]))

    def precision(self, squares: Floats) -> Floats:
        """(d, chains). Each weight's expected precision, in the prior's mixture of normals."""
        power, sums = self._blocks(squares)
        return np.repeat(power / sums, self.sizes, axis=0)

    def _blocks(self, squares: Floats) -> tuple[Floats, Floats]:
        freedom = self.degrees_of_freedom[:, None]
        if len(self.sizes) < len(squares):
            squares = np.add.reduceat(squares, np.cumsum(self.sizes) - self.sizes)
        return freedom + self.sizes[:, None].astype(np.float32), freedom + squares


class Regression(NamedTuple):
    offset: Floats
    """(labels,). The prior log odds."""
    columns: Floats
    """(labels, d)."""
    labels: Floats
    trust: Floats
    """(labels,). The power to which each label's likelihood is raised."""
    prior: Prior


class NoisePrior(NamedTuple):
    """A spike-and-slab prior on the floors: the least chance of a match, and of a mismatch."""

    probability: float
    """That there are floors at all."""
    means: tuple[float, float]

    def sample(self, rng: np.random.Generator, size: int) -> Floats:
        """(2, size)."""
        floors = np.array(self.means)[:, None] * rng.standard_exponential((2, size))
        noisy = rng.random(size) < self.probability
        return np.asarray(noisy * np.minimum(floors, 0.3), dtype=np.float32)


class Gaussian(NamedTuple):
    mean: Floats
    root: Floats
    """(d, d). Times its transpose, the covariance."""


def approximate(regression: Regression) -> Gaussian:
    """A variational Gaussian posterior, without label noise, by damped Newton steps.

    Each step averages the likelihood over the approximation (Opper and Archambeau 2009), and
    treats each prior as a scale mixture of normals whose scale it estimates anew.
    """
    offset, columns, labels, trust, prior = regression
    weights = np.zeros(columns.shape[1])
    precision: Floats = np.ones(len(weights))
    columns = columns.astype(float)
    shrinkage: Floats = np.ones(len(labels))
    for _ in range(40):
        chance = logistic(shrinkage * (offset + columns @ weights))
        information = (columns.T * (trust * shrinkage * chance * (1 - chance))) @ columns
        root = np.linalg.inv(np.linalg.cholesky(np.diag(precision) + information)).T
        step = root @ (root.T @ (columns.T @ (trust * (labels - chance)) - precision * weights))
        size = (np.abs(columns @ step) / (1 + np.abs(offset + columns @ weights) / 3)).max(
            initial=0
        )
        weights += step / max(1, size / 2)
        shrinkage = flattening(columns @ root)
        precision = prior.precision((weights**2 + np.einsum("ij,ij->i", root, root))[:, None])[:, 0]
        if size < 2e-2:
            break
    return Gaussian(weights.astype(np.float32), root.astype(np.float32))


def sample_posterior(
    regression: Regression, start: Gaussian, noise: NoisePrior, size: int
) -> tuple[Floats, Floats]:
    """Posterior draws by Hamiltonian Monte Carlo (Neal 2011), in many short chains at once.

    Returns `z` (d, size), for which the weights are `start.mean + start.root @ z`, and the noise
    floors (2, size).
    """
    rng = np.random.default_rng(0)
    density = _Density(regression, start)
    z: Floats = rng.standard_normal((len(start.mean), _CHAINS), dtype=np.float32)
    floors, step, kept = noise.sample(rng, _CHAINS), 0.4, []
    for iteration in range(_WARM_UP + _THINNING * -(-size // _CHAINS)):
        # A Metropolis step for the floors, proposed from their prior.
        proposed = noise.sample(rng, _CHAINS)
        gain = density.value(z, proposed) - (level := density.value(z, floors))
        moved = gain > -rng.standard_exponential(_CHAINS)
        floors, level = np.where(moved, proposed, floors), level + moved * gain

        steps = (step * rng.uniform(0.5, 1.5, _CHAINS)).astype(np.float32)
        momentum = rng.standard_normal(z.shape, dtype=np.float32)
        energy = (momentum**2).sum(axis=0) / 2 - level
        ahead: Floats = z
        for _ in range(_LEAPS):
            ahead = ahead + steps / 2 * momentum
            momentum += steps * density.gradient(ahead, floors)
            ahead += steps / 2 * momentum
        error = (momentum**2).sum(axis=0) / 2 - density.value(ahead, floors) - energy
        moved = error < rng.standard_exponential(_CHAINS)
        z = np.where(moved, ahead, z)
        if iteration < _WARM_UP:
            step *= np.exp(moved.mean() - 0.75)
        elif (iteration - _WARM_UP + 1) % _THINNING == 0:
            kept.append(np.vstack([z, floors]))
    draws = np.hstack(kept)[:, :size]
    return draws[:-2], draws[-2:]


class _Density:
    """The log posterior of each chain, in coordinates in which `start` is standard normal."""

    def __init__(self, regression: Regression, start: Gaussian) -> None:
        offset, columns, labels, trust, self._prior = regression
        signs = (2 * labels[:, None] - 1).astype(np.float32)
        self._margins = signs * (offset + columns @ start.mean)[:, None]
        self._slopes = signs * (columns @ start.root)
        self._floor_of = (1 - labels).astype(np.int64)
        self._trust, self._start = trust.astype(np.float32), start

    def value(self, z: Floats, floors: Floats) -> Floats:
        weights, _, likelihood = self._parts(z, floors)
        return np.asarray(self._trust @ np.log(likelihood) + self._prior.log_density(weights**2))

    def gradient(self, z: Floats, floors: Floats) -> Floats:
        weights, chance, likelihood = self._parts(z, floors)
        pull = (self._slopes.T * self._trust) @ (chance * (1 - chance) / likelihood)
        prior = weights * self._prior.precision(weights**2)
        return np.asarray(pull * (1 - floors.sum(axis=0)) - self._start.root.T @ prior)

    def _parts(self, z: Floats, floors: Floats) -> tuple[Floats, Floats, Floats]:
        """The weights, and the chance of each given label without and with the noise."""
        chance = logistic(self._margins + self._slopes @ z)
        likelihood = (floors + 1e-7)[self._floor_of] + (1 - floors.sum(axis=0)) * chance
        return self._start.mean[:, None] + self._start.root @ z, chance, likelihood


def flattening(errors: Floats) -> Floats:
    """The factor on mean log odds that gives the mean chance (MacKay 1992)."""
    return np.asarray(1 / np.sqrt(1 + np.pi / 8 * np.einsum("ij,ij->i", errors, errors)))


def logistic(odds: Floats) -> Floats:
    chance = np.tanh(0.5 * odds)
    chance += 1
    chance *= 0.5
    return np.asarray(chance)
