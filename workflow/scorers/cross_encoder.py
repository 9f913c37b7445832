"""`cross:ORG/NAME`: a model that reads the reference and the response together.

A natural language inference (NLI) model is asked whether each answer follows from the other. Any
other cross-encoder, such as one for semantic similarity, gives its own score for the pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from ..stats.label_model.inference import logistic
from ..stats.pool import Floats
from .cost import tokens_in
from .cross_encoder_passages import as_context, closest, passages
from .embedding import in_parallel
from .protocol import Context, Identity, Item, Options, Scorer, Scores, Spec, Tick, Traits

if TYPE_CHECKING:
    from .cross_encoder_model import CrossEncoderModel

READING = "passages-int8-1"
"""Names how rows are put to the model, in its identity. Change it whenever a score would."""

OUTPUTS = {
    "entails_reference": "the reference follows from the response",
    "entailed_by_reference": "the response follows from the reference",
    "allows_reference": "the response does not contradict the reference",
    "allowed_by_reference": "the reference does not contradict the response",
}
"""An NLI model's further outputs: the log odds of each statement."""

_FRAGMENT_WORDS = 7

Pair = tuple[str, str]


@dataclass(frozen=True)
class CrossEncoderSpec(Spec):
    kind = "cross"
    model: str
    reading: str = READING

    @classmethod
    def parse(cls, model: str, options: Options) -> Self:
        if (folder := Path(model).expanduser()).is_dir():
            return cls(str(folder.resolve()))
        return cls(model if "/" in model else f"cross-encoder/{model}")

    @classmethod
    def from_dict(cls, identity: Identity) -> Self:
        if identity["reading"] != READING:
            raise ValueError(f"it reads rows as {identity['reading']!r}")
        return cls(str(identity["model"]))

    @property
    def traits(self) -> Traits:
        return Traits(
            meaning="is how far the two answers agree, to a model that reads them together",
            lowest=0.0,
            highest=1.0,
            expense=2.0,
            slow=True,
            tokens_per_second=2500,
            reads_question=True,
        )

    def tokens(self, item: Item) -> int:
        return sum(tokens_in(text) + 2 for pair in inference_pairs(item) for text in pair)

    def build(self, context: Context) -> Scorer:
        return CrossEncoderScorer(self)


class CrossEncoderScorer(Scorer):
    spec: CrossEncoderSpec
    batch_texts = 2048

    def score_batch(self, items: Sequence[Item], tick: Tick) -> Scores:
        labels = self._model.labels
        if "entailment" in labels:
            return self._infer(items, labels, tick)
        # The best over the references, each by the mean over its parts.
        rows = [[passages("", text, item.response) for text in item.references] for item in items]
        found = iter(self._logits([pairs for row in rows for pairs in row], tick))
        odds = [max(_log_odds(next(found), -1).mean() for _ in row) for row in rows]
        return Scores(logistic(np.array(odds)).round(6))

    def fingerprint(self, tick: Tick = lambda: None) -> list[float]:
        # Loading may mean a download, which the user must be able to cancel.
        in_parallel(lambda scorer, _: scorer._model, [self], 1, tick)
        return self._model.fingerprint()

    def _infer(self, items: Sequence[Item], labels: list[str], tick: Tick) -> Scores:
        """The score is the mean chance, over both directions, of entailment and of no conflict."""
        entailment = labels.index("entailment")
        contradiction = labels.index("contradiction") if "contradiction" in labels else None
        odds = np.empty((len(items), len(OUTPUTS)))
        for row, logits in enumerate(self._logits(list(map(inference_pairs, items)), tick)):
            entails = _log_odds(logits, entailment)
            allows = entails if contradiction is None else -_log_odds(logits, contradiction)
            odds[row] = np.hstack([each.reshape(-1, 2).mean(axis=0) for each in (entails, allows)])
        outputs = dict(zip(OUTPUTS, odds.round(4).T, strict=True))
        return Scores(logistic(odds).mean(axis=1).round(6), outputs)

    def _logits(self, groups: list[list[Pair]], tick: Tick) -> list[Floats]:
        """(pairs, labels) for each group. A pair that recurs is read once."""
        distinct = list(dict.fromkeys(pair for pairs in groups for pair in pairs))
        found = dict(zip(distinct, self._model.logits(distinct, tick), strict=True))
        return [np.array([found[pair] for pair in pairs]) for pairs in groups]

    @cached_property
    def _model(self) -> "CrossEncoderModel":
        from .cross_encoder_model import CrossEncoderModel

        return CrossEncoderModel(self.spec.model)


def inference_pairs(item: Item) -> list[Pair]:
    """Premises and hypotheses: for each part of the closest reference, there and back again."""
    context, reference = as_context(item.question), closest(item.references, item.response)

    def pair(premise: str, hypothesis: str) -> Pair:
        if not context:
            return premise, hypothesis
        if len(hypothesis.split()) < _FRAGMENT_WORDS:  # A name or a date alone states nothing.
            hypothesis = f"The answer is {hypothesis.rstrip('.')}."
        return f"Question: {context}Answer: {premise}", hypothesis

    parts = passages(context, reference, item.response)
    return [each for wanted, given in parts for each in (pair(given, wanted), pair(wanted, given))]


def _log_odds(logits: Floats, label: int) -> Floats:
    """Of one label against the others. A lone logit is its own log odds."""
    others = np.delete(logits, label, axis=1)
    return logits[:, label] - (np.logaddexp.reduce(others, axis=1) if others.size else 0)
