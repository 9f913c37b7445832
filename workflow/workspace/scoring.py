"""Scoring a workspace's rows."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...db import batches, scores, vectors
from ...db.records import Row
from ...errors import InputError
from ..common import arguments
from ..common.progress import Progress, silent
from ..scorers.endpoint import Access
from ..scorers.protocol import Context, Options
from ..scoring import upkeep
from .base import File
from .calibrating import BATCH_SIZE, Calibrating

if TYPE_CHECKING:
    from ..scoring.plan import ScoringPlan
    from ..scoring.run import Scored

_LONGEST_TIMEOUT = 86_400


class Scoring(Calibrating):
    def __init__(self, path: File | None = None) -> None:
        super().__init__(path)
        upkeep.rescore_corrected(self.store)

    def score(
        self,
        *models: str | Callable[..., Any],
        yes: bool = False,
        name: str | None = None,
        dimensions: int | None = None,
        prefix: str = "",
        base_url: str | None = None,
        timeout: float = Access.timeout,
        all_rows: bool = False,
        refresh: bool = False,
        trust_code: bool = False,
        progress: Progress = silent,
    ) -> "Scored":
        """Score the rows that lack a score.

        Args:
            models: each a `KIND:MODEL`, the name of a model in the workspace, or a function of
                `question`, `references` and `response` that returns a number. With none: the free
                defaults, and the models that the workspace has.
            yes: accept the cost of paid models. `plan_scoring` tells it.
            name: the name for the scores of a single model.
            dimensions: ask an embedding model for shorter vectors.
            prefix: what an embedding model expects before every text, such as "query: ".
            base_url: a server that needs no key.
            timeout: seconds to wait for a server's answer.
            all_rows: score every row of a large file, not a sample.
            refresh: check whether each model has changed, and if so replace its scores.
            trust_code: run the Python code that the workspace's own models name.
            progress: called with the task, how much of it is done, and its size.
        """
        plan = self.plan_scoring(
            *models,
            name=name,
            dimensions=dimensions,
            prefix=prefix,
            base_url=base_url,
            timeout=timeout,
            all_rows=all_rows,
            refresh=refresh,
            trust_code=trust_code,
        )
        return self.run_scoring(plan, yes=yes, progress=progress)

    def plan_scoring(
        self,
        *models: str | Callable[..., Any],
        name: str | None = None,
        dimensions: int | None = None,
        prefix: str = "",
        base_url: str | None = None,
        timeout: float = Access.timeout,
        all_rows: bool = False,
        refresh: bool = False,
        trust_code: bool = False,
    ) -> "ScoringPlan":
        """What `score` would do and cost with the same arguments. Nothing is sent or stored."""
        from ..labelling import guidelines
        from ..scoring.planning import plan

        for model in models:
            if not (isinstance(model, str) or callable(model)):
                raise InputError(
                    f"A model must be a name or a function, not {model!r:.60}. "
                    "Give several as separate arguments."
                )
        if name is not None and not arguments.text("`name=`", name).strip():
            raise InputError("`name=` cannot be blank.")
        if not 0 < (timeout := arguments.number("`timeout=`", timeout)) <= _LONGEST_TIMEOUT:
            raise InputError(f"`timeout=` must be a positive number of seconds, not {timeout}.")
        if dimensions is not None:
            dimensions = arguments.whole_number("`dimensions=`", dimensions, 1)
        if base_url is not None:
            base_url = arguments.text("`base_url=`", base_url)
        wording = guidelines.read(self.store)
        options = Options(
            dimensions=dimensions,
            prefix=arguments.text("`prefix=`", prefix),
            base_url=base_url,
            name=name or "",
            question=wording.question,
            guidelines=wording.guidelines,
        )
        context = Context(
            access=Access(base_url, timeout), trust_code=_switch("trust_code", trust_code)
        )
        all_rows, refresh = _switch("all_rows", all_rows), _switch("refresh", refresh)
        return plan(self.store, models, options, context, all_rows=all_rows, refresh=refresh)

    def run_scoring(
        self, plan: "ScoringPlan", *, yes: bool = False, progress: Progress = silent
    ) -> "Scored":
        """Carry out a plan from `plan_scoring`. `yes` accepts the cost that it showed."""
        from ..scoring.plan import ScoringPlan
        from ..scoring.run import run

        if not isinstance(plan, ScoringPlan):
            raise InputError(f"A plan must come from `plan_scoring()`, not be {plan!r:.60}.")
        if not callable(progress):
            raise InputError(f"`progress=` must be a function, not {progress!r:.60}.")
        return run(self.store, plan, _switch("yes", yes), progress)

    def sample(self, n: int = BATCH_SIZE, *, seed: int = 0) -> list[Row]:
        """Draw the next rows to label. Fewer come back when fewer are left to ask about.

        Free models that cover only a sample of a large file score the drawn rows too.
        """
        drawn = super().sample(n, seed=seed)
        if drawn:
            upkeep.score_drawn(self.store, batches.read(self.store)[-1].rows)
        return drawn

    def forget(self, model: str) -> None:
        """Drop a model's scores and its pinned threshold. The labels stay."""
        with self.store.writing():
            self._check_model(model)
            if model not in [stored.name for stored in scores.models(self.store)]:
                raise InputError(f"{model} is fitted on the labels, and has no scores to forget.")
            if self.objective.model == model:
                self.adjust_objective(model=None)
            scores.remove(self.store, model)

    def cache_usage(self) -> list[vectors.Usage]:
        """How many vectors or replies are cached for each model, and their bytes."""
        return vectors.usage(self.store)

    def clear_cache(self) -> None:
        """Drop the cached vectors and replies, and shrink the file. Scores and labels stay."""
        vectors.clear(self.store)
        self.store.compact()


def _switch(name: str, value: object) -> bool:
    """A text such as "no" is true to Python, and must not accept a cost or trust code."""
    if not (isinstance(value, int) or type(value).__name__ in ("bool", "bool_")):
        raise InputError(f"`{name}=` must be True or False, not {value!r:.60}.")
    return bool(value)
