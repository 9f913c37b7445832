"""Scoring a workspace. Scores are stored as they arrive, so an interrupted run can be used."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...db.store import Store
from ...errors import CutlineError, InputError
from ..common.progress import Progress, silent
from ..scorers.protocol import Item
from .items import read_items
from .model_run import ModelRun, ModelScored
from .plan import ModelPlan, ScoringPlan

_CHUNK_CHARACTERS = 4_000_000
_SHARED_CHARACTERS = 250_000  # Few enough that lexical models can share the tokenising.
_CHUNK_SECONDS = 20


@dataclass(frozen=True)
class Scored:
    """What a run did."""

    models: dict[str, ModelScored]
    notes: tuple[str, ...]
    skipped: dict[str, str] = field(default_factory=dict)
    """Why each default model that could not be loaded was left out."""

    @property
    def sentences(self) -> list[str]:
        sentences = []
        for name, done in self.models.items():
            worked = done.rows or done.unscored
            sentence = f"{name}: " + (f"scored {done.rows:,} rows." if worked else "up to date.")
            if done.truncated:
                sentence += f" Long enough to be read in parts: {done.truncated:,} of the texts."
            if done.unscored:
                sentence += f" No reference, or no usable result: {done.unscored:,} of the rows."
            if done.unpinned:
                sentence += " Its pinned threshold was set on the old scores, and is dropped."
            sentences.append(sentence)
        return sentences + [f"{name}: left out. {why}" for name, why in self.skipped.items()]

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "notes": list(self.notes)}


def run(store: Store, plan: ScoringPlan, yes: bool = False, progress: Progress = silent) -> Scored:
    if plan.paid and not yes:
        offers = " ".join(part.sentence for part in plan.models if part.paid)
        raise InputError(f"{offers} Nothing was sent; accept the cost with `yes=True`.")
    done = dict.fromkeys((part.name for part in plan.models), ModelScored(0))
    skipped: dict[str, str] = {}
    with _turn_to_pay(store, progress) if plan.paid else nullcontext():
        for parts in _together(plan.models):
            runs = [ModelRun(store, part) for part in parts]
            try:
                for each in runs:
                    each.identify(partial(progress, f"Preparing {each.part.name}", 0, None))
            except CutlineError as error:
                if not (parts[0].optional and runs[0].failed_to_load):
                    raise
                skipped[parts[0].name] = str(error)
                del done[parts[0].name]
            else:
                _score(store, runs, progress)
                done |= {each.part.name: each.summary() for each in runs}
    return Scored(done, plan.notes, skipped)


def _together(parts: Sequence[ModelPlan]) -> list[list[ModelPlan]]:
    """Quick models that score the same rows share one pass over them."""
    groups: dict[object, list[ModelPlan]] = {}
    for part in parts:
        if part.rows:
            traits = part.spec.traits
            quick = traits.tokens_per_second and not (traits.slow or traits.paid or traits.needs)
            groups.setdefault(part.numbers.tobytes() if quick else part.name, []).append(part)
    return list(groups.values())


def _score(store: Store, runs: Sequence[ModelRun], progress: Progress) -> None:
    first = runs[0]
    part, start = first.part, 0
    task = f"Scoring with {', '.join(each.part.name for each in runs)}"

    def tick() -> None:
        read = part.rows * first.cache.added // part.texts if part.texts else 0
        progress(task, min(max(start, read), start + len(chunk)), part.rows)

    try:
        for chunk in _chunks(read_items(store, part.numbers, part.spec.traits.needs), first):
            for each in runs:
                each.score(part.numbers[start : start + len(chunk)], chunk, tick)
            start += len(chunk)
    finally:
        for each in runs:
            each.store_scores()


def _chunks(items: Iterator[Item], run: ModelRun) -> Iterator[list[Item]]:
    """As many rows as the scorer takes at once, or as are worth losing to an interruption."""
    traits, limit = run.part.spec.traits, _CHUNK_CHARACTERS
    if speed := traits.tokens_per_second:
        limit = min(int(4 * speed * _CHUNK_SECONDS), limit if traits.slow else _SHARED_CHARACTERS)
    chunk: list[Item] = []
    texts = characters = 0
    for item in items:
        chunk.append(item)
        texts += len(item.references) + 1
        characters += sum(map(len, item.references)) + len(item.response)
        if texts >= run.scorer.batch_texts or characters >= limit:
            yield chunk
            chunk, texts, characters = [], 0, 0
    if chunk:
        yield chunk


@contextmanager
def _turn_to_pay(store: Store, progress: Progress) -> Iterator[None]:
    """A second command waits for the first, and then finds its results in the cache."""
    name = hashlib.sha256(bytes(store.path.resolve())).hexdigest()[:32]
    lock = FileLock(Path(tempfile.gettempdir(), f"cutline-{name}.lock"))
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
            break
        progress("Waiting for another command to finish scoring", 0, None)
    try:
        yield
    finally:
        lock.release()
