"""What the blend and the cascade share: they are made of other models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .protocol import Context, Identity, Item, Scorer, Scores, Spec, Tick, Traits
from .registry import spec_of

_FEATURES_EXPENSE = 0.5
"""The text features take several times as long as a lexical score."""


@dataclass(frozen=True)
class CompositeSpec(Spec):
    meaning: ClassVar[str]
    inputs: Mapping[str, Spec]
    """Its parts, by their names in the workspace. Imported ones must come with each item."""

    @staticmethod
    def read_inputs(identity: Identity) -> dict[str, Spec]:
        return {name: spec_of(part) for name, part in identity["inputs"].items()}

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "model": self.kind} | super().to_dict()

    @property
    def parts(self) -> tuple[Spec, ...]:
        return tuple(self.inputs.values())

    @property
    def traits(self) -> Traits:
        own = {name: part.traits for name, part in self.inputs.items()}
        needs = (n for name, t in own.items() for n in (t.needs if t.computed else (name,)))
        return Traits(
            meaning=self.meaning,
            lowest=0.0,
            highest=1.0,
            expense=max([_FEATURES_EXPENSE, *(traits.expense for traits in own.values())]),
            paid=any(traits.paid for traits in own.values()),
            slow=True,
            runs_code=any(traits.runs_code for traits in own.values()),
            needs=tuple(dict.fromkeys(needs)),
            reads_question=True,
        )

    def tokens(self, item: Item) -> int:
        """Those that may be charged for, at most."""
        return sum(part.tokens(item) for part in self.parts if part.traits.paid)

    def price(self, tokens: float) -> float | None:
        """At the dearest part's rate."""
        prices = [part.price(tokens) for part in self.parts]
        return None if None in prices else max(filter(None, prices), default=0.0)


class CompositeScorer(Scorer):
    batch_texts = 2048

    def __init__(self, spec: CompositeSpec, context: Context) -> None:
        super().__init__(spec)
        self._parts = {
            name: context.scorer_for(part)
            for name, part in spec.inputs.items()
            if part.traits.computed
        }

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        return [value for part in self._parts.values() for value in part.fingerprint(tick)]

    def part_scores(self, name: str, items: Sequence[Item], tick: Tick) -> Scores:
        """Computed, or for an imported part taken from the items."""
        if name in self._parts:
            return self._parts[name].evaluate(items, tick)
        return Scores(np.array([item.given.get(name, np.nan) for item in items], dtype=float))
