"""A workspace's cached vectors and replies, and the fingerprints that say which model made them."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from ...db import scores, settings
from ...db import vectors as db_vectors
from ...db.store import Store
from ..scorers.embedding import Vectors
from ..scorers.probes import same_model
from ..scorers.registry import traits_of

_TRUSTED_SECONDS = 3600


class StoredCache:
    """One space of the cache, with a stamp: what is known of the model that filled it."""

    def __init__(self, store: Store, space: str) -> None:
        self._store, self._space = store, space
        self._lock = threading.Lock()  # SQLite makes rival writers sleep, where this queues them.
        self.stamp: dict[str, Any] = settings.get(store, f"stamp:{space}", {})
        self.added = 0

    def get(self, space: str, texts: Sequence[str]) -> dict[str, Vectors]:
        return db_vectors.read(self._store, space, texts)

    def put(self, space: str, texts: Sequence[str], vectors: Vectors) -> None:
        """A stamp is saved only beside vectors that fit it, so a garbled probe does not last."""
        with self._lock, self._store.writing():
            if not self.added:
                settings.put(self._store, f"stamp:{self._space}", self.stamp)
            db_vectors.write(self._store, space, texts, vectors)
            self.added += len(texts)

    def clear(self) -> None:
        with self._store.writing():
            db_vectors.clear(self._store, self._space)
            settings.put(self._store, f"stamp:{self._space}", {})
        self.stamp = {}

    def came_from(self, source: str) -> bool:
        """Two servers may know different models by one name."""
        return self.stamp.get("source") == source

    def trusts(self, source: str) -> bool:
        """Whether this same source was probed a moment ago, as when a run is resumed."""
        recent = 0 <= time.time() - self.stamp.get("at", 0) < _TRUSTED_SECONDS
        return recent and self.came_from(source)

    def restamp(self, source: str, fingerprint: list[float], learned: dict[str, Any]) -> None:
        """Vectors of two models must never meet, so those of an earlier one are dropped."""
        if self.stamp and not same_model(self.stamp["fingerprint"], fingerprint):
            self.clear()
        self.stamp = {
            "fingerprint": fingerprint,
            **learned,
            "source": source,
            "at": time.time(),
        }


def fingerprint_of(store: Store, name: str) -> list[float]:
    """The named model's fingerprint when its scores were made. Empty if it has none."""
    own = any(m.name == name and traits_of(m.identity).computed for m in scores.models(store))
    return list(settings.get(store, f"fingerprint:{name}", [])) if own else []


def set_fingerprint(store: Store, name: str, fingerprint: list[float]) -> None:
    settings.put(store, f"fingerprint:{name}", fingerprint)
