"""Every kind of scorer by name: Cutline's own, and those of other installed packages."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from ...errors import InputError
from .protocol import Context, Identity, Options, Scorer, Spec, Traits

ENTRY_POINTS = "cutline.scorers"
"""The group in which a package lists its `Spec` classes, each under the name of its kind."""

_KINDS = {
    "imported": "imported:ImportedSpec",
    "lexical": "lexical:LexicalSpec",
    "local": "cosine:LocalSpec",
    "st": "cosine:SentenceTransformersSpec",
    "openai": "cosine:ServedSpec",
    "azure": "cosine:AzureSpec",
    "judge": "judge:JudgeSpec",
    "python": "function:FunctionSpec",
    "cross": "cross_encoder:CrossEncoderSpec",
    "blend": "blend:BlendSpec",
    "cascade": "cascade:CascadeSpec",
}
_EXAMPLES = (
    "lexical:token-f1, local:all-MiniLM-L6-v2, openai:text-embedding-3-small, azure:DEPLOYMENT, "
    "st:ORG/NAME, cross:ORG/NAME, judge:NAME or python:MODULE:FUNCTION"
)


@dataclass(frozen=True)
class UnavailableSpec(Spec):
    """An identity that this installation cannot build. Its stored scores can still be used."""

    kind = "unavailable"
    identity: Identity
    reason: str

    @property
    def traits(self) -> Traits:
        return Traits(meaning="comes from a scorer that is not installed", expense=4.0)

    def to_dict(self) -> dict[str, Any]:
        return dict(self.identity)

    def build(self, context: Context) -> Scorer:
        raise InputError(self.reason)


def parse_spec(name: str, options: Options | None = None) -> Spec:
    """The spec of a model that a user names as `KIND:MODEL`."""
    kind, _, model = name.partition(":")
    if not model.strip() or (found := _spec_class(kind)) is None:
        raise InputError(f"{name!r} is not a model. Name one like {_EXAMPLES}.")
    return found.parse(model, options or Options(name=name))


def spec_of(identity: Identity | Spec) -> Spec:
    """The spec that a stored identity stands for. It loads no model, and runs no user's code."""
    if isinstance(identity, Spec):
        return identity
    kind = identity.get("kind")
    try:
        if found := _spec_class(str(kind)):
            return found.from_dict(identity)
        reason = f"No scorer of the kind {kind!r} is installed. Install the package that has it."
    except InputError as error:
        reason = str(error)
    except (TypeError, LookupError, ValueError, AttributeError) as error:
        reason = (
            f"This release cannot score {kind}:{identity.get('model')} ({error}). "
            "Use the release that calibrated it, or calibrate it again."
        )
    return UnavailableSpec(identity, reason)


def traits_of(identity: Identity | Spec) -> Traits:
    return spec_of(identity).traits


def scorer_for(identity: Identity | Spec, context: Context | None = None) -> Scorer:
    """The scorer that computes an identity's scores. It needs no workspace."""
    return spec_of(identity).build(context or Context())


@cache
def _spec_class(kind: str) -> type[Spec] | None:
    found: Any = None
    if kind in _KINDS:
        module, _, name = _KINDS[kind].partition(":")
        found = getattr(import_module(f".{module}", __package__), name)
    else:
        from importlib.metadata import entry_points

        for entry in entry_points(group=ENTRY_POINTS, name=kind):
            try:
                found = entry.load()
            except Exception as error:
                raise InputError(f"The scorer {entry.value} failed to load: {error!r}.") from error
            if not (isinstance(found, type) and issubclass(found, Spec)):
                raise InputError(f"The scorer {entry.value} is not a subclass of `Spec`.")
            if getattr(found, "kind", None) != kind:
                raise InputError(f"The scorer {entry.value} must set `kind = {kind!r}`.")
    spec_class: type[Spec] | None = found
    return spec_class
