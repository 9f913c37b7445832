"""Choosing what the blend and the cascade are made of, and asking how they decide."""

from typing import TYPE_CHECKING

import numpy as np

from ...db import batches, rows, settings
from ...errors import InputError
from ..common.arguments import text
from ..stats.blend import BLEND, CASCADE
from .base import WorkspaceBase

if TYPE_CHECKING:
    from ..stats.blend.explanation import Explanation, Influence, Tradeoff

_PRICED_ROWS = 200


class Blending(WorkspaceBase):
    def set_blend(self, *models: str) -> None:
        """Choose the models that the blend weighs, beside the words of the texts.

        By default those are all that Cutline computes at no charge. Imported and paid models
        that are named join them, and naming free ones leaves the other free ones out. With no
        name, the default returns.
        """
        if self.objective.guaranteed and any(BLEND in b.plan for b in batches.read(self.store)):
            raise InputError(
                f"The blend is frozen while labels test it for {self.objective.spec}. "
                "It can be changed under an objective that carries no guarantee."
            )
        self._choose(BLEND, list(models), models)

    def set_cascade(self, model: str | None) -> None:
        """Add the model `cascade`, which asks `model` only where the blend is unsure.

        `model` is any that has scores, such as a judge. None removes the cascade.
        """
        self._choose(CASCADE, model, () if model is None else (model,))

    def blend_weights(self) -> "list[Influence]":
        """What the blend leans on, the most first. Empty where there is no blend."""
        from ..stats.blend.explanation import influences

        blend = self._fitted()[0].blend
        return influences(blend, self._titles()) if blend else []

    def explain(self, row_id: str | int) -> "Explanation":
        """Why the blend gives a row the chance of a match that it does."""
        from ..stats.blend.explanation import explain

        if (number := rows.numbers_of(self.store, [str(row_id)]).get(str(row_id))) is None:
            raise InputError(f"No row has the id {row_id!r}.")
        pool, blend, _ = self._fitted()[0]
        if not blend:
            raise InputError("There is no blend yet. Run `score()` first.")
        place = np.flatnonzero(pool.numbers == number)
        inputs = {name: values[place] for name, values in pool.blend_inputs.items()}
        if not np.isfinite(blend.scores(inputs)).any():
            raise InputError(f"The blend has not scored {row_id!r}, which is outside its sample.")
        return explain(blend, inputs, self._titles())

    def cascade_tradeoff(self) -> "Tradeoff | None":
        """Calls against money and errors, for the cascade's costly model. None without one."""
        from ..scorers.protocol import Item
        from ..scorers.registry import spec_of
        from ..stats.blend.explanation import tradeoff

        pool, _, cascade = self._fitted()[0]
        if not cascade:
            return None
        spec = next(spec_of(m.identity) for m in self.models() if m.name == cascade.model)
        price = None
        if spec.traits.paid:
            sample = self.rows(pool.numbers[:: len(pool) // _PRICED_ROWS + 1].tolist())
            items = (Item(row.question, row.references, row.response).cleaned() for row in sample)
            price = spec.price(1000 * float(np.mean([spec.tokens(item) for item in items])))
        return tradeoff(cascade, price)

    def _choose(self, fitted: str, choice: object, models: tuple[str, ...]) -> None:
        """Store what a fitted model is made of. A pin on its old scores goes with them."""
        with self.store.writing():
            known = [model.name for model in self.models()]
            if fitted in known or BLEND in known:
                taken = fitted if fitted in known else BLEND
                raise InputError(
                    f"An imported model is named {taken}. Run `forget({taken})` first."
                )
            for model in models:
                if text("A model's name", model) not in known:
                    names = ", ".join(known) or "none"
                    raise InputError(f"There is no scored model {model!r}. Known: {names}.")
            if (choice or None) != (settings.get(self.store, fitted) or None):
                settings.put(self.store, fitted, choice)
                pins = {n: cut for n, cut in self.pins.items() if n not in (fitted, CASCADE)}
                settings.put(self.store, "pins", pins)

    def _titles(self) -> dict[str, str]:
        from ..scorers.blend import input_titles

        return input_titles(model.name for model in self.models())
