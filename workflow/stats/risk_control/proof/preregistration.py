"""What a sequential test fixes before it reads a label, and the tests that a workspace has open.

The first batch drawn for a test stores a preregistration in its plan. It fixes the target, the
models and their scores, the order of the rows and a share of alpha. Labels that existed before
it may have swayed those choices, so none of them counts in the test's favour.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ...objective import Objective
from ...pool import Batch, Pool
from . import alpha_budget, tested_scores
from .stream import Stream

PLAN_KEY = "pledge"
Starts = Sequence[Sequence[float]]
"""For each sequence of a model's cuts: the share of rows that its first flags, and its weight."""


class Design(NamedTuple):
    """The choices that are free. They affect the power of the tests, and not their level."""

    seed: int
    held_out: float
    """The share of the questions that the tests leave out, on which a model may be fitted."""
    weights: Mapping[str, float]
    """The models to test, each with its weight in the split of alpha."""
    starts: Mapping[str, Starts]
    pace: float | None = None
    """The trials by which about half of a test's alpha is spent."""


@dataclass(frozen=True)
class Preregistration:
    """The names of the fields are stored. Those with a default may be absent from old plans."""

    measure: str
    target: float
    models: dict[str, int]
    """Each model's name, with a checksum of its scores."""
    seed: int
    earlier: int
    """How many drawn or declared batches there were when the order was drawn."""
    labelled_files: list[list[int]]
    """The first and last row number of each file that was wholly labelled by then."""
    census: float
    """The share of alpha that is left to the fixed-sample test."""
    turn: int = 0
    """Counts from 0. A preregistration replaces an earlier one with the same turn."""
    held_out: float | None = None
    """None where the order of the rows takes no account of their questions."""
    weights: dict[str, float] = field(default_factory=dict)
    starts: dict[str, Starts] = field(default_factory=dict)
    pace: float | None = None
    unscored: dict[str, str] = field(default_factory=dict)
    """The rows that each model had not scored, as `tested_scores.record` packs them."""
    sampled: list[str] = field(default_factory=list)
    """The models whose scored rows stood for the whole file."""

    def to_plan(self) -> dict[str, Any]:
        return {PLAN_KEY: asdict(self)}

    def share(self, target: float, name: str) -> float:
        """The share of the workspace's alpha that tests one model at `target`."""
        weights = self.weights or dict.fromkeys(self.models, 1.0)
        whole = alpha_budget.preregistration_share(self.turn, self.census)
        of_target = whole * alpha_budget.target_share(target, self.target)
        return of_target * weights[name] / sum(weights.values())

    def names(self, pool: Pool, model: int, horizon: int) -> bool:
        """Whether this was made for the scores that the model has now."""
        name = pool.models[model].name
        unscored = tested_scores.unpacked(pool, self.unscored.get(name, ""))
        return self.models.get(name) == tested_scores.checksum(pool, model, horizon, unscored) and (
            name in self.sampled or tested_scores.mostly_tested(pool, model, unscored)
        )


class Registered(NamedTuple):
    preregistration: Preregistration
    horizon: int
    """Rows from this position on arrived after it."""


@dataclass(frozen=True, eq=False)
class Study:
    """One model's test of one target."""

    stream: Stream
    share: float
    starts: Starts = ()
    pace: float | None = None

    @property
    def alpha(self) -> float:
        return self.share * (1 - self.stream.objective.confidence)


def registered(pool: Pool) -> list[Registered]:
    """The preregistrations that stand, by turn."""
    made = [
        Registered(Preregistration(**batch.plan[PLAN_KEY]), batch.horizon)
        for batch in pool.batches
        if PLAN_KEY in batch.plan
    ]
    return list({it.preregistration.turn: it for it in made}.values())


def studies(pool: Pool, objective: Objective, model: int) -> Iterator[Study]:
    """The model's studies of this target, and of higher ones, whose cuts meet it too."""
    for found in registered(pool):
        made, horizon = found
        if (
            made.measure == measure(objective)
            and made.names(pool, model, horizon)
            and tested_scores.covers(pool, horizon)
        ):
            for target in sorted({objective.value, max(objective.value, made.target)}):
                if alpha_budget.target_share(target, made.target):
                    yield study(pool, replace(objective, value=target), model, found)


