"""Reading a thresholds file. A reader ignores keys that it does not know."""

import json
from collections.abc import Iterator, Mapping
from os import PathLike, fspath
from os.path import expanduser
from typing import Any

from ...errors import InputError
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

    def __init__(self, document: Document) -> None:
        self._models = {name: Threshold(name, entry) for name, entry in document["models"].items()}
        self.left_out: dict[str, str] = dict(document["left_out"])
        self.provenance: dict[str, Any] = dict(document["provenance"])
        self.recommended = self._models[document["recommended"]]

    def __getitem__(self, name: str) -> Threshold:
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
    path: str | PathLike[str], *, expect: Mapping[str, str | Mapping[str, Any]] | None = None
) -> Thresholds:
    """Read what `cutline export` wrote. `expect` holds identities that must match, by model."""
    try:
        document = _parse(fspath(path))
        version = document["version"] if document["format"] == FORMAT else 0
        thresholds = Thresholds(document) if version == VERSION else None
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
        "Write one with `cutline export -o thresholds.json`."
    )
