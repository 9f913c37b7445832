"""How good each system is, whether one is better than another, and how that moved."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...db import rows
from ...errors import InputError
from ..common.arguments import number, text
from ..stats.pool import Floats, Pool
from ..stats.rates.result import MARGIN, Flip, Rates, SystemComparison
from .calibrating import Calibrating

if TYPE_CHECKING:
    from .history import History


class Systems(Calibrating):
    def groups(self) -> list[str]:
        """The names of the runs and groups, in the order of their first rows."""
        return [name for name in dict.fromkeys(rows.groups(self.store)) if name is not None]

    def rates(self) -> Rates:
        """The true share of right answers, overall and for each run or group, with intervals.

        Beside each is what the recommended model would say at its threshold, with no labels.
        """
        from ..stats.rates.rates import estimate_rates
        from ..stats.rates.sample import Sample

        pool, grader, passes = self._graded_pool()
        rates = estimate_rates(Sample(pool), self.objective.confidence, passes)
        return replace(rates, grader=grader)

    def compare(self, a: str, b: str, *, margin: float = MARGIN) -> SystemComparison:
        """Run or group `b` against `a`, paired by question. It may be called after every batch.

        The verdict is `same` once their rates are known to differ by less than `margin`, which
        is a share: 0.02 is two points.
        """
        from ..stats.rates.comparison import compare_systems
        from ..stats.rates.flips import flips
        from ..stats.rates.sample import Sample

        a, b, margin = text("a", a), text("b", b), number("margin", margin)
        if not 0 <= margin < 1:
            raise InputError(f"`margin=` is a share, such as 0.02 for two points, not {margin!r}.")
        pool, grader, passes = self._graded_pool()
        sample = Sample(pool)
        result = compare_systems(sample, a, b, self.objective.confidence, margin, passes)
        improved, regressed = map(self._with_ids, flips(sample, a, b))
        return replace(result, grader=grader, improved=improved, regressed=regressed)

    def history(self) -> "History":
        """How thresholds, verdicts and rates moved over the calibrations made so far."""
        from .history import read_history

        return read_history(self.store)

    def _graded_pool(self) -> tuple[Pool, str | None, Floats | None]:
        """The pool, the recommended model, and whether that passes each row (NaN if unscored)."""
        if not rows.count(self.store):
            raise InputError("The workspace has no rows. Start with `import_file(FILE)`.")
        pool = self.pool()
        if not np.isfinite(pool.scores).any():
            return pool, None, None
        calibration = self.calibrate()
        names, name = [model.name for model in pool.models], calibration.recommended
        if name not in names or (threshold := calibration.models[name].threshold) is None:
            return pool, None, None
        model = names.index(name)
        scores = pool.scores[:, model]
        passes = scores >= (-threshold if pool.models[model].distance else threshold)
        return pool, name, np.where(np.isnan(scores), np.nan, passes)

    def _with_ids(self, found: list[Flip]) -> tuple[Flip, ...]:
        ids = {row.number: row.id for row in self.rows([n for f in found for n in (f.a, f.b)])}
        return tuple(replace(flip, a_id=ids[flip.a], b_id=ids[flip.b]) for flip in found)
