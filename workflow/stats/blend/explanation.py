"""What a blend leans on, why it scored a row as it did, and what a cascade saves."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...common.wording import digits
from ..pool import Floats
from .cascade import Band, FittedCascade
from .model import LENGTH, Blend

_REASONS = 3
_TRUSTED_ERROR_RATIO = 0.9


@dataclass(frozen=True)
class Influence:
    name: str
    title: str
    weight: float
    """The change in log odds for one standard deviation of the input."""
    share: float
    """Of all the weights, whatever their signs."""


@dataclass(frozen=True)
class Reason:
    name: str
    title: str
    value: float | None
    push: float
    """Log odds towards a match, against an average row."""


@dataclass(frozen=True)
class Explanation:
    chance: float
    reasons: list[Reason]
    """The strongest first."""
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class CascadeOption:
    share_sent: float
    error: float
    cost: float | None
    """US dollars for 1,000 rows, where the price is known."""


@dataclass(frozen=True)
class Tradeoff:
    model: str
    options: list[CascadeOption]
    """From sending no row to sending all."""
    chosen: CascadeOption
    model_alone: CascadeOption
    model_cut: float
    model_operator: str
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def influences(blend: Blend, titles: Mapping[str, str]) -> list[Influence]:
    weights = {name: term.weight * term.spread for name, term in blend.terms.items()}
    total = sum(map(abs, weights.values())) or 1
    found = (Influence(n, titles.get(n, n), w, abs(w) / total) for n, w in weights.items())
    return sorted(found, key=lambda influence: -influence.share)


def explain(blend: Blend, inputs: Mapping[str, Floats], titles: Mapping[str, str]) -> Explanation:
    """`inputs` hold one row, which has them all."""
    if inputs[LENGTH][0] == 0:
        return Explanation(0.0, [], "The response is blank, so it cannot match.")
    reasons = [
        Reason(name, titles.get(name, name), float(inputs[name][0]), term.push(inputs[name]).item())
        for name, term in blend.terms.items()
    ]
    reasons.sort(key=lambda reason: -abs(reason.push))
    chance = float(blend.scores(inputs)[0])
    sentence = f"The chance of a match is {chance:.0%}."
    for side, sign in (("For", 1), ("Against", -1)):
        named = [
            f"{'high' if each.value > blend.terms[each.name].centre else 'low'} on “{each.title}”"
            for each in reasons[:_REASONS]
            if each.value is not None and np.sign(each.push) == sign
        ]
        sentence += f" {side}: {'; '.join(named)}." if named else ""
    return Explanation(chance, reasons, sentence)


def tradeoff(fitted: FittedCascade, price: float | None) -> Tradeoff:
    """`price` is what the costly model charges for 1,000 rows."""

    def option(band: Band) -> CascadeOption:
        return CascadeOption(*band, None if price is None else price * band.share_sent)

    options, chosen = list(map(option, fitted.bands)), option(fitted.chosen)
    model, blend, alone = fitted.model, options[0], options[-1]
    operator, cut = ">=" if fitted.cascade.scale > 0 else "<=", fitted.cascade.cut
    sentence = f"Alone, {model} errs on about {alone.error:.0%} of rows at {operator} {digits(cut)}"
    if alone.error < _TRUSTED_ERROR_RATIO * blend.error:
        sentence += f", fewer than the blend's {blend.error:.0%}. "
    else:
        sentence += f", so it is no clear gain on the blend's {blend.error:.0%}. "
    sentence += (
        f"The cascade asks it about {chosen.share_sent:.0%} of rows and errs on about "
        f"{chosen.error:.0%}, which saves {1 - chosen.share_sent:.0%} of the calls"
    )
    if price:
        sentence += f", or ${price * (1 - chosen.share_sent):.2g} for every 1,000 rows"
    return Tradeoff(model, options, chosen, alone, cut, operator, f"{sentence}.")
