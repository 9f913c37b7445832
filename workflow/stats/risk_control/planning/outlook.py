"""Where each model stands under a guaranteed target: its certificate, and what lies ahead."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ....common.wording import listed
from ...metrics import Counts
from ...objective import Objective
from ...pool import UNLABELLED, Floats, Pool
from ..proof import tested_scores
from ..proof.certificate import Certificate, certify
from ..proof.fixed_sample_test import ScoreRecord
from ..proof.preregistration import Design, measure, next_turn, registered
from .design import choose_design
from .draw import AFFORDABLE, CLEAR_GAIN, spread_share
from .forecast import Forecast, forecast, merit
from .opening import candidates, open_studies
from .pilot import pilot_labels_left
from .sight import nearer_target, proof_in_sight


@dataclass(frozen=True)
class Outlook:
    """Only the certificate is a promise. The rest are estimates."""

    certificate: Certificate | None = None
    labels_needed: int | None = None
    """About how many more labels would certify a first cut, or a clearly better one."""
    unreachable: bool = False
    """Credibly, no useful cut meets the target."""
    secured: float = 0.0
    """The certified cut's recall under a precision target, and its precision under a recall one."""
    prospect: float = 0.0
    """What `secured` would likely come to with an affordable number of labels."""
    favoured: bool = True
    """False for a model with so little of alpha that labels go to it only on good prospects."""
    nearer_target: Objective | None = None
    """Where no proof is in sight, the strictest target for which one is."""
    obstacle: str | None = None
    """A clause on why no number of labels would certify this model."""

    def tempered(self, samples: Counts, objective: Objective, pool: Pool) -> "Outlook":
        """With no call for labels if the posterior `samples` of the curve show no proof ahead."""
        if self.certificate or self.obstacle:
            return self
        hopeful = not self.unreachable and (self.favoured or self.prospect > 0)
        if hopeful and proof_in_sight(samples, objective, pool):
            return self
        nearer = nearer_target(samples, objective, pool)
        return replace(self, labels_needed=None, prospect=0.0, nearer_target=nearer)


def outlooks(
    pool: Pool, objective: Objective, chance: Floats, tested: tuple[ScoreRecord, ...] = ()
) -> dict[str, Outlook]:
    """By model. `chance` is each row's predicted chance of a match."""
    target = objective.tested

    def design(models: list[int]) -> Design:
        return choose_design(pool, target, models, chance, seed=1)

    def forecasts(models: list[int]) -> dict[int, Forecast]:
        opened = open_studies(pool, target, models, design, freeze=False)
        return {it.stream.model: forecast(it, chance) for it in opened.studies}

    served = forecasts(models) if (models := candidates(pool, target)) else {}
    found = {model.name: Outlook() for model in pool.models}
    for index in pool.served(None):
        model = pool.models[index]
        if model.fitted and model.name != tested_scores.BLEND:
            found[model.name] = Outlook(obstacle="it is refitted whenever labels arrive")
            continue
        # A model that labels are not spent on is forecast as if it had been named.
        ahead = served.get(index) or forecasts([index])[index]
        outlook = _outlook(pool, target, ahead, certify(pool, objective, index, tested), chance)
        if index not in served and not outlook.certificate and objective.model is None:
            outlook = Outlook(obstacle="labels go to other models unless it is named")
        most = max((it.alpha for it in served.values()), default=0)
        favoured = index not in served or ahead.alpha >= most or not registered(pool)
        found[model.name] = replace(outlook, favoured=favoured)
    return found


def lapses(pool: Pool, objective: Objective, found: dict[str, Outlook]) -> Iterator[str]:
    """Notes on the uncertified models whose test of this measure no longer stands."""
    reasons: dict[str, str | None] = {}
    for made, horizon in registered(pool)[: next_turn(pool)]:
        for index, model in enumerate(pool.models):
            if made.measure != measure(objective.tested) or model.name not in made.models:
                continue
            reasons[model.name] = None
            if not tested_scores.covers(pool, horizon):
                reasons[model.name] = (
                    "over a tenth of the rows have arrived since. The next batch renews the test"
                )
            elif not made.names(pool, index, horizon):
                reasons[model.name] = (
                    "the scores have changed since it began. The next batch begins a new test"
                )
    for reason in dict.fromkeys(filter(None, reasons.values())):
        names = [n for n, why in reasons.items() if why == reason and not found[n].certificate]
        if names:
            yield f"The test of {listed(names)}, with any certificate, has lapsed: {reason}."
    given = [batch.horizon for batch in pool.batches if batch.kind != "drawn"]
    certified = any(it.certificate for it in found.values())
    if given and not (certified or registered(pool) or tested_scores.covers(pool, max(given))):
        yield "Imported labels certify nothing once over a tenth of the rows came after them."
    frozen = any(tested_scores.BLEND in batch.plan for batch in pool.batches)
    blend = found.get(tested_scores.BLEND)
    if given and frozen and blend and not blend.certificate:
        yield "The imported labels have now fitted the blend, so only drawn rows can certify it."


def _outlook(
    pool: Pool, target: Objective, ahead: Forecast, certificate: Certificate | None, chance: Floats
) -> Outlook:
    prospect = ahead.within(AFFORDABLE)
    if certificate is None:
        if ahead.unreachable:
            return Outlook(unreachable=True)
        return Outlook(labels_needed=_labels(pool, target, ahead.costs.min()), prospect=prospect)
    secured = float(merit(certificate.stream, chance)[certificate.index])
    cost = ahead.costs[ahead.merit >= secured + CLEAR_GAIN].min(initial=np.inf)
    needed = _labels(pool, target, cost) if cost <= AFFORDABLE else None
    return Outlook(certificate, needed, secured=secured, prospect=max(prospect, secured))


def _labels(pool: Pool, target: Objective, cost: float) -> int | None:
    """Rows that wait for an answer, and `cost` new ones with those that a batch adds."""
    if math.isinf(cost):  # The forecast sees no end. As many again will show which way it goes.
        cost = max(len(np.unique(pool.text_ids[pool.counted])), 50)
    unlabelled = pool.labels == UNLABELLED
    waiting = len(np.unique(pool.text_ids[unlabelled & pool.chosen]))
    labels = max(waiting, pilot_labels_left(pool, target)) + cost / (1 - spread_share(target))
    left = len(np.unique(pool.text_ids[unlabelled]))
    return min(10 * max(math.ceil(labels / 10), 1), left) or None
