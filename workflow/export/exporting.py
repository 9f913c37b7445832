"""Writing a workspace's thresholds in one of the formats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import InputError, NoThresholdError
from ..common.files import replace_file
from ..runtime.threshold import Entry
from ..runtime.thresholds import Document
from .document import build
from .formats import cosine, data, env, promptfoo, python, sql

if TYPE_CHECKING:
    from ..workspace import Workspace


class Format(NamedTuple):
    suffix: str
    about: str
    write: Callable[[Document], str]
    objection: Callable[[Entry], str | None] = lambda entry: None
    """Why the format cannot reproduce a model's decisions, if so."""
    companions: Callable[[Document], dict[str, str]] = lambda document: {}
    """Files that belong beside the export, by name."""


FORMATS = {
    "json": Format(".json", "for load_thresholds, apply and check", data.as_json),
    "yaml": Format(".yaml", "the same, as YAML", data.as_yaml),
    "csv": Format(".csv", "a line for each threshold", data.as_csv),
    "env": Format(".env", "environment variables", env.write),
    "sql": Format(".sql", "a view for a warehouse", sql.write),
    "promptfoo": Format(
        ".yaml", "a `similar` assertion", promptfoo.write, promptfoo.objection, promptfoo.companions
    ),
    "llamaindex": Format(".py", "an evaluator", python.llamaindex, cosine.objection),
    "ragas": Format(".py", "a metric", python.ragas, cosine.objection),
    "langchain": Format(".py", "as a distance", python.langchain, python.langchain_objection),
    "autoevals": Format(".py", "a rescaled scorer", python.autoevals, cosine.objection),
}


@dataclass(frozen=True)
class Exported:
    text: str
    format: str
    path: str | None
    models: dict[str, str]
    """The models written, each with the sentence of its verdict."""
    left_out: dict[str, str]
    """The other models, each with the reason."""
    notes: list[str]

    def __str__(self) -> str:
        return self.text

    def summary(self) -> list[str]:
        return [
            *(f"{name}: {sentence}" for name, sentence in self.models.items()),
            *(f"Left out {name}: {reason}." for name, reason in self.left_out.items()),
            *self.notes,
            *([f"Wrote {self.path}."] if self.path else []),
        ]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def export(
    workspace: "Workspace",
    path: str | PathLike[str] | None = None,
    format: str = "json",
    *,
    model: str | Sequence[str] | None = None,
    by_group: bool = False,
) -> Exported:
    """`model` keeps only the models named, and `by_group` adds a cut for each group."""
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    document = build(workspace, by_group)
    _narrow(document, [model] if isinstance(model, str) else model or (), FORMATS[format])
    models, left_out = document["models"], document["left_out"]
    if not models:
        reasons = "".join(f"\n  {name}: {reason}." for name, reason in left_out.items())
        raise NoThresholdError(f"No model has a threshold to export as {format}.{reasons}")
    text = FORMATS[format].write(document)
    notes = list(document["provenance"]["notes"])
    if path is not None:
        replace_file(path, text)
    for name, content in FORMATS[format].companions(document).items():
        if path is not None and Path(path).expanduser().is_file():
            replace_file(Path(path).with_name(name), content)
            notes.append(f"Keep {name} beside the configuration, which loads it.")
        else:
            notes.append(f"This configuration needs {name}. Export to a file, which writes both.")
    sentences = {
        name: ("Provisional. " if entry["provisional"] else "") + entry["sentence"]
        for name, entry in models.items()
    }
    return Exported(text, format, None if path is None else str(path), sentences, left_out, notes)


def format_of(path: Path | None) -> str:
    """The data format that a file's name calls for, or else json."""
    ending = path.name.lower().rpartition(".")[2].replace("yml", "yaml") if path else ""
    return ending if ending in ("yaml", "csv", "env", "sql") else "json"


def _narrow(document: Document, wanted: Sequence[str], format: Format) -> None:
    """Keep the wanted models that the format can express. The first of them is the best."""
    models, left_out = document["models"], document["left_out"]
    known = [*models, *left_out]
    for name in wanted:
        if name not in known:
            raise InputError(f"There is no model {name!r}. Known: {', '.join(known)}.")
    for name in known:
        if wanted and name not in wanted:
            models.pop(name, None)
            left_out.pop(name, None)
        elif name in models and (objection := format.objection(models[name])):
            del models[name]
            left_out[name] = objection
    document["recommended"] = next(iter(models), None)
