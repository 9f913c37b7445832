"""Fitting the blend: a logistic regression on standardised inputs, with an informative prior."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from ..label_model.inference import logistic
from ..label_model.model import evidence
from ..pool import Floats, Ints, Pool
from .model import LENGTH, Blend, Term
from .regression import Fit, fit_logistic

_PRIORS = {
    "words": (1.6, 0.2),
    "answer": (0.6, 0.4),
    "style": (0.0, 0.5),
    "lexical": (0.2, 0.2),
    "free": (0.4, 0.4),
    "output": (1.4, 0.55),
    "given": (1.5, 1.2),
}
"""For each family of inputs: the weight that its members share out, and each one's standard
deviation, in log odds for one standard deviation of the input."""
_INTERCEPT_SPREAD = 2.0
_COMMON_SPREAD, _FAMILY_SPREAD = 0.6, 0.8
"""All the weights may be greater or smaller together, and so may a family's, by about these
factors of their means. A family that tells nothing in some file can thus drop out as one."""
_LEAST_SPREAD = 0.1
"""For text features: one that seldom varies gets no leverage from its rarity."""
_MOST_LABELS = 10_000


class FittedBlend(NamedTuple):
    blend: Blend
    scores: Floats
    """(n,). The rows that it was fitted on have their leave-one-out scores."""


def fit_blend(pool: Pool, *, distil: bool = False) -> FittedBlend | None:
    """Fit the labels that count. None where no input varies. With no labels it is the prior.

    With `distil`, the pool's other scores, such as a judge's, teach it without becoming inputs.
    """
    inputs = pool.blend_inputs
    if LENGTH not in inputs:
        return None
    usable = inputs[LENGTH] > 0
    for values in inputs.values():
        usable &= np.isfinite(values)
    sample = np.flatnonzero(usable & pool.subsample)
    families = {name: _family(pool, name) for name in inputs}
    scales = {
        name: _scale(values[sample].astype(float), families[name])
        for name, values in inputs.items()
        if len(sample) and np.ptp(values[sample])
    }
    if not scales.keys() - {LENGTH}:
        return None

    rows = evidence(pool, pool.counted & usable)
    rows = rows[:: len(rows) // _MOST_LABELS + 1]
    design = partial(_design, inputs, scales)
    distances = {model.name for model in pool.models if model.distance}
    signs = [-1 if name in distances else 1 for name in scales]
    kinds = [families[name] for name in scales]
    if distil and (teachers := _teachers(pool, sample)):
        joint = _prior(kinds + ["given"] * len(teachers), signs + [1] * len(teachers))
        extra = np.column_stack(teachers)
        teacher = fit_logistic(np.hstack([design(rows), extra[rows]]), pool.labels[rows], *joint)
        fit = _distil(teacher, design(sample), extra[sample], design(rows), extra[rows])
    else:
        fit = fit_logistic(design(rows), pool.labels[rows], *_prior(kinds, signs))
    terms = {
        name: Term(*(float(f"{n:.7g}") for n in scale._replace(weight=weight * scale.weight)))
        for (name, scale), weight in zip(scales.items(), fit.weights[1:], strict=True)
    }
    blend = Blend(round(float(fit.weights[0]), 6), terms)

    left_out = np.full(len(pool), np.nan)  # By text, since copies of a row share its label.
    left_out[pool.text_ids[rows]] = logistic(fit.left_out).round(9)
    left_out = np.where(usable, left_out[pool.text_ids], np.nan)
    return FittedBlend(blend, np.where(np.isnan(left_out), blend.scores(inputs), left_out))


def _design(inputs: Mapping[str, Floats], scales: Mapping[str, Term], rows: Ints) -> Floats:
    columns = (scale.push(inputs[name][rows]) for name, scale in scales.items())
    return np.column_stack([np.ones(len(rows)), *columns])


def _teachers(pool: Pool, sample: Ints) -> list[Floats]:
    """The standardised scores of the models that are no inputs. A missing one is the mean."""
    found = []
    for place, model in enumerate(pool.models):
        scores = pool.scores[:, place]
        known = scores[sample][np.isfinite(scores[sample])]
        outside = not (model.fitted or model.name in pool.blend_inputs)
        if outside and len(known) and np.ptp(known) and pool.population(place).whole:
            found.append(np.nan_to_num(_scale(known, "given").push(scores)))
    return found


def _distil(
    teacher: Fit, design: Floats, extra: Floats, fitted: Floats, fitted_extra: Floats
) -> Fit:
    """Fit the inputs alone to a teacher's chances on a uniform sample (Hinton et al. 2015).

    Rows are drawn for labelling by all their scores. Those where a judge disagrees with the words
    are thus over-represented, which would mislead a fit that cannot see the judge.
    """
    size = design.shape[1]
    chances = logistic(np.hstack([design, extra]) @ teacher.weights)
    student = fit_logistic(design, chances, teacher.weights[:size], np.eye(size))
    pull = np.hstack([fitted, fitted_extra]) @ teacher.weights - teacher.left_out
    return student._replace(left_out=fitted @ student.weights - pull)


def _family(pool: Pool, name: str) -> str:
    for model in pool.models:
        if name == model.name:
            return "lexical" if not model.expense else "free" if model.expense < 3 else "given"
    prefix = name.partition("/")[0]
    return prefix if prefix in ("words", "answer", "style") else "output"


def _scale(values: Floats, family: str) -> Term:
    """The term that standardises an input. A few wild scores are held to the others' range."""
    if family in ("words", "answer", "style"):
        spread = max(float(values.std()), _LEAST_SPREAD)
        return Term(1 / spread, float(values.mean()), 0.0, 1.0, spread)
    low, high = np.quantile(values, [0.002, 0.998])
    if low == high:
        low, high = values.min(), values.max()
    held = values.clip(low, high)
    spread = max(float(held.std()), 0.1 * (high - low))
    return Term(1 / spread, float(held.mean()), low, high, spread)


def _prior(families: list[str], signs: list[int]) -> tuple[Floats, Floats]:
    """The mean and covariance of the intercept and the weights."""
    sizes = Counter(families)
    mean = np.append(0.0, np.multiply(signs, [_PRIORS[f][0] / sizes[f] for f in families]))
    spreads = np.array([_INTERCEPT_SPREAD, *(_PRIORS[family][1] for family in families)])
    names = np.array(["", *families])
    together = _COMMON_SPREAD**2 + _FAMILY_SPREAD**2 * (names[:, None] == names)
    return mean, np.diag(spreads**2) + together * np.outer(mean, mean)
