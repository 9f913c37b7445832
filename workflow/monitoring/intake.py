"""Which models of a thresholds file grade a new file, and where their scores come from."""

from collections.abc import Iterator, Sequence
from os import PathLike

from ...errors import InputError
from ..importing.chunk import Chunk
from ..importing.columns import Columns
from ..importing.records import plain
from ..importing.source import Source
from ..runtime.threshold import Threshold
from ..runtime.thresholds import Thresholds
from ..scorers.protocol import Item

File = str | PathLike[str]


class Intake:
    """Opens the file. A model's scores come from a column of it, or from its texts.

    The models that are named, in `wanted` or by their columns, are `required`. With none named,
    the best one that the file allows is, and the others are optional.
    """

    def __init__(
        self, path: File, thresholds: Thresholds, columns: Columns, wanted: Sequence[str]
    ) -> None:
        self.thresholds = thresholds
        named = _named(thresholds, columns, wanted)
        self._source = Source(path, columns)
        self._layout = self._source.layout
        self._layout.check(texts=False)
        self.notes: list[str] = []
        self.rows = 0
        """How many have been read."""
        self.models: dict[str, Threshold] = {}
        """The first one decides."""
        lacking = {}
        for model in named or [thresholds.recommended, *thresholds.values()]:
            if (lack := self._find_scores(model)) is None:
                self.models[model.name] = model
            else:
                lacking[model.name] = lack
        if lacking and (named or not self.models):
            raise next(iter(lacking.values()))
        self.required = set(self.models) if named else {self.decider.name}
        self.notes += [f"Left out {name}: the file has no scores of it." for name in lacking]
        if not named and self.decider is not thresholds.recommended:
            self.notes.append(f"{self.decider.name} decides in place of the recommended model.")
        if self.lacks_questions:
            self.notes.append(
                f"{self.decider.name} was calibrated with the questions, and this file has none, "
                "so it may err more often. If they are there, name them with `question=`."
            )

    @property
    def decider(self) -> Threshold:
        return next(iter(self.models.values()))

    @property
    def computed(self) -> list[Threshold]:
        return [model for name, model in self.models.items() if name not in self._layout.scores]

    @property
    def errors(self) -> int:
        """How many rows so far were left out, because the system under test failed on them."""
        return self._source.failed

    @property
    def has_texts(self) -> bool:
        return not self._layout.missing()

    @property
    def lacks_questions(self) -> bool:
        reads = self.decider in self.computed and self.decider.spec.traits.reads_question
        calibrated = self.thresholds.provenance.get("has_questions", False)
        return bool(reads and calibrated and "question" not in self._layout.fields)

    def chunks(self) -> Iterator[Chunk]:
        for chunk in self._source.identified(self._source.chunks(keep_unreferenced=True)):
            self.rows += len(chunk)
            yield chunk
        self.notes += [f"{self._layout.origin.name}: {note}" for note in self._source.notes()]

    def items(self, chunk: Chunk) -> list[Item]:
        """A chunk's rows, each with the ready scores that some model needs."""
        texts = chunk.questions, chunk.references, chunk.responses
        if not (needed := list({name for model in self.computed for name in model.needs})):
            return list(map(Item, *texts))
        rows = zip(*(chunk.scores[name].tolist() for name in needed), strict=True)
        given = [{k: v for k, v in zip(needed, row, strict=True) if v == v} for row in rows]
        return list(map(Item, *texts, given))

    def leave_out(self, name: str, reason: str | None = None) -> None:
        del self.models[name]
        self.notes += [f"Left out {name}: {reason}"] if reason else []

    def _find_scores(self, model: Threshold) -> InputError | None:
        """Settle where a model's scores come from, or say why the file cannot give them."""
        layout, traits = self._layout, model.spec.traits
        if model.name in layout.scores:
            return None
        if not traits.computed:
            return self._find_column(model.name, model.column, measure_of(model))
        if missing := [r for r in layout.missing() if r == "response" or traits.needs_reference]:
            return self._find_column(model.name, model.column) and layout.lacks_texts(*missing)
        lacks = [self._find_column(name, column) for name, column in model.needs.items()]
        return next(filter(None, lacks), None)

    def _find_column(self, model: str, column: str, measure: str = "score") -> InputError | None:
        """Only the recorded column will do: one that has the model's name may be another scale."""
        layout = self._layout
        if model in layout.scores:
            return None
        if plain(column) not in map(plain, layout.names):
            return layout.lacks(
                f"no column {column!r}, from which the scores of {model} came",
                f"Cutline cannot compute them. Name their column with `{measure}s={model}=COLUMN`.",
            )
        layout.scores[model] = layout.find(column)
        return None


def measure_of(model: Threshold) -> str:
    return "score" if model.operator == ">=" else "distance"


def _named(thresholds: Thresholds, columns: Columns, wanted: Sequence[str]) -> list[Threshold]:
    """A column that is only an input of the deciding model names no model."""
    named = [thresholds[name] for name in wanted]
    inputs = {name for model in named or [thresholds.recommended] for name in model.needs}
    for name in (*columns.scores, *columns.distances):
        given = "distance" if name in columns.distances else "score"
        if name in thresholds and (fitted := measure_of(thresholds[name])) != given:
            raise InputError(f"{name} was calibrated as a {fitted}, not as a {given}.")
        if name not in inputs:
            named.append(thresholds[name])
    return named
