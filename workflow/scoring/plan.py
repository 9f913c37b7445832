"""What scoring would do and cost."""

from dataclasses import dataclass, field
from typing import Any

from ..scorers.cost import dollars
from ..scorers.protocol import Context, Spec
from ..stats.pool import Ints


@dataclass(frozen=True)
class ModelPlan:
    name: str
    spec: Spec
    numbers: Ints = field(repr=False)
    """The rows to score, in order."""
    context: Context = field(default_factory=Context, repr=False)
    texts: int = 0
    """How many distinct texts or prompts the model has to read, at most."""
    tokens: int = 0
    cost: float | None = 0.0
    """US dollars, or None where the price is not known."""
    left: int = 0
    """Rows of a large file that stay unscored, because the estimates do not need them."""
    source: str = ""
    """A digest of the server's address, if there is a server."""
    counts_on_cache: bool = False
    """Whether `texts` leaves out cached ones."""
    refresh: bool = False
    """Whether the model may have changed, and if so replaces its old scores."""
    optional: bool = False
    """Whether scoring goes on without this model if it cannot be loaded."""

    @property
    def rows(self) -> int:
        return len(self.numbers)

    @property
    def paid(self) -> bool:
        return self.texts > 0 and self.spec.traits.paid

    @property
    def sentence(self) -> str:
        work = f"{self.name}: {self.rows:,} rows"
        if self.texts:
            work += f", {self.texts:,} texts to read"
        if not self.paid:
            return f"{work}, free."
        work += f", roughly {self.tokens:,} tokens, for {dollars(self.cost)}."
        if self.left and self.cost:
            whole = dollars(self.cost * (1 + self.left / self.rows))
            work += f" With `all_rows=True` it would be {whole}."
        return work

    def to_dict(self) -> dict[str, Any]:
        keys = ("rows", "texts", "tokens", "paid", "cost", "left")
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class ScoringPlan:
    models: tuple[ModelPlan, ...]
    notes: tuple[str, ...] = ()

    @property
    def paid(self) -> bool:
        """Whether texts would go to a server, which the user must accept first."""
        return any(model.paid for model in self.models)

    def to_dict(self) -> dict[str, Any]:
        models = {model.name: model.to_dict() for model in self.models}
        return {"models": models, "paid": self.paid, "notes": list(self.notes)}
