"""The labelled pools, and pairs of runs made from their answers."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cutline import Workspace
from cutline.workflow.scorers.lexical import tokens
from cutline.workflow.stats.pool import Floats, Ints, Pool, PoolModel

from ..labels.pools import part

FILES = {
    "evouna_nq": ("pools", None),
    "nq301_systems": ("judged", "judge_gpt4"),
    "diverqa": ("judged", None),
    "truthfulqa": ("pools", None),
    "mtrag": ("judged", "judge_ragas_faithfulness"),
}
"""Each pool's folder, and the best judge recorded in it."""


@dataclass(frozen=True)
class Case:
    pool: Pool
    """Scored by the default models, and by the judge where there is one."""
    peer_prediction: Floats
    """What ppi-python is given: the judge's verdict, or else token recall."""
    records: list[dict]


def load(name: str, data: Path, workspaces: Path) -> Case:
    """The scored workspace is kept in `workspaces`, since scoring takes longer than the rest."""
    folder, judge = FILES[name]
    source, path = data / folder / f"{name}.jsonl", workspaces / f"{name}.db"
    records = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    fresh = not path.exists()
    with Workspace(path) as workspace:
        if fresh:
            workspace.import_file(source)
            workspace.score()
        pool = workspace.pool()
    names, groups = np.unique([r.get("system", "") for r in records], return_inverse=True)
    computed = [i for i, model in enumerate(pool.models) if not model.fitted]
    pool = replace(
        pool,
        models=tuple(pool.models[i] for i in computed),
        scores=pool.scores[:, computed],
        labels=np.array([r["human"] for r in records]),
        groups=groups if len(names) > 1 else groups - 1,
        group_names=tuple(names.tolist()) if len(names) > 1 else (),
    )
    if judge is None:
        return Case(pool, np.array([*map(_token_recall, records)]), records)
    pool = with_judge(pool, records, judge)
    verdicts = pool.scores[:, -1]
    return Case(pool, np.nan_to_num(verdicts, nan=np.nanmean(verdicts)), records)


def with_judge(pool: Pool, records: list[dict], column: str) -> Pool:
    """`pool` with a recorded judge as its only one."""
    kept = [i for i, model in enumerate(pool.models) if not model.name.startswith("judge")]
    verdicts = np.array([r[column] for r in records], dtype=float)
    return replace(
        pool,
        models=(*(pool.models[i] for i in kept), PoolModel(column)),
        scores=np.column_stack([pool.scores[:, kept], verdicts]),
    )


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
    return as_runs(pool, rows[starts], rows[starts + changed])


def as_runs(pool: Pool, a: Ints, b: Ints) -> Pool:
    runs = part(pool, np.concatenate([a, b]))
    return replace(runs, groups=np.repeat([0, 1], [len(a), len(b)]), group_names=("a", "b"))
