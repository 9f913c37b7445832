"""What a row's texts say at no cost: features of a match, and a topic."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...db.records import Row
from ..scorers.protocol import Item
from ..scorers.text_features import text_features
from ..scorers.tokenizer import tokens
from ..stats.pool import Floats

TOPICS = 24

_SUBJECT_CHARACTERS = 400
_BUCKETS = 1024


def describe(rows: Iterable[Row]) -> tuple[Floats, Floats]:
    """(n, features) and (n, topics), in one pass that keeps no long text."""
    subjects: list[str] = []

    def texts() -> Iterator[tuple[str, tuple[str, ...], str]]:
        for row in rows:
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
