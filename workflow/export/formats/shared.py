"""What several formats say in the same way."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...runtime.threshold import Entry
from ...runtime.thresholds import Document
from ...scorers.registry import spec_of

if TYPE_CHECKING:
    import jinja2

_FIGURES = ("false_pass_rate", "precision", "recall", "f1", "accuracy", "kappa", "macro_f1")
_FOR_GRADING = (
    *("threshold", "operator", "verdict", "provisional", "pinned"),
    *("identity", "fingerprint", "column", "needs"),
)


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
    accuracy: float | None
    kappa: float | None
    macro_f1: float | None
    applies_to: str
    advice: str | None


def cuts(document: Document) -> Iterator[Cut]:
    for name, entry in document["models"].items():
        for group, own in [(None, entry), *entry["groups"].items()]:
            threshold, band = own["threshold"], entry["band"] or {}
            ends = [band.get(end, threshold) for end in ("pass_at", "fail_at")]
            figures = [own.get(key) and round(own[key]["value"], 4) for key in _FIGURES]
            cut = name, group, entry["operator"], threshold, status(entry)
            yield Cut._make((*cut, *ends, *figures, applies_to(entry), entry["advice"]))


def status(entry: Entry) -> str:
    if entry["pinned"] or entry["provisional"]:
        return "pinned" if entry["pinned"] else "provisional"
    return "weak" if entry["verdict"] == "weak" else "ready"


def warning(document: Document) -> str | None:
    """What an export leads with when its deciding model is weak."""
    entry = document["models"].get(document["recommended"])
    if not entry or entry["verdict"] != "weak":
        return None
    advice = f" {entry['advice']}" if entry["advice"] else ""
    return f"Weak: {document['recommended']} agrees poorly with the labellers.{advice}"


def applies_to(entry: Entry) -> str:
    """Which number the threshold is compared with, for a reader who gets the threshold alone."""
    spec = spec_of(entry["identity"])
    if not spec.traits.computed:
        return (
            f'the imported scores of the column "{entry["column"]}"'
            if entry["column"]
            else "the imported scores"
        )
    if not spec.parts and spec.traits.cosine:
        return f"a score that {spec.traits.meaning}"
    return (
        f"a score that {spec.traits.meaning}. Only Cutline computes it, as the score column of "
        "apply or with load_thresholds. Do not compare a cosine or any other score with it"
    )


def groups_left_out(entry: Entry) -> Iterator[str]:
    reasons = entry["groups_left_out"]
    for reason in dict.fromkeys(reasons.values()):
        names = ", ".join(group for group in reasons if reasons[group] == reason)
        yield f"These groups get the common threshold, as {reason}: {names}."


def heading(document: Document, marker: str, scores: bool = False) -> str:
    """Comment lines on where the thresholds come from and how far to trust them.

    `scores` adds what each threshold applies to. The first two lines hold no user's text, since
    in Python a name such as "encoding:x" would declare an encoding there.
    """
    source, entries = document["provenance"], document["models"]
    lines = []
    if document["warning"]:
        lines += ["Weak: this grader agrees poorly with the labellers.", ""]
    lines += [
        f"Calibrated by Cutline {source['cutline']} from {source['labels']:,} labels on "
        f"{source['rows']:,} rows.",
        "",
        f"The objective is {source['objective']}.",
    ]
    for name, entry in entries.items():
        standing = "pinned, with no guarantee" if entry["pinned"] else status(entry)
        details = [
            _agreement(entry),
            entry["guarantee"],
            entry["advice"],
            scores and f"The threshold applies to {applies_to(entry)}.",
            *(f'Group "{group}": {_leak(own)}.' for group, own in entry["groups"].items()),
            *groups_left_out(entry),
        ]
        lines.append(f'"{name}" is {standing}; {_leak(entry)}.')
        lines += [f"- {each}" for each in details if each]
    lines += [f'Left out "{name}": {reason}.' for name, reason in document["left_out"].items()]
    return "".join(f"{marker} {_one_line(line)}".rstrip() + "\n" for line in lines)


def runtime_document(document: Document, names: Iterable[str]) -> Document:
    """The least that `load_thresholds` needs to grade with these models, for an export to hold."""
    models = {
        name: {key: entry[key] for key in _FOR_GRADING} | {"band": None, "groups": _own_cuts(entry)}
        for name, entry in ((name, document["models"][name]) for name in names)
    }
    header = {key: document[key] for key in ("format", "version")}
    about = {"recommended": next(iter(models)), "left_out": {}, "provenance": {}}
    return {**header, **about, "models": models}


def looks_like_cosine(entry: Entry) -> bool:
    """Whether a tool's own similarity could give these scores, with the right embeddings."""
    if (traits := spec_of(entry["identity"]).traits).computed or not entry["baseline"]:
        return traits.cosine or not traits.computed
    low, *between, high = entry["baseline"]["scores"]
    verdicts = len(between) < 3  # A judge gives few values.
    return entry["operator"] == ">=" and low >= -1.01 and high <= 1.01 and not verdicts


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def _own_cuts(entry: Entry) -> dict[str, dict[str, float]]:
    return {group: {"threshold": own["threshold"]} for group, own in entry["groups"].items()}


def _agreement(entry: Entry) -> str | None:
    figures = [
        f"{key} {entry[key]['value']:.3f} ({entry[key]['low']:.3f} to {entry[key]['high']:.3f})"
        for key in ("accuracy", "kappa", "macro_f1")
        if entry[key]
    ]
    return f"Against the labellers: {', '.join(figures)}." if figures else None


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
