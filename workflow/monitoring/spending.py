"""Keeping what is sent to a server small, unless the user has accepted the cost."""

from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from ..importing.chunk import Chunk
from ..runtime.threshold import Threshold
from ..scorers.cost import dollars
from ..scorers.protocol import Item
from .intake import Intake

_UNASKED_TOKENS = 1_000_000
_UNASKED_DOLLARS = 0.25
_UNASKED_PROMPT_TOKENS = 200_000
"""For a model of unknown price that does more than embed, and so may cost a hundred times more."""


class Bill:
    """What scoring some rows would cost with each of the paid ones among `models`."""

    def __init__(self, models: Iterable[Threshold]) -> None:
        self.paid = [model for model in models if model.spec.traits.paid]
        self._tokens = dict.fromkeys(self.paid, 0)
        self._costs: dict[Threshold, float | None] = dict.fromkeys(self.paid, 0.0)

    def add(self, items: Sequence[Item]) -> None:
        for model in self.paid:
            estimate, cost = model.spec.estimate(items), self._costs[model]
            self._tokens[model] += estimate.tokens
            self._costs[model] = (
                None if cost is None or estimate.cost is None else cost + estimate.cost
            )

    def too_large(self) -> list[Threshold]:
        return [model for model in self.paid if not self._is_small(model)]

    def refusal(self) -> InputError:
        costs = (
            f"{model.name} would read up to about {self._tokens[model]:,} tokens, for "
            f"{dollars(self._costs[model])}"
            for model in self.too_large()
        )
        return InputError(f"{'; '.join(costs)}. No row was sent; accept the cost with `yes=True`.")

    def _is_small(self, model: Threshold) -> bool:
        tokens, cost = self._tokens[model], self._costs[model]
        if cost is None and not model.spec.traits.cosine:
            return tokens <= _UNASKED_PROMPT_TOKENS
        return tokens <= _UNASKED_TOKENS and (cost or 0) <= _UNASKED_DOLLARS


def affordable(
    intake: Intake, chunks: Iterator[Chunk], models: Iterable[Threshold]
) -> Iterator[Chunk]:
    """Read ahead, so that nothing is sent before it is known to cost little.

    An optional model that would cost more is left out, and a required one raises `InputError`.
    """
    bill, held, refused = Bill(models), [], False
    for chunk in chunks if bill.paid else ():
        bill.add(intake.items(chunk))
        refused = any(model.name in intake.required for model in bill.too_large())
        held += [] if refused else [chunk]
    if refused:
        raise bill.refusal()
    for model in bill.too_large():
        intake.leave_out(model.name, "it decides nothing, and its cost would need `yes=True`.")
    return iter(held) if bill.paid else chunks
