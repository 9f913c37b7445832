"""The labelled pools, and pairs of runs made from their answers."""

from dataclasses import replace

import numpy as np

from cutline.workflow.scorers.lexical import tokens
from cutline.workflow.stats.pool import Floats, Pool, PoolModel

from ..scored import records, scored_pool

JUDGES = {
    "evouna_nq": None,
    "nq301_systems": "judge_gpt4",
    "diverqa": None,
    "truthfulqa": None,
    "mtrag": "judge_ragas_faithfulness",
}
"""The best judge that each pool has recorded."""


def judged_pool(name: str, judge: str | None) -> Pool:
    """With the default scores, and a recorded judge as an imported one."""
    pool = scored_pool(name)
    if judge is None:
        return pool
    verdicts = np.array([record[judge] for record in records(name)], dtype=float)
    models = (*pool.models, PoolModel(judge, expense=3))
    return replace(pool, models=models, scores=np.column_stack([pool.scores, verdicts]))


def peer_prediction(name: str) -> Floats:
    """What ppi-python is given: the judge's verdict, or else token recall."""
    if JUDGES[name] is None:
        return np.array([*map(_token_recall, records(name))])
    verdicts = judged_pool(name, JUDGES[name]).scores[:, -1]
    return np.nan_to_num(verdicts, nan=np.nanmean(verdicts))


def _token_recall(record: dict) -> float:
    given, references = set(tokens(record["response"])), record["reference"]
    wanted = (set(tokens(r)) for r in ([references] if isinstance(references, str) else references))
    return max(len(words & given) / (len(words) or 1) for words in wanted)


def two_runs(pool: Pool, shared: float, seed: int, questions: int = 1000) -> Pool:
    """Runs `a` and `b`, which give the same answer to a share of the questions.

    The answers are drawn alike for both, so the two are level but for the luck of the questions.
    """
    rng = np.random.default_rng([seed, 12])
    rows = rng.permutation(np.unique(pool.text_ids, return_index=True)[1])
    rows = rows[np.argsort(pool.question_ids[rows], kind="stable")]
    _, starts, counts = np.unique(pool.question_ids[rows], return_index=True, return_counts=True)
    starts = rng.permutation(starts[counts > 1])[:questions]
    changed = np.arange(len(starts)) < round((1 - shared) * len(starts))
    runs = pool.take(np.concatenate([rows[starts], rows[starts + changed]]))
    return replace(runs, groups=np.repeat([0, 1], len(starts)), group_names=("a", "b"))
