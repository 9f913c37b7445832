"""One scorer for each identity, so that models with a part in common load and compute it once."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..scorers.protocol import Context, Item, Scorer, Scores, Spec, Tick
from ..stats.pool import Floats


class _Results:
    """What one scorer has computed, by row."""

    def __init__(self) -> None:
        self.positions: dict[Hashable, int] = {}
        self._values: Floats = np.empty(0)
        self._outputs: dict[str, Floats] = {}

    def add(self, keys: Iterable[Hashable], scores: Scores) -> None:
        old, new = len(self._values), len(scores.values)
        self.positions.update(zip(keys, range(old, old + new), strict=True))
        self._values = np.concatenate([self._values, scores.values])
        for name in {**self._outputs, **scores.outputs}:
            before = self._outputs.get(name, np.full(old, np.nan))
            added = scores.outputs.get(name, np.full(new, np.nan))
            self._outputs[name] = np.concatenate([before, added])

    def of(self, keys: Iterable[Hashable]) -> Scores:
        rows = [self.positions[key] for key in keys]
        return Scores(self._values[rows], {name: own[rows] for name, own in self._outputs.items()})


_REMEMBERED: ContextVar[defaultdict[Scorer, _Results]] = ContextVar("remembered")


@contextmanager
def remembering() -> Iterator[None]:
    """Within this block, on this thread, no shared scorer computes a row twice. Blocks may nest."""
    token = _REMEMBERED.set(_REMEMBERED.get(defaultdict(_Results)))
    try:
        yield
    finally:
        _REMEMBERED.reset(token)


class SharedScorer(Scorer):
    """Stands for a scorer that several models use."""

    def __init__(self, scorer: Scorer) -> None:
        super().__init__(scorer.spec)
        self._scorer, self.batch_texts = scorer, scorer.batch_texts
        self._fingerprint: list[float] | None = None

    def reason(self, item: Item) -> str | None:
        return self._scorer.reason(item)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_scorer"), name)  # Such as `embed`.

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        if self._fingerprint is None:
            self._fingerprint = self._scorer.fingerprint(tick)
        return self._fingerprint

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        keys, results = self._keys(items), self._results()
        if new := {
            k: item for k, item in zip(keys, items, strict=True) if k not in results.positions
        }:
            scores = self._scorer.score_batch(list(new.values()), tick)
            if len(scores.values) != len(new):
                return Scores(np.empty(0))  # `evaluate` names the fault.
            results.add(new, scores)
        return results.of(keys)

    def has_scored(self, items: Iterable[Item]) -> bool:
        known = self._results().positions
        return all(key in known for key in self._keys(self.spec.to_read(items)))

    def _results(self) -> _Results:
        return _REMEMBERED.get(defaultdict(_Results))[self]

    def _keys(self, items: Iterable[Item]) -> list[Hashable]:
        needs = self.spec.traits.needs
        return [(item[:3], *map(item.given.get, needs)) for item in items]


@dataclass(frozen=True, kw_only=True)
class SharedContext(Context):
    _scorers: dict[str, SharedScorer] = field(default_factory=dict)

    def scorer_for(self, spec: Spec) -> SharedScorer:
        if (key := _key(spec)) not in self._scorers:
            self._scorers[key] = SharedScorer(spec.build(self))
        return self._scorers[key]

    def has_scored(self, spec: Spec, items: Iterable[Item]) -> bool:
        """Whether scoring these items would compute nothing more."""
        scorer = self._scorers.get(_key(spec))
        return scorer is not None and scorer.has_scored(items)


def _key(spec: Spec) -> str:
    asked = {name: value for name, value in spec.to_dict().items() if name not in spec.learned}
    return json.dumps(asked, sort_keys=True)
