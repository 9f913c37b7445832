"""What several formats say in the same way."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...runtime.threshold import Entry
from ...runtime.thresholds import Document

_FIGURES = ("false_pass_rate", "precision", "recall", "f1")


class Cut(NamedTuple):
    """One line of a flat table. A model's common cut has no group."""

    model: str
    group: str | None
    operator: str
    threshold: float
    status: str
    pass_at: float
    fail_at: float
    """The ends of the review band. Without a band, both are the threshold."""
    false_pass_rate: float | None
    precision: float | None
    recall: float | None
    f1: float | None


def cuts(document: Document) -> Iterator[Cut]:
    for name, entry in document["models"].items():
        for group, own in [(None, entry), *entry["groups"].items()]:
            threshold, band = own["threshold"], entry["band"] or {}
            ends = {end: band.get(end, threshold) for end in ("pass_at", "fail_at")}
            figures = {key: own[key] and round(own[key]["value"], 4) for key in _FIGURES}
            yield Cut(name, group, entry["operator"], threshold, status(entry), **ends, **figures)


def status(entry: Entry) -> str:
    return "pinned" if entry["pinned"] else "provisional" if entry["provisional"] else "ready"


def heading(document: Document, marker: str) -> str:
    """Comment lines on where the thresholds come from and how far to trust them."""
    source = document["provenance"]
    lines = [
        f"Calibrated by Cutline {source['cutline']} for {source['objective']} from "
        f"{source['labels']:,} labels on {source['rows']:,} rows.",
        "",  # On Python's second line, a name such as "encoding:x" would declare an encoding.
    ]
    for name, entry in document["models"].items():
        standing = "pinned, with no guarantee" if entry["pinned"] else status(entry)
        lines.append(f'"{name}" is {standing}; {_leak(entry)}.')
        lines += [f"  {entry['guarantee']}"] if entry["guarantee"] else []
        lines += [f'  Group "{group}": {_leak(own)}.' for group, own in entry["groups"].items()]
    lines += [f'Left out "{name}": {reason}.' for name, reason in document["left_out"].items()]
    return "".join(f"{marker} {_one_line(line)}".rstrip() + "\n" for line in lines)


def render(template: str, **values: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(values)


def _leak(figures: dict[str, Any]) -> str:
    if not (rate := figures["false_pass_rate"]):
        return "false_pass_rate unknown"
    return (
        f"false_pass_rate {rate['value']:.4f}: {rate['value']:.0%} of mismatches pass "
        f"({rate['low']:.0%} to {rate['high']:.0%})"
    )


def _one_line(text: str) -> str:
    """A name must not be able to end the comment that holds it."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
