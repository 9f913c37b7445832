"""The blend in production: text features and its parts' scores, under fitted weights."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ..stats.blend.explanation import explain
from ..stats.blend.model import LENGTH, Blend
from ..stats.pool import Floats
from . import text_features
from .composite import CompositeScorer, CompositeSpec
from .protocol import Context, Identity, Item, Scorer, Scores, Tick


@dataclass(frozen=True)
class BlendSpec(CompositeSpec):
    kind = "blend"
    meaning = "is the chance of a match, from the words and other scores, fitted on your labels"
    weights: Blend
    features: str = text_features.VERSION

    @classmethod
    def from_dict(cls, identity: Identity) -> Self:
        if identity["features"] != text_features.VERSION:
            raise ValueError(f"its text features are {identity['features']!r}")
        return cls(cls.read_inputs(identity), Blend.from_dict(identity["weights"]))

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "weights": self.weights.to_dict()}

    def build(self, context: Context) -> Scorer:
        return BlendScorer(self, context)


class BlendScorer(CompositeScorer):
    spec: BlendSpec

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        return Scores(self.spec.weights.scores(self._inputs(items, tick)))

    def reason(self, item: Item) -> str | None:
        inputs = self._inputs([item.cleaned()], lambda: None)
        if not all(math.isfinite(values[0]) for values in inputs.values()) and inputs[LENGTH][0]:
            return None
        return explain(self.spec.weights, inputs, input_titles(self.spec.inputs)).sentence

    def _inputs(self, items: Sequence[Item], tick: Tick) -> dict[str, Floats]:
        """What the weights apply to, by name, for cleaned items."""
        features = text_features.text_features(item[:3] for item in items)
        found = dict(zip(text_features.FEATURES, features.T, strict=True))
        for name in self.spec.inputs:
            found |= named_inputs(name, self.part_scores(name, items, tick))
        return found


def named_inputs(model: str, scores: Scores) -> dict[str, Floats]:
    """A model's score and further outputs, under the names that a blend knows them by."""
    return {model: scores.values} | {
        f"{model}/{name}": each for name, each in scores.outputs.items()
    }


def input_titles(models: Iterable[str]) -> dict[str, str]:
    """Plain words for the inputs of a blend of these models."""
    from .cross_encoder import OUTPUTS

    titles = dict(text_features.FEATURES)
    for model in models:
        titles[model] = f"the score of {model}"
        titles |= {f"{model}/{name}": title for name, title in OUTPUTS.items()}
    return titles
