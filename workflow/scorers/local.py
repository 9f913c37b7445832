"""sentence-transformers models of the BERT family, run on onnxruntime."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import orjson
import platformdirs
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from ...errors import InputError
from ..common.files import replace_file
from ..stats.pool import Ints
from .embedding import Keep, Tick, Vectors, in_parallel
from .hub import ModelFiles
from .recipe import Recipe, read_recipe

_BATCH_TOKENS = 512
_JOB_TOKENS = 2048
_CHARACTERS = 100_000  # Far past any model's last token; spares tokenising megabytes.
_Batch = list[tuple[str, list[int]]]


class LocalModel:
    """Texts of equal length share a batch, so no time goes to padding. Each core takes its own
    batches, which scales better than sharing out the small matrix products of one."""

    def __init__(self, model: str, dimensions: int | None) -> None:
        files = ModelFiles(model)
        try:
            self._recipe = recipe = read_recipe(files)
            self._tokenizer = _tokenizer(recipe)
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
        self._session = _session(recipe)
        self._dimensions = dimensions
        self.truncation: int | None = recipe.max_tokens
        self.cut = 0

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        def work(job: list[_Batch], stop: threading.Event) -> None:
            vectors = [self._vectors(np.array([ids for _, ids in batch])) for batch in job]
            keep([text for batch in job for text, _ in batch], np.concatenate(vectors))

        read = (text[:_CHARACTERS] for text in texts)
        encoded = self._tokenizer.encode_batch(
            [text.lower() if self._recipe.lower_case else text for text in read]
        )
        tokens = [(text, list(found.ids)) for text, found in zip(texts, encoded, strict=True)]
        self.cut += sum(len(ids) == self.truncation for _, ids in tokens)
        in_parallel(work, _jobs(tokens), _cores(), tick)

    def _vectors(self, ids: Ints) -> Vectors:
        """Only the words in use are read from the table, which is most of a model's size."""
        used, where = np.unique(ids, return_inverse=True)
        words = np.concatenate([self._words[word : word + 1] for word in used.tolist()])
        embedded = words[where] + self._positions[: ids.shape[1]]
        (states,) = self._session.run(None, {"embedded": embedded})
        vectors: Vectors = states[:, self._recipe.pooled, : self._dimensions].mean(axis=1)
        return vectors


def _tokenizer(recipe: Recipe) -> Any:
    truncation = {"max_length": recipe.max_tokens, "strategy": "LongestFirst", "stride": 0}
    definition = orjson.loads(recipe.tokenizer.read_bytes())
    definition = orjson.dumps({**definition, "padding": None, "truncation": truncation})
    tokenizer: Any = Tokenizer.from_str(definition.decode())
    # Version 1 has to be compiled. sentence-transformers still brings version 0, which has not.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _session(recipe: Recipe) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The optimiser would only fuse the sums into their normalisation, which is slower on a CPU.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(_graph(recipe), options, ["CPUExecutionProvider"])


def _graph(recipe: Recipe) -> Path | bytes:
    """Building it takes a second, so it is kept wherever the user's cache can be written."""
    builder = Path(__file__).with_name("bert.py").read_bytes()
    source = (recipe.config, recipe.weights.resolve(), recipe.weights.stat().st_mtime_ns, builder)
    name = hashlib.sha256(repr(source).encode()).hexdigest()[:32]
    path = platformdirs.user_cache_path("cutline") / f"{name}.onnx"
    if os.access(path, os.R_OK):
        return path
    from .bert import graph

    built = graph(recipe.config, recipe.weights)
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, built)
    return built


def _jobs(tokens: _Batch) -> Iterator[list[_Batch]]:
    """Batches of equally long texts, the longest first, in jobs of about a second."""
    job: list[_Batch] = []
    size = 0
    ordered = sorted(tokens, key=lambda pair: -len(pair[1]))
    for length, group in groupby(ordered, lambda pair: len(pair[1])):
        alike, step = list(group), max(_BATCH_TOKENS // length, 1)
        for start in range(0, len(alike), step):
            job.append(alike[start : start + step])
            size += length * len(job[-1])
            if size >= _JOB_TOKENS:
                yield job
                job, size = [], 0
    if job:
        yield job


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
