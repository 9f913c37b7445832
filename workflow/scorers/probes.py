"""A fingerprint of an embedding model, which shows when another has taken over its name."""

from collections.abc import Sequence

import numpy as np

from .embedding import Vectors

# Every thresholds file holds a fingerprint of these very texts, so they can never change.
PROBES = (
    "The ferry leaves the harbour at seven.",
    "At 7:00 the boat sails from the port.",
    "No, basil does not survive a frost.",
    "Refunds take up to 14 working days.",
    "图书馆星期一不开门。",
)
_COMPONENTS = 4
_TOLERANCE = 0.005  # A service's repeated answers differ by about 0.0001 a component.


def fingerprint(vectors: Vectors) -> list[float]:
    """The probes' length, their cosines with each other, and the start of each unit vector."""
    unit = vectors / np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    cosines = (unit @ unit.T)[np.triu_indices(len(unit), 1)]
    values = [*cosines, *unit[:, :_COMPONENTS].ravel()]
    return [vectors.shape[1], *(round(float(value), 5) for value in values)]


def same_model(one: Sequence[float], other: Sequence[float]) -> bool:
    return len(one) == len(other) and bool(np.allclose(one, other, rtol=0, atol=_TOLERANCE))
