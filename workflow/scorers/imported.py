"""Ready scores from a file."""

from dataclasses import dataclass

from ...errors import InputError
from .protocol import Context, Scorer, Spec, Traits


@dataclass(frozen=True)
class ImportedSpec(Spec):
    kind = "imported"

    @property
    def traits(self) -> Traits:
        return Traits(meaning="came ready in a file", expense=3.0, computed=False)

    def build(self, context: Context) -> Scorer:
        raise InputError("These scores came ready in a file, so Cutline cannot compute new ones.")
