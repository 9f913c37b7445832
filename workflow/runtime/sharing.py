"""One scorer for each identity, so that models with a part in common load and compute it once."""

import json
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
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


class SharedScorer(Scorer):
    """Stands for a scorer, and while its context is remembering, computes no row twice."""

    def __init__(self, scorer: Scorer, remembering: threading.Event) -> None:
        super().__init__(scorer.spec)
        self._scorer, self.batch_texts = scorer, scorer.batch_texts
        self._fingerprint: list[float] | None = None
        self._remembering, self._results = remembering, _Results()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_scorer"), name)  # Such as `embed`.

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        if self._fingerprint is None:
            self._fingerprint = self._scorer.fingerprint(tick)
        return self._fingerprint

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        if not self._remembering.is_set():
            return self._scorer.score_batch(items, tick)
        keys, results = self._keys(items), self._results
        if new := {
            k: item for k, item in zip(keys, items, strict=True) if k not in results.positions
        }:
            scores = self._scorer.score_batch(list(new.values()), tick)
            if len(scores.values) != len(new):
                return Scores(np.empty(0))  # `evaluate` names the fault.
            results.add(new, scores)
        return results.of(keys)

    def has_scored(self, items: Iterable[Item]) -> bool:
        return all(key in self._results.positions for key in self._keys(self.spec.to_read(items)))

    def forget(self) -> None:
        self._results = _Results()

    def _keys(self, items: Iterable[Item]) -> list[Hashable]:
        needs = self.spec.traits.needs
        return [(item[:3], *map(item.given.get, needs)) for item in items]


@dataclass(frozen=True, kw_only=True)
class SharedContext(Context):
    _scorers: dict[str, SharedScorer] = field(default_factory=dict)
    _remembering: threading.Event = field(default_factory=threading.Event)

    def scorer_for(self, spec: Spec) -> SharedScorer:
        if (key := _key(spec)) not in self._scorers:
            self._scorers[key] = SharedScorer(spec.build(self), self._remembering)
        return self._scorers[key]

    def has_scored(self, spec: Spec, items: Iterable[Item]) -> bool:
        """Whether scoring these items would compute nothing more."""
        scorer = self._scorers.get(_key(spec))
        return scorer is not None and scorer.has_scored(items)

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Within this block, which is for one caller at a time, no scorer computes a row twice."""
        self._remembering.set()
        try:
            yield
        finally:
            self._remembering.clear()
            for scorer in self._scorers.values():
                scorer.forget()


def _key(spec: Spec) -> str:
    asked = {name: value for name, value in spec.to_dict().items() if name not in spec.learned}
    return json.dumps(asked, sort_keys=True)
