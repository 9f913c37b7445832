"""Print the speed table: `python -m benchmarks.speed [PART...]`."""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from .figure import Figure

PARTS = (
    "commands",
    "importing",
    "importing_paths",
    "scoring",
    "cross_encoding",
    "production",
    "pulling",
    "app",
)


def line(figure: Figure) -> str:
    ours = (
        f"{figure.ours:,.3g} {figure.unit}"
        if figure.ours < 100
        else f"{figure.ours:,.0f} {figure.unit}"
    )
    if figure.theirs is None:
        return f"| {figure.work} | {ours} | | | |"
    theirs, ratio = f"{figure.theirs:.3g} {figure.unit}", figure.theirs / figure.ours
    return f"| {figure.work} | {ours} | {figure.against} | {theirs} | {ratio:.2f} |"


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    print("| work | Cutline | against | theirs | theirs / ours |\n|---|---|---|---|---|")
    for part in parts or PARTS:
        with TemporaryDirectory() as scratch:
            for figure in import_module(f".{part}", __package__).measure(Path(scratch)):
                print(line(figure), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
