"""Whether a model's scores are still those that a test was begun on.

Other scores are another hypothesis, which needs alpha of its own. A score that was missing at
the start may be filled in: its row stays out of the test.
"""

import base64
import zlib

import numpy as np

from ...pool import Bools, Pool

BLEND = "blend"
"""The one fitted model that can be certified, and the key of its frozen weights in a plan."""
_COVERAGE = 0.9


def covers(pool: Pool, horizon: int) -> bool:
    """Labels stop speaking for the pool once over a tenth of it has arrived after them."""
    return bool(pool.subsample[:horizon].sum() >= _COVERAGE * pool.subsample.sum())


def checksum(pool: Pool, model: int, horizon: int, unscored: Bools) -> int:
    scores = np.where(unscored, np.nan, pool.scores[:, model])[:horizon][pool.subsample[:horizon]]
    if pool.models[model].fitted:  # They are computed anew, and the last digits vary by machine.
        scores = scores.astype(np.float32)
    return zlib.crc32(np.nan_to_num(scores, nan=np.inf).tobytes())


def record(pool: Pool, model: int) -> tuple[int, str]:
    """The checksum of a model's scores, and the rows that lack one, packed for JSON."""
    unscored = np.isnan(pool.scores[:, model]) & pool.subsample
    bits = np.zeros(int(pool.numbers[-1]) + 1, dtype=bool)
    bits[pool.numbers[unscored]] = True
    packed = base64.b64encode(zlib.compress(np.packbits(bits).tobytes())).decode()
    return checksum(pool, model, len(pool), unscored), packed if unscored.any() else ""


def unpacked(pool: Pool, packed: str) -> Bools:
    """The rows that `record` found unscored."""
    if not packed:
        return np.zeros(len(pool), dtype=bool)
    bits = np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8))
    return np.isin(pool.numbers, np.flatnonzero(bits))


def mostly_tested(pool: Pool, model: int, unscored: Bools) -> bool:
    """Whether at most a tenth of the model's scores were filled in after the test began."""
    scored = ~np.isnan(pool.scores[:, model]) & pool.subsample
    return bool(np.sum(scored & ~unscored) >= _COVERAGE * scored.sum())
