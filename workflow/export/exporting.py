"""Writing a workspace's thresholds in one of the formats."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError, NoThresholdError
from ..common.outputs import check_output, write_output
from ..runtime.thresholds import Document
from ..scorers.registry import traits_of
from .formats import data, env, promptfoo, python, sql
from .formats.shared import groups_left_out, warning


class Format(NamedTuple):
    suffix: str
    about: str
    write: Callable[[Document], str]
    companions: Callable[[Document], dict[str, str]] = lambda document: {}
    """Files that belong beside the export, by name."""


_DATA = {
    "json": Format(".json", "for load_thresholds, apply and check", data.as_json),
    "yaml": Format(".yaml", "the same, as YAML", data.as_yaml),
    "csv": Format(".csv", "a line for each threshold", data.as_csv),
    "env": Format(".env", "environment variables", env.write),
    "sql": Format(".sql", "a view for a warehouse", sql.write),
}
_TOOLS = {
    "promptfoo": Format(".yaml", "an assertion", promptfoo.write, promptfoo.companions),
    "llamaindex": Format(".py", "an evaluator", python.llamaindex),
    "ragas": Format(".py", "a metric", python.ragas),
    "langchain": Format(".py", "an evaluator, as a distance", python.langchain),
    "autoevals": Format(".py", "a scorer", python.autoevals),
    "deepeval": Format(".py", "a metric", python.deepeval),
    "inspect": Format(".py", "a scorer", python.inspect_ai),
}
FORMATS = _DATA | _TOOLS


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
    warnings: list[str] = field(default_factory=list)
    """What a reader must see before anything else, such as that the grader is weak."""

    def __str__(self) -> str:
        return self.text

    def summary(self) -> list[str]:
        return [
            *self.warnings,
            *(f"{name}: {sentence}" for name, sentence in self.models.items()),
            *(f"Left out {name}: {reason}." for name, reason in self.left_out.items()),
            *self.notes,
            *([f"Wrote {self.path}."] if self.path else []),
        ]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def export(
    build: Callable[[], Document],
    path: str | PathLike[str] | None,
    format: str | None,
    model: str | Sequence[str] | None,
    trust_code: bool,
) -> Exported:
    """Check the arguments and the file, and only then `build` the document and write it."""
    if not isinstance(path, str | PathLike | None):
        raise InputError(f"Name the file to write with a path, not {path!r}.")
    file = None if path is None else Path(path).expanduser()
    format = _format_of(file) if format is None else format
    if not isinstance(format, str) or format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    wanted = list(model) if isinstance(model, Iterable) and not isinstance(model, str) else [model]
    document = _narrowed(build(), [] if model is None else wanted)
    models, left_out = document["models"], document["left_out"]
    if not models:
        reasons = "".join(f"\n  {name}: {reason}." for name, reason in left_out.items())
        raise NoThresholdError(f"No model has a threshold to export as {format}.{reasons}")
    notes = [*document["provenance"]["notes"], *_groups_left_out(document)]
    if format in _TOOLS:
        document["trust_code"] = trust_code is True
        notes += _for_tools(document)
    text, companions = FORMATS[format].write(document), FORMATS[format].companions(document)
    if file is not None:
        _write(file, format, text, companions)
    for name in companions:
        if file is not None and file.is_file():
            notes.append(f"Keep {name} beside the configuration, which loads it.")
        else:
            notes.append(f"This configuration needs {name}. Export to a file, which writes both.")
    sentences = {
        name: ("Provisional. " if entry["provisional"] else "") + entry["sentence"]
        for name, entry in models.items()
    }
    written, warnings = None if path is None else str(path), [document["warning"]]
    return Exported(text, format, written, sentences, left_out, notes, list(filter(None, warnings)))


def _format_of(path: Path | None) -> str:
    """The data format that a file's name calls for, or else json."""
    name = path.name.lower() if path else ""
    if (ending := name.rpartition(".")[2].replace("yml", "yaml")) in _DATA:
        return ending
    if ending == "py":
        tools = ", ".join(tool for tool, format in _TOOLS.items() if format.suffix == ".py")
        raise InputError(f"Say with `format=` which tool {name} is for: {tools}.")
    return "env" if name.startswith(".env") else "json"


def _narrowed(document: Document, wanted: Sequence[Any]) -> Document:
    """Keep the wanted models, or all. The first of them is the best."""
    known = [*document["models"], *document["left_out"]]
    for name in wanted:
        if name not in known:
            raise InputError(f"There is no model {name!r}. Known: {', '.join(known)}.")
    for key in ("models", "left_out") if wanted else ():
        document[key] = {name: value for name, value in document[key].items() if name in wanted}
    document["recommended"] = next(iter(document["models"]), None)
    return document | {"warning": warning(document)}


def _groups_left_out(document: Document) -> Iterable[str]:
    for name, entry in document["models"].items():
        yield from (f"{name}: {sentence}" for sentence in groups_left_out(entry))


def _for_tools(document: Document) -> Iterable[str]:
    """What the tool must be given before the deciding model can grade."""
    name = document["recommended"]
    traits = traits_of(document["models"][name]["identity"])
    if traits.runs_code and not document["trust_code"]:
        yield f"{name} runs Python code, and will refuse to unless exported with `trust_code=True`."
    for needed in traits.needs if traits.computed else [name]:
        yield f"The scores of {needed} were imported, so the tool must supply them: see the export."


def _write(path: Path, format: str, text: str, companions: dict[str, str]) -> None:
    if format == "env":
        check_output(path, "settings")
        old = path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""
        write_output(path, "settings", env.merge(old, text).encode(errors="surrogateescape"))
        return
    check_output(path, "thresholds")
    if path.is_file() or not path.exists():  # Nothing lies beside a pipe.
        for name, content in companions.items():
            write_output(path.with_name(name), "thresholds", content)
    write_output(path, "thresholds", text)
