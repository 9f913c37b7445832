"""What a user gets with every default model, the blend among them, on half of a public pool."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cutline.workflow.stats.blend import BLEND
from cutline.workflow.stats.blend.columns import fit_models, with_fitted_models
from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import UNLABELLED, Bools, Pool
from cutline.workflow.stats.sampling.draw import draw

from ..scored import scored_pool
from ..tables import header, line

TARGETS = {
    "evouna_nq": "precision:0.95",
    "diverqa": "precision:0.95",
    "nq301_judged": "precision:0.9",
    "sick": "precision:0.9",
}
_VERDICT_POOLS = ("evouna_nq", "diverqa", "nq301_judged", "sick", "truthfulqa", "lcqmc")
_ROWS = 1000
_POOR_KAPPA = 0.35


def part(whole: Pool, seed: int, by_question: bool = True) -> Pool:
    """Up to `_ROWS` rows: every answer to a random part of the questions, or else random rows."""
    rng = np.random.default_rng([seed, 12])
    if not by_question:
        return whole.take(np.sort(rng.permutation(len(whole))[:_ROWS]))
    order = rng.permutation(whole.question_ids.max() + 1)
    kept = order[np.bincount(whole.question_ids)[order].cumsum() <= _ROWS]
    return whole.take(np.flatnonzero(np.isin(whole.question_ids, kept)))


def labelled(file: Pool, objective: Objective, sizes: list[int], seed: int) -> Iterator[Pool]:
    """The pool after each batch, with the blend as a workspace would have it."""
    pool = replace(file, labels=np.full(len(file), UNLABELLED), batches=())
    pool = with_fitted_models(pool, objective)
    for size in sizes:
        pool = replace(pool, batches=(*pool.batches, draw(pool, objective, size, seed)))
        pool = replace(pool, labels=np.where(pool.chosen, file.labels, UNLABELLED))
        pool = with_fitted_models(pool, objective)
        yield pool


def passed(whole: Pool, pool: Pool, objective: Objective, name: str, threshold: float) -> Bools:
    """The rows of `whole` that a model, as fitted on `pool`, passes."""
    if name == BLEND and (blend := fit_models(pool, objective).blend):
        return blend.scores(whole.blend_inputs) >= threshold
    return whole.scores[:, [model.name for model in whole.models].index(name)] >= threshold


def certified_run(
    name: str, spec: str, seed: int, by_question: bool
) -> tuple[float, bool, bool, bool]:
    """After 200 labels: the recall, and whether a cut is certified, misses, and is the blend's."""
    whole, objective = scored_pool(name), Objective.parse(spec)
    *_, pool = labelled(part(whole, seed, by_question), objective, [50] * 4, seed)
    result = calibrate(pool, objective)
    if (best := result.recommended) is None or (cut := result.models[best].threshold) is None:
        return 0.0, False, False, False
    passes, matches = passed(whole, pool, objective, best, cut), whole.labels == 1
    missed = matches[passes].mean() < objective.value
    if objective.kind == "false-pass":
        missed = passes[~matches].mean() > objective.value
    return passes[matches].mean(), True, missed, best == BLEND


def certified(seeds: int, spec: str | None = None, by_question: bool = True) -> Iterator[str]:
    """The recommended cut, judged on the imported rows and the others together."""
    yield from header(["pool", "target", "certified recall", "certified", "missed", "the blend"])
    means = []
    for name, usual in TARGETS.items():
        runs = [certified_run(name, spec or usual, seed, by_question) for seed in range(seeds)]
        means.append(np.mean(runs, axis=0))
        yield line([name, spec or usual, *_cells(means[-1])])
    yield line(["mean", "", *_cells(np.mean(means, axis=0))])


def _cells(means: np.ndarray) -> list[str]:
    return [f"{means[0]:.2f}", *(f"{share:.0%}" for share in means[1:])]


def verdicts(seeds: int) -> Iterator[str]:
    """Under `macro-f1`, at 50 and 100 labels: how often `ready` is said of a poor cut."""
    from sklearn.metrics import cohen_kappa_score

    yield from header(
        [
            "pool",
            "settled at 100",
            "recommended: ready",
            "ready but poor",
            "any model ready but poor",
        ]
    )
    for name in _VERDICT_POOLS:
        whole, objective, outcomes = scored_pool(name), Objective(), np.zeros((seeds, 4))
        for seed in range(seeds):
            for pool in list(labelled(part(whole, seed), objective, [25] * 4, seed))[1::2]:
                result = calibrate(pool, objective)
                kappas = {
                    model: cohen_kappa_score(
                        whole.labels, passed(whole, pool, objective, model, found.threshold or 0)
                    )
                    for model, found in result.models.items()
                    if found.verdict == "ready"
                }
                poor = {model for model, kappa in kappas.items() if kappa < _POOR_KAPPA}
                outcomes[seed, :2] = result.settled, result.recommended in kappas
                outcomes[seed, 2:] += result.recommended in poor, bool(poor)
        yield line([name, *(f"{share:.0%}" for share in outcomes.clip(0, 1).mean(axis=0))])
