"""What a row's texts say for free: hints of a match, and a topic."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, islice
from zlib import crc32

import numpy as np

from ..db.records import Row
from .pool import Floats, Ints
from .scoring.lexical import tokens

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
TOPICS = 32

_NEGATIONS = frozenset(
    "no not never none nothing nobody neither nor cannot cant dont doesnt didnt isnt arent wasnt "
    "werent wont 不 没 无 未 không chưa chẳng".split()
)
_NUMBER = re.compile(r"-?\d").match
_BUCKETS = 256
_CHUNK = 20_000
_SAMPLE = 2000


def describe(rows: Iterable[Row]) -> tuple[Floats, Ints]:
    """(n, hints) and (n,). Topics are those of the first 20,000 rows."""
    hints, topics = [np.zeros((0, len(HINTS)))], [np.zeros(0, dtype=np.int64)]
    stream, centres = iter(rows), None
    while chunk := list(islice(stream, _CHUNK)):
        words = cache(lambda text: frozenset(tokens(text)))
        hints.append(np.array([_hints(row, words) for row in chunk], dtype=float))
        subjects = _bags([words(row.question or "".join(row.references[:1])) for row in chunk])
        centres = _centres(subjects) if centres is None else centres
        topics.append((subjects @ centres.T).argmax(axis=1))
    return np.vstack(hints), np.concatenate(topics)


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
    other_number = any(map(_NUMBER, unsupported)) and any(map(_NUMBER, wanted - given))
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
        not other_number,
    )


def _bags(texts: list[frozenset[str]]) -> Floats:
    """Words hashed into a few signed buckets. Words in one text, or in most, name no topic."""
    vocabulary: dict[str, int] = {}
    words = [vocabulary.setdefault(word, len(vocabulary)) for word in chain.from_iterable(texts)]
    hashes = np.array([crc32(w.encode(errors="replace")) for w in vocabulary], dtype=np.int64)
    uses = np.bincount(np.array(words, dtype=np.int64))
    # Whole numbers add up alike in any order, and a set's order differs from run to run.
    weights = (
        np.round(4 * np.log(len(texts) / uses)) * (uses > 1) * (hashes // _BUCKETS % 2 * 2 - 1)
    )
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    bags = np.zeros((len(texts), _BUCKETS), dtype=np.float32)
    np.add.at(bags, (owners, hashes[words] % _BUCKETS), weights[words].astype(np.float32))
    return _unit(bags)


def _centres(bags: Floats) -> Floats:
    """A few rounds of k-means by cosine, on a sample."""
    bags = np.random.default_rng(0).permutation(bags[:: max(1, len(bags) // _SAMPLE)])
    centres = bags[:TOPICS]
    for _ in range(6):
        nearest = (bags @ centres.T).argmax(axis=1)
        centres = _unit((nearest == np.arange(len(centres))[:, None]) @ bags)
    return centres


def _unit(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9
    return vectors