def study(pool: Pool, objective: Objective, model: int, found: Registered) -> Study:
    # Files and uniform samples that were labelled beforehand are left out whole, which leaves
    # the rest uniform. Drawn rows were picked by their scores, so they must stay.
    made, name = found.preregistration, pool.models[model].name
    members, seen = np.ones(len(pool), dtype=bool), np.zeros(len(pool), dtype=bool)
    for first, last in made.labelled_files:
        members &= (pool.numbers < first) | (pool.numbers > last)
    for batch in _in_time_order(pool)[: made.earlier]:
        if batch.kind == "random":
            members[batch.rows] = False
        else:
            seen[pool.text_ids[batch.rows]] = True
    # A missed positive tells more than a caught one, so labels are worth more among unflagged
    # rows. This ratio is the best one where the cut flags half of the pool.
    thinning = min((1 / made.target - 1) ** 0.5, 1) if objective.kind == "recall" else 1
    stream = Stream(
        pool,
        objective,
        model,
        made.seed,
        found.horizon,
        members=members,
        seen=seen[pool.text_ids],
        unscored=tested_scores.unpacked(pool, made.unscored.get(name, "")),
        questions=pool.text_ids if made.held_out is None else pool.question_ids,
        held_out=made.held_out,
        thinning=thinning,
    )
    return Study(stream, made.share(objective.value, name), made.starts.get(name, ()), made.pace)


def next_turn(pool: Pool) -> int:
    """A preregistration that got no label has spent no alpha, and gives up its turn."""
    if not (made := registered(pool)):
        return 0
    last = made[-1].preregistration
    batches = _in_time_order(pool)[last.earlier :]
    return last.turn + any(pool.counted[batch.rows].any() for batch in batches)


def fixed_sample_share(pool: Pool) -> float:
    """The fixed-sample test's share of alpha, were a preregistration made now at the latest."""
    has_labels = any(batch.kind != "drawn" for batch in pool.batches)
    made = (it.preregistration.census for it in registered(pool))
    return next(made, alpha_budget.fixed_sample_share(has_labels))


def preregister(pool: Pool, objective: Objective, design: Design) -> Preregistration:
    """A new test. Its design may depend on every label so far, since none will count for it."""
    made = registered(pool)
    new = Preregistration(
        measure=measure(objective),
        target=objective.value,
        **_scores(pool, design.weights),
        seed=design.seed,
        earlier=len(_in_time_order(pool)),
        labelled_files=[
            pool.numbers[batch.rows[[0, -1]]].tolist()
            for batch in pool.batches
            if batch.kind == "whole"
        ],
        census=fixed_sample_share(pool),
        turn=next_turn(pool),
        held_out=design.held_out,
        weights=dict(design.weights),
        starts=dict(design.starts),
        pace=design.pace,
    )
    if new.turn < len(made):  # The rows that wait for an answer keep their places in the order.
        last = made[-1].preregistration
        return replace(new, seed=last.seed, earlier=last.earlier, held_out=last.held_out)
    return new


def renewal(pool: Pool, objective: Objective) -> Preregistration | None:
    """The last preregistration, extended to the rows that have arrived since, if it can be.

    No label sways it, since every choice stays as it was. So its order and its labels carry over.
    """
    if not (made := registered(pool)):
        return None
    last, horizon = made[-1]
    models = [index for index, model in enumerate(pool.models) if model.name in last.models]
    same_aim = (last.measure, last.target) == (measure(objective), objective.value)
    same_scores = len(models) == len(last.models) and all(
        last.names(pool, model, horizon) for model in models
    )
    if tested_scores.covers(pool, horizon) or not (same_aim and same_scores):
        return None
    return replace(last, turn=next_turn(pool), **_scores(pool, last.models))


def measure(objective: Objective) -> str:
    name = f"{objective.kind} of {objective.positive}"
    if objective.kind == "precision" and objective.prevalence:  # Recall is the same at any.
        return f"{name} at {objective.prevalence}"
    return name


def _scores(pool: Pool, names: Mapping[str, object]) -> dict[str, Any]:
    """The fields that identify the named models' scores."""
    models = {model.name: index for index, model in enumerate(pool.models) if model.name in names}
    records = {name: tested_scores.record(pool, model) for name, model in models.items()}
    return {
        "models": {name: checksum for name, (checksum, _) in records.items()},
        "unscored": {name: packed for name, (_, packed) in records.items() if packed},
        "sampled": [name for name, model in models.items() if pool.population(model).whole],
    }


def _in_time_order(pool: Pool) -> list[Batch]:
    """The batches whose order in time is known."""
    return [batch for batch in pool.batches if batch.kind != "whole"]
