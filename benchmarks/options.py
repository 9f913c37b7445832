"""The command line that the statistical benchmarks share."""

import argparse
from collections.abc import Collection
from pathlib import Path

from .speed.figure import POOLS


def parse(description: str, parts: Collection[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--pools", type=Path, default=POOLS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not any(options.pools.glob("*.jsonl")):
        parser.error(f"no .jsonl pool in {options.pools}")
    options.parts = options.parts or list(parts)
    return options
