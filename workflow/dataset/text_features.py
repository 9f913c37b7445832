"""What a row's texts say for free: hints of a match, and a topic."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, islice
from zlib import crc32

import numpy as np

from ...db.records import Row
from ..scorers.lexical import tokens
from ..stats.pool import Floats

HINTS = (
    "overlap",
    "share of the reference given",
    "share given of what the reference adds to the question",
    "share of the response supported",
    "any right word beyond the question",
    "all of the reference",
    "nothing unsupported",
    "same words",
    "same polarity",
    "no other number",
)
"""Each lies between 0 and 1, and is higher where a match is likelier."""
TOPICS = 24

_NEGATING = """no not never none nothing nobody neither nor cannot cant dont doesnt didnt isnt arent
wasnt werent wont 不 没 无 未 không chưa chẳng"""
_NEGATIONS = frozenset(_NEGATING.split())
_DIGITS = frozenset("0123456789")
_BUCKETS = 256
_CHUNK = 20_000
_SAMPLE = 2000


def describe(rows: Iterable[Row]) -> tuple[Floats, Floats]:
    """(n, hints) and (n, topics). The topics are those of the first 20,000 rows."""
    hints: list[Floats] = [np.zeros((0, len(HINTS)))]
    topics: list[Floats] = [np.zeros((0, TOPICS))]
    stream, axes = iter(rows), None
    while chunk := list(islice(stream, _CHUNK)):
        words = cache(lambda text: frozenset(tokens(text)))
        hints.append(np.array([_hints(row, words) for row in chunk], dtype=float))
        subjects = _bags([words(row.question or "".join(row.references[:1])) for row in chunk])
        axes = _main_axes(subjects) if axes is None else axes
        topics.append(_unit(subjects @ axes))
    return np.vstack(hints), np.vstack(topics)


def _hints(row: Row, words: Callable[[str], frozenset[str]]) -> tuple[float, ...]:
    """The response against the reference that it is closest to."""
    given, asked = words(row.response), words(row.question)
    overlap = coverage = answered = 0.0
    wanted, unsupported = frozenset[str](), given - asked
    for reference in map(words, row.references):
        if shared := reference & given:
            unsupported -= shared
            coverage = max(coverage, len(shared) / len(reference))
            answered = max(answered, len(shared - asked) / (len(reference - asked) or 1))
            if (f1 := 2 * len(shared) / (len(reference) + len(given))) > overlap:
                overlap, wanted = f1, reference
    return (
        overlap,
        coverage,
        answered,
        1 - len(unsupported) / len(given) if given else 0,
        answered > 0,
        coverage == 1,
        bool(given) and not unsupported,
        overlap == 1,
        given.isdisjoint(_NEGATIONS) == wanted.isdisjoint(_NEGATIONS),
        _no_number(wanted - given) or _no_number(unsupported),
    )


def _no_number(words: frozenset[str]) -> bool:
    return _DIGITS.isdisjoint("".join(words))


def _bags(texts: list[frozenset[str]]) -> Floats:
    """Words hashed into a few signed buckets. Very rare or common words name no topic."""
    vocabulary: dict[str, int] = {}
    words = [vocabulary.setdefault(word, len(vocabulary)) for word in chain.from_iterable(texts)]
    hashes = np.array([crc32(w.encode(errors="replace")) for w in vocabulary], dtype=np.int64)
    uses = np.bincount(np.array(words, dtype=np.int64))
    # Whole numbers add up alike in any order, and a set's order differs from run to run.
    weights = (
        np.round(4 * np.log(len(texts) / uses))
        * (uses > len(texts) / 500)
        * (hashes // _BUCKETS % 2 * 2 - 1)
    )
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    bags = np.zeros((len(texts), _BUCKETS), dtype=np.float32)
    np.add.at(bags, (owners, hashes[words] % _BUCKETS), weights[words].astype(np.float32))
    return _unit(bags)


def _main_axes(bags: Floats) -> Floats:
    """The mixes of words along which the texts differ most: latent semantic analysis."""
    sample = bags[:: max(1, len(bags) // _SAMPLE)]
    return np.linalg.eigh(sample.T @ sample).eigenvectors[:, -TOPICS:]


def _unit(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9
    return vectors
