"""sentence-transformers models of the BERT family, run on onnxruntime."""

import math
import threading
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from ...errors import InputError
from ..stats.pool import Ints
from .embedding import Keep, Tick, Vectors, in_parallel, mean_of_windows
from .hub import ModelFiles
from .onnx_runtime import cores, load_session, load_tokenizer
from .recipe import read_recipe

_BATCH_TOKENS = 512
_JOB_TOKENS = 2048
_Batch = list[tuple[str, int, list[int]]]
"""Windows: each one's text, its place in that text, and its tokens."""


class LocalModel:
    """Texts of equal length share a batch, so no time goes to padding. Each core takes its own
    batches, which scales better than sharing out the small matrix products of one."""

    def __init__(self, model: str, dimensions: int | None) -> None:
        files = ModelFiles(model)
        try:
            self._recipe = recipe = read_recipe(files)
            self._tokenizer = load_tokenizer(recipe.tokenizer, None)
            weights: Any = safe_open(recipe.weights, "numpy")
            self._words = weights.get_slice("embeddings.word_embeddings.weight")
            positions, types = (
                weights.get_tensor(f"embeddings.{name}_embeddings.weight").astype(np.float32)
                for name in ("position", "token_type")
            )
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, SafetensorError) as error:
            raise InputError(
                f"local: runs plain BERT models that sentence-transformers saved, and {model} is "
                f"not one, or is damaged. Name it st:{model} to run it with that package."
            ) from error
        self._positions = positions + types[0]
        self._session = load_session("bert", recipe.config, recipe.weights)
        self._dimensions = dimensions or recipe.dimensions
        self.truncation: int | None = recipe.max_tokens
        self.too_long = 0

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        encoded = self._tokenizer.encode_batch(
            [text.lower() if self._recipe.lower_case else text for text in texts]
        )
        split = {
            text: _windows(list(found.ids), self._recipe.max_tokens)
            for text, found in zip(texts, encoded, strict=True)
        }
        self.too_long += sum(len(parts) > 1 for parts in split.values())
        read: dict[str, dict[int, Vectors]] = {}
        lock = threading.Lock()

        def work(job: list[_Batch], stop: threading.Event) -> None:
            done: dict[str, Vectors] = {}
            for batch in job:
                vectors = self._vectors(np.array([ids for _, _, ids in batch]))
                with lock:
                    for (text, place, _), vector in zip(batch, vectors, strict=True):
                        read.setdefault(text, {})[place] = vector
                        if len(read[text]) == len(split[text]):
                            ordered = np.stack([v for _, v in sorted(read.pop(text).items())])
                            done[text] = mean_of_windows(ordered, list(map(len, split[text])))
            if done:
                keep(list(done), np.stack(list(done.values())))

        every = [(text, *part) for text, parts in split.items() for part in enumerate(parts)]
        in_parallel(work, _jobs(every), cores(), tick)

    def _vectors(self, ids: Ints) -> Vectors:
        """Only the words in use are read from the table, which is most of a model's size."""
        used, where = np.unique(ids, return_inverse=True)
        words = np.concatenate([self._words[word : word + 1] for word in used.tolist()])
        embedded = words[where] + self._positions[: ids.shape[1]]
        (states,) = self._session.run(None, {"embedded": embedded})
        vectors: Vectors = states[:, self._recipe.pooled, : self._dimensions].mean(axis=1)
        return vectors


def _windows(ids: list[int], limit: int) -> list[list[int]]:
    """A text's tokens in the fewest equal windows, each between the text's start and end marks."""
    if len(ids) <= limit:
        return [ids]
    first, *inner, last = ids
    step = math.ceil(len(inner) / math.ceil(len(inner) / (limit - 2)))
    return [[first, *inner[start : start + step], last] for start in range(0, len(inner), step)]


def _jobs(tokens: _Batch) -> Iterator[list[_Batch]]:
    """Batches of equally long texts, the longest first, in jobs of about a second."""
    job: list[_Batch] = []
    size = 0
    ordered = sorted(tokens, key=lambda window: -len(window[2]))
    for length, group in groupby(ordered, lambda window: len(window[2])):
        alike, step = list(group), max(_BATCH_TOKENS // length, 1)
        for start in range(0, len(alike), step):
            job.append(alike[start : start + step])
            size += length * len(job[-1])
            if size >= _JOB_TOKENS:
                yield job
                job, size = [], 0
    if job:
        yield job
