"""Measurements that the docs quote. Run each from the root as `python -m benchmarks.NAME`."""

import sys
from pathlib import Path

# They use the tests' helpers, under the names that the tests know them by.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
