"""Fully labelled pools to replay: real ones, thinned ones, and ones made to break the model."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory

import numpy as np

from cutline import Workspace
from cutline.workflow.dataset.text_features import TOPICS
from cutline.workflow.stats.pool import MATCH, Bools, Floats, Pool, PoolModel

MODELS = ("minilm", "e5", "multi")


def read_pools(folder: Path) -> dict[str, Pool]:
    return {path.stem: read_pool(path) for path in sorted(folder.glob("*.jsonl"))}


def read_pool(path: Path) -> Pool:
    """A file with its cosines or its judges' scores, and the blend that a user would have."""
    with path.open("rb") as file:
        keys = json.loads(file.readline())
    scores = {key: key for key in keys if key in MODELS or key.startswith("judge_")}
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "pool.db")) as workspace:
        workspace.import_file(path, scores=scores, label="human")
        return workspace.pool()


def thinned(pool: Pool, seed: int, share: float = 0.03) -> Pool:
    """Every mismatch, and a random few of the matches."""
    matches = np.flatnonzero(pool.labels == MATCH)
    kept = round((len(pool) - len(matches)) * share / (1 - share))
    dropped = np.random.default_rng([seed, 3]).permutation(matches)[kept:]
    return pool.take(np.delete(np.arange(len(pool)), dropped))


def synthetic(kind: str, seed: int, rows: int = 5000) -> Pool:
    """Three noisy views of a hidden closeness, and texts that say nothing about the label.

    The match rate and the steepness differ from seed to seed, so that no prior can suit them.
    """
    rng = np.random.default_rng([seed, 5])
    closeness = rng.standard_normal(rows)
    views = closeness[:, None] + rng.standard_normal((rows, 3)) * [0.3, 0.6, 0.9]
    chance = _logistic(rng.uniform(1.5, 4) * (closeness - rng.uniform(-0.7, 0.7)))
    scores, chance = SYNTHETIC[kind](_logistic(views + 1), chance)
    return _pool(MODELS, scores, rng.random(rows) < chance)


def separated(auc: float, share: float, seed: int, rows: int = 3000) -> Pool:
    """One normal score with the given ROC AUC, for a `share` of matches."""
    rng = np.random.default_rng([seed, 7])
    labels = rng.random(rows) < share
    scores = rng.standard_normal(rows) + 2**0.5 * NormalDist().inv_cdf(auc) * labels
    return _pool(("score",), scores[:, None], labels)


def _pool(models: tuple[str, ...], scores: Floats, labels: Bools) -> Pool:
    """Distinct texts that say nothing about the label."""
    rows = len(labels)
    return Pool(
        models=tuple(map(PoolModel, models)),
        scores=scores,
        features=np.zeros((rows, 1)),
        topics=np.zeros((rows, TOPICS)),
        text_ids=np.arange(rows),
        groups=np.full(rows, -1),
        group_names=(),
        numbers=np.arange(rows),
        subsample=np.ones(rows, dtype=bool),
        weights=np.ones(rows),
        labels=labels.astype(np.int64),
    )


def _non_monotone(scores: Floats, chance: Floats) -> tuple[Floats, Floats]:
    """The closest tenth are mostly wrong, as negations and changed numbers are."""
    top = scores[:, 0] > np.quantile(scores[:, 0], 0.9)
    return scores, np.where(top, 0.3, chance)


def _tied(scores: Floats, chance: Floats) -> tuple[Floats, Floats]:
    levels = np.array([10, 5, 3])
    return np.round(scores * levels) / levels, chance


def _flipped(scores: Floats, chance: Floats) -> tuple[Floats, Floats]:
    """A tenth of the labels are flipped, and the flipped ones are the truth."""
    return scores, 0.1 + 0.8 * chance


def _logistic(odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-odds))


SYNTHETIC: dict[str, Callable[[Floats, Floats], tuple[Floats, Floats]]] = {
    "non-monotone": _non_monotone,
    "heavy ties": _tied,
    "10% flipped": _flipped,
}
