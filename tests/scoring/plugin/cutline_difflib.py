from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from cutline import Scorer, Scores, Spec, Traits


@dataclass(frozen=True)
class DifflibSpec(Spec):
    kind = "difflib"
    model: str  # What follows the colon: `ratio` or `quick_ratio`.

    @property
    def traits(self):
        return Traits(meaning="is the share of characters in common", lowest=0, highest=1)

    def build(self, context):
        return DifflibScorer(self)


class DifflibScorer(Scorer):
    def score_batch(self, items, tick):
        ratio = getattr(SequenceMatcher, self.spec.model)
        best = [
            max(ratio(SequenceMatcher(None, text, item.response)) for text in item.references)
            for item in items
        ]
        return Scores(np.array(best))
