"""Reading a thresholds file. A reader ignores keys that it does not know."""

import json
from collections.abc import Callable, Iterator, Mapping
from os import PathLike, fspath
from os.path import expanduser
from typing import Any

from ...errors import InputError
from .loading import ScorerLoader
from .threshold import Threshold

FORMAT = "cutline-thresholds"
VERSION = 1

Document = dict[str, Any]
"""The contents of a thresholds file."""

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class UnknownModelError(InputError, KeyError):
    """The file has no threshold for the model that was asked for."""

    __str__ = InputError.__str__


class Thresholds(Mapping[str, Threshold]):
    """A thresholds file: each model's `Threshold` by name, the best first."""

    def __init__(self, document: Mapping[str, Any], loader: ScorerLoader) -> None:
        self.loader = loader
        self._models = {
            name: Threshold(name, entry, loader) for name, entry in document["models"].items()
        }
        self.left_out: dict[str, str] = dict(document["left_out"])
        self.provenance: dict[str, Any] = dict(document["provenance"])
        self.recommended = self._models[document["recommended"]]

    def __getitem__(self, name: str) -> Threshold:
        if not isinstance(name, str):
            raise UnknownModelError(f"A model is named by a text, not by {name!r}.")
        if name in self._models:
            return self._models[name]
        reason = (
            f"It was left out: {self.left_out[name]}."
            if name in self.left_out
            else "A threshold never carries over to another model."
        )
        held = ", ".join(map(repr, self))
        raise UnknownModelError(f"The file has thresholds for {held}, not for {name!r}. {reason}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


def load_thresholds(
    path: str | PathLike[str] | Mapping[str, Any],
    *,
    expect: Mapping[str, str | Mapping[str, Any]] | None = None,
    trust_code: bool = False,
    functions: Mapping[str, Callable[..., Any]] | None = None,
) -> Thresholds:
    """Read a thresholds file, or take its parsed contents.

    `expect` holds identities that must match, by model. A model that is a Python function runs
    only if it is in `functions` under the model's name, or if `trust_code` allows importing the
    module that the file names.
    """
    if not isinstance(path, str | PathLike | Mapping):
        raise InputError(f"Give the path of a thresholds file, not {path!r}.")
    for argument, given in (("expect", expect), ("functions", functions)):
        if not isinstance(given, Mapping | None):
            raise InputError(f"`{argument}=` takes a dict by model name, not {given!r}.")
    loader = ScorerLoader(trust_code is True, functions or {})
    source, path = path, "What was given" if isinstance(path, Mapping) else path
    try:
        document = source if isinstance(source, Mapping) else _parse(fspath(source))
        version = document["version"] if document["format"] == FORMAT else 0
        thresholds = Thresholds(document, loader) if version == VERSION else None
        newer = version > VERSION
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except _DAMAGE as error:
        cause = f"it lacks the key {error}" if type(error) is KeyError else str(error)
        raise _damaged(path, cause) from error
    if newer:
        raise InputError(
            f"{path} is a version {version} thresholds file from a newer Cutline, and this "
            f"release reads version {VERSION}. Upgrade Cutline."
        )
    if thresholds is None:
        raise _damaged(path, "its format or version is unknown")
    for name, identity in (expect or {}).items():
        thresholds[name].expect(identity)
    return thresholds


def _parse(path: str) -> Any:
    with open(expanduser(path), "rb") as file:  # noqa: PTH111, PTH123 (pathlib is slow to import)
        if not path.lower().endswith((".yaml", ".yml")):
            return json.load(file)
        import yaml

        try:
            return yaml.safe_load(file)
        except yaml.YAMLError as error:
            raise ValueError(error) from error


def _damaged(path: str | PathLike[str], cause: str) -> InputError:
    brief = " ".join(cause.split())[:200].rstrip(".")
    return InputError(
        f"{path} is damaged, or is not a thresholds file ({brief}). "
        'Write one with `export(path="thresholds.json")`.'
    )
