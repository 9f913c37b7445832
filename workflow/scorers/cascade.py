"""The cascade in production: its costly model reads only the rows that the blend leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..stats.blend import BLEND
from ..stats.blend.cascade import Cascade
from .composite import CompositeScorer, CompositeSpec
from .protocol import Context, Identity, Item, Scorer, Scores, Tick


@dataclass(frozen=True)
class CascadeSpec(CompositeSpec):
    kind = "cascade"
    meaning = "is the blend's for the clear rows, and a costly model's for the rest"
    costly: str
    """Which of the inputs is asked. The other is the blend."""
    band: Cascade

    @classmethod
    def from_dict(cls, identity: Identity) -> Self:
        inputs, costly = cls.read_inputs(identity), identity["costly"]
        if inputs.keys() != {BLEND, costly}:
            raise ValueError("its parts do not add up")
        return cls(inputs, costly, Cascade(**{k: float(v) for k, v in identity["band"].items()}))

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "band": self.band.to_dict()}

    def build(self, context: Context) -> Scorer:
        return CascadeScorer(self, context)


class CascadeScorer(CompositeScorer):
    spec: CascadeSpec

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        band, blend = self.spec.band, self.part_scores(BLEND, items, tick).values
        escalated, costly = band.escalates(blend), np.full(len(items), np.nan)
        asked = [items[place] for place in np.flatnonzero(escalated).tolist()]
        costly[escalated] = self.part_scores(self.spec.costly, asked, tick).values
        return Scores(band.scores(blend, costly), {"escalated": escalated.astype(float)})

    def reason(self, item: Item) -> str | None:
        chance = self.part_scores(BLEND, [item], lambda: None).values
        if self.spec.band.escalates(chance)[0]:
            return f"The blend was unsure ({chance[0]:.0%}), so {self.spec.costly} decided."
        return self._parts[BLEND].reason(item)
