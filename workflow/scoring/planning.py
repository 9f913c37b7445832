"""Working out what scoring would do and cost, without loading a model or making a request."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...db import rows, scores
from ...db.store import Store
from ...errors import InputError
from ..scorers import catalogue
from ..scorers.function import Function, FunctionSpec
from ..scorers.protocol import Context, Options, Spec
from ..scorers.registry import parse_spec, spec_of
from ..stats import subsample
from ..stats.pool import Ints
from .cache import StoredCache, fingerprint_of
from .coverage import Coverage
from .defaults import default_rows
from .items import read_items
from .plan import ModelPlan, ScoringPlan

_WANTS_PREFIX = re.compile(r"\be5-(small|base|large)")
_RESERVED = ("blend", "cascade")


def plan(
    store: Store,
    models: Sequence[str | Function],
    options: Options,
    context: Context,
    *,
    all_rows: bool = False,
    refresh: bool = False,
) -> ScoringPlan:
    """Plan the named models, or else the defaults and those that the workspace has."""
    if not rows.count(store):
        raise InputError("The workspace has no rows. Start with `import_file(FILE)`.")
    if options.name and len(models) != 1:
        raise InputError("`name=` takes a name for exactly one model.")
    if not models and (options.dimensions is not None or options.prefix):
        raise InputError(
            "`dimensions=` and `prefix=` need the model that they are for to be named."
        )
    planner = _Planner(store, options, context, all_rows, refresh)
    parts = [planner.named(model) for model in models] if models else planner.unnamed()
    by_name = {part.name: part for part in parts}
    if any(by_name[part.name].context.functions != part.context.functions for part in parts):
        raise InputError("Two functions have the same name. Score each with its own `name=`.")
    return ScoringPlan(tuple(by_name.values()), planner.notes_on(list(by_name.values())))


def plan_model(
    store: Store,
    name: str,
    spec: Spec,
    wanted: Ints,
    context: Context,
    *,
    anew: bool = False,
    refresh: bool = False,
) -> ModelPlan:
    """Plan those of the `wanted` rows that lack a score, or with `anew` the scored ones too."""
    scored = np.isfinite(scores.read(store, name))
    if anew or refresh:
        numbers = np.concatenate([wanted, np.setdiff1d(np.flatnonzero(scored), wanted)])
    else:
        numbers = wanted[~scored[wanted]]
    left = int(np.count_nonzero(~scored) - np.count_nonzero(~scored[numbers]))
    part = ModelPlan(name, spec, numbers, context, left=left, refresh=refresh)
    traits = spec.traits
    if not (part.rows and (traits.slow or traits.paid)):
        return part
    cache, items = StoredCache(store, spec.cache_key), read_items(store, numbers, traits.needs)
    try:
        source = endpoint.digest if (endpoint := spec.endpoint(context.access)) else ""
    except InputError:
        if refresh or not scored.any() or spec.estimate(items, cache).texts:
            raise
        return replace(part, counts_on_cache=True)  # It needs no server, and so no key.
    # A cache of doubtful origin is kept if the fingerprint agrees, but the estimate cannot know.
    sure = not refresh and cache.came_from(source)
    texts, tokens, cost, cached = spec.estimate(items, cache if sure else None)
    return replace(
        part, texts=texts, tokens=tokens, cost=cost, source=source, counts_on_cache=cached
    )


class _Planner:
    def __init__(
        self, store: Store, options: Options, context: Context, all_rows: bool, refresh: bool
    ) -> None:
        self._store, self._options, self._context = store, options, context
        self._all_rows, self._refresh = all_rows, refresh
        self._known = {model.name: spec_of(model.identity) for model in scores.models(store)}
        self._coverage = Coverage(store)
        self._notes: list[str] = []

    def unnamed(self) -> list[ModelPlan]:
        known, parts = self._known, []
        defaults = default_rows(self._store, self._coverage, known, self._all_rows, self._notes)
        for name in dict.fromkeys([*defaults, *known]):
            spec = known.get(name) or parse_spec(name)
            if not spec.traits.computed or (name in catalogue.FOR_ENGLISH and name not in defaults):
                continue
            part = self._part(name, spec, self._context, wanted=defaults.get(name))
            try:
                if part.rows:
                    spec.build(self._context)
            except InputError as error:
                self._notes.append(f"{name} is left as it is. {error}")
            else:
                parts.append(replace(part, optional=name == catalogue.CROSS_ENCODER))
        return parts

    def named(self, model: str | Function) -> ModelPlan:
        """A model that the workspace has goes on as it began, and refuses other options."""
        options, context = self._options, self._context
        label = model if isinstance(model, str) else getattr(model, "__name__", "")
        name = options.name or label
        if not isinstance(model, str) and not (options.name or name.isidentifier()):
            raise InputError("Give this function's scores a name, with `name=`.")
        if name in _RESERVED:
            raise InputError(f"{name} is fitted on the labels, not scored. Choose another name.")
        if (stored := self._known.get(name)) and not stored.traits.computed:
            raise InputError(
                f"The scores of {name} came from a file, so Cutline cannot add to them. "
                "Import the rest, or score a model under another `name=`."
            )
        if not isinstance(model, str):
            return self._function(name, model)
        plain = options.dimensions is None and not options.prefix
        if stored and model == name and plain and not (stored.traits.runs_code and ":" in model):
            return self._part(name, stored, context)
        spec = parse_spec(model, replace(options, name=name))
        self._check_same(name, spec)
        if not stored and not options.prefix and _WANTS_PREFIX.search(model):
            self._notes.append(f"{name} was trained with a prefix: consider `prefix='query: '`.")
        # Whoever spells out the code has asked for it to run. A stored name could stand for any.
        if spec.traits.runs_code:
            context = replace(context, trust_code=True)
            edited = spec.build(context).fingerprint() != fingerprint_of(self._store, name)
            return self._part(name, spec, context, refresh=edited)
        return self._part(name, stored or spec, context)

    def notes_on(self, parts: Sequence[ModelPlan]) -> tuple[str, ...]:
        size, notes = self._coverage.size, list(self._notes)
        sampled: dict[int, list[str]] = {}
        for part in parts:
            if part.left and part.rows:
                sampled.setdefault(size - part.left, []).append(part.name)
            if part.paid and (endpoint := part.spec.endpoint(self._context.access)):
                notes.append(f"{part.name} sends texts to {endpoint}.")
        if sampled:
            shares = "; ".join(
                f"{count:,} of {size:,} rows for {', '.join(names)}"
                for count, names in sampled.items()
            )
            notes.append(
                f"A uniform sample and the labelled rows are enough to calibrate on: {shares}. "
                "`all_rows=True` scores every row."
            )
        return tuple(notes)

    def _function(self, name: str, function: Function) -> ModelPlan:
        """A function that is handed over replaces the last one, unless it has the same code."""
        spec = FunctionSpec.of(function, name)
        if name in self._known and not self._known[name].traits.runs_code:
            self._check_same(name, spec)
        context = replace(self._context, functions={name: function})
        fingerprint = spec.build(context).fingerprint()
        same = bool(fingerprint) and fingerprint == fingerprint_of(self._store, name)
        return self._part(name, spec, context, refresh=not same)

    def _check_same(self, name: str, spec: Spec) -> None:
        if stored := self._known.get(name):
            old = stored.updated(self._options).cache_key
            if old != spec.cache_key:
                raise InputError(
                    f"The workspace has scores for ({old}), which cannot be mixed with "
                    f"({spec.cache_key}). Give the new ones another `name=`."
                )

    def _part(
        self,
        name: str,
        spec: Spec,
        context: Context,
        wanted: Ints | None = None,
        refresh: bool = False,
    ) -> ModelPlan:
        current, coverage = spec.updated(self._options), self._coverage
        if current.cache_key != spec.cache_key:
            self._notes.append(f"What {name} is asked has changed, so it scores every row anew.")
        if wanted is None:
            traits = current.traits
            if self._all_rows:
                wanted = coverage.every_row(traits.slow)
            elif (traits.slow or traits.paid) and traits.sample_rows < subsample.LIMIT:
                wanted = coverage.sample(traits.sample_rows)
            else:
                wanted = coverage.needed
        refresh = refresh or self._refresh
        return plan_model(
            self._store, name, current, wanted, context, anew=current != spec, refresh=refresh
        )
