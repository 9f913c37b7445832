"""Getting a new file's scores for the models of a thresholds file, in one pass."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from ...errors import InputError
from ..common.progress import Progress
from ..importing.chunk import Chunk
from ..importing.columns import Columns
from ..importing.records import plain
from ..importing.source import Source
from ..importing.thinning import Thinner
from ..runtime.drift import question_code
from ..runtime.threshold import Threshold
from ..runtime.thresholds import Thresholds
from ..scorers import cost
from ..stats.pool import Floats, Ints

_UNASKED_TOKENS = 1_000_000
"""What may be sent to a server without --yes: at most 13 cents at OpenAI's prices."""


@dataclass(frozen=True)
class Scores:
    """All that is kept of a file's rows, so that its texts may be larger than memory."""

    ids: NDArray[Any]
    questions: Ints
    """Equal for rows with the same question and references."""
    groups: Ints
    """Positions in `group_names`."""
    group_names: list[str | None]
    by_model: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: slice) -> Self:
        columns = self.ids[rows], self.questions[rows], self.groups[rows]
        by_model = {name: values[rows] for name, values in self.by_model.items()}
        return type(self)(*columns, self.group_names, by_model)


class Intake:
    """Settles where each model's scores come from: a column of the file, or its texts."""

    def __init__(
        self,
        path: str | PathLike[str],
        thresholds: Thresholds,
        columns: Columns,
        wanted: Sequence[str],
    ) -> None:
        named = [thresholds[name] for name in (*wanted, *columns.scores, *columns.distances)]
        for name in (*columns.scores, *columns.distances):
            given = "distance" if name in columns.distances else "score"
            if (fitted := _measure(thresholds[name])) != given:
                raise InputError(f"{name} was calibrated as a {fitted}, not as a {given}.")
        self._source = Source(path, columns)
        self._source.layout.check(texts=False)
        self.notes: list[str] = []
        self.models: dict[str, Threshold] = {}
        lacking = []
        for model in named or [thresholds.recommended, *thresholds.values()]:
            if self._find_scores(model):
                self.models[model.name] = model
            elif model not in lacking:
                lacking.append(model)
        if lacking and (named or not self.models):
            raise self._lacks(lacking[0])
        self.notes += [f"Left out {model.name}: the file has no scores of it." for model in lacking]

    @property
    def computed(self) -> list[Threshold]:
        ready = self._source.layout.scores
        return [model for name, model in self.models.items() if name not in ready]

    def chunks(self, yes: bool, max_rows: int | None = None) -> Iterator[Chunk]:
        """The rows, or a uniform sample of them where there is embedding to save."""
        chunks = self._source.identified(self._source.chunks(keep_unreferenced=True))
        if max_rows is None or not any(model.fingerprint for model in self.computed):
            yield from self._affordable(chunks, yes)
        else:
            with Thinner(max_rows) as thinner:
                yield from self._affordable(thinner.offer(chunks, by_id=False), yes)
            if thinner.seen > max_rows:
                self.notes.append(f"Used a uniform sample of the file's {thinner.seen:,} rows.")

    def score(self, chunks: Iterable[Chunk], progress: Progress) -> Scores:
        ids: list[NDArray[Any]] = []
        questions, groups = array("q"), array("q")
        names: dict[str | None, int] = {}
        parts: dict[str, list[Floats]] = {name: [] for name in self.models}
        has_texts = not self._source.layout.missing()

        def tick() -> None:
            progress("Scoring", len(groups), None)

        for chunk in chunks:
            pairs = list(zip(chunk.references, chunk.responses, strict=True))
            # A table's row of totals or of units has cells, but nothing to judge.
            hollow = [i for i, pair in enumerate(pairs) if not any(pair)] if has_texts else []
            for name, found in parts.items():
                ready = chunk.scores.get(name)
                values = self.models[name].scorer.score(pairs, tick) if ready is None else ready
                values[hollow] = np.nan
                found.append(values)
            ids.append(np.array(chunk.ids, dtype=StringDType()))
            questions.extend(map(question_code, chunk.questions, chunk.references))
            groups.extend(names.setdefault(group, len(names)) for group in chunk.groups)
        by_model = {name: np.concatenate(found) for name, found in parts.items()}
        return Scores(
            np.concatenate(ids), np.asarray(questions), np.asarray(groups), list(names), by_model
        )

    def _find_scores(self, model: Threshold) -> bool:
        layout = self._source.layout
        if model.name in layout.scores or not (_imported(model) or layout.missing()):
            return True
        present = set(map(plain, layout.names))
        for column in (model.name, model.column):
            if plain(column) in present:
                layout.scores[model.name] = layout.find(column)
                return True
        return False

    def _lacks(self, model: Threshold) -> InputError:
        layout = self._source.layout
        if not _imported(model):
            return layout.lacks_texts(*layout.missing())
        return layout.lacks(
            f"no scores of {model.name}, which Cutline cannot compute",
            f"Name their column with --{_measure(model)} {model.name}=COLUMN.",
        )

    def _affordable(self, chunks: Iterator[Chunk], yes: bool) -> Iterator[Chunk]:
        """Read ahead, so that nothing is sent before it is known to cost little."""
        paid = [model for model in self.computed if cost.is_paid(model.identity)]
        if yes or not paid:
            return chunks
        held, tokens = [], 0
        for chunk in chunks:
            tokens += sum(map(cost.tokens_in, {*chain(chunk.responses, *chunk.references)}))
            if tokens <= _UNASKED_TOKENS:
                held.append(chunk)
        if tokens > _UNASKED_TOKENS:
            prices = (
                f"{cost.dollars(cost.price_of(m.identity, tokens))} with {m.name}" for m in paid
            )
            raise InputError(
                f"Embedding about {tokens:,} tokens costs {' and '.join(prices)}. "
                "No row was sent; accept the cost with --yes."
            )
        return iter(held)


def _measure(model: Threshold) -> str:
    return "score" if model.operator == ">=" else "distance"


def _imported(model: Threshold) -> bool:
    return model.identity.get("kind") == "imported"
