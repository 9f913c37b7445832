"""What a row's texts say at no cost: features of a match, and a topic."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b

import numpy as np

from ...db import rows, settings, vectors
from ...db.records import Row
from ...db.store import Store
from ...errors import InputError
from ..scorers.protocol import Item
from ..scorers.text_features import FEATURES, VERSION, text_features
from ..scorers.tokenizer import tokens
from ..stats.pool import Floats, Ints

TOPICS = 24

_SUBJECT_CHARACTERS = 400
_BUCKETS = 1024
_SPACE = "text features"
_WORTH_KEEPING = 1000


def describe(store: Store, numbers: Ints) -> tuple[Floats, Floats]:
    """(n, features) and (n, topics) for the numbered rows.

    For a large file they take seconds, so they are kept in the workspace's cache.
    """
    key = f"{VERSION} {settings.revision(store).rows} {blake2b(numbers.tobytes()).hexdigest()}"
    if (both := vectors.read(store, _SPACE, [key]).get(key)) is None:
        both = np.hstack(_describe(rows.stream(store, numbers.tolist())), dtype=np.float32)
        if len(numbers) >= _WORTH_KEEPING and not store.in_transaction:
            with suppress(InputError), store.writing():  # The workspace may be read-only.
                vectors.clear(store, _SPACE)
                vectors.write(store, _SPACE, [key], both.reshape(1, -1))
    table = both.reshape(-1, len(FEATURES) + TOPICS).astype(np.float16)
    return table[:, : len(FEATURES)], table[:, len(FEATURES) :]


def _describe(described: Iterable[Row]) -> tuple[Floats, Floats]:
    """In one pass that keeps no long text."""
    subjects: list[str] = []

    def texts() -> Iterator[tuple[str, tuple[str, ...], str]]:
        for row in described:
            subjects.append((row.question or "".join(row.references[:1]))[:_SUBJECT_CHARACTERS])
            item = Item(row.question, row.references, row.response).cleaned()
            yield item.question, tuple(item.references), item.response

    return text_features(texts()), _topics(subjects)


def _topics(subjects: list[str]) -> Floats:
    """Unit vectors by latent semantic analysis (Deerwester et al. 1990), on hashed words."""
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    distinct: dict[str, int] = {}
    places = [distinct.setdefault(subject, len(distinct)) for subject in subjects]
    topics = np.zeros((len(distinct), TOPICS), dtype=np.float32)
    if len(distinct) > TOPICS:
        hasher = HashingVectorizer(analyzer=tokens, n_features=_BUCKETS, binary=True, norm=None)
        bags = TfidfTransformer().fit_transform(hasher.transform(distinct))
        left, sizes, _ = randomized_svd(bags, TOPICS, n_iter=2, random_state=0)
        topics[:] = normalize(left * sizes)
    return topics[places]
