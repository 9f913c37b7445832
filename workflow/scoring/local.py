"""sentence-transformers models of the BERT family, run on onnxruntime."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import orjson
import platformdirs
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open
from tokenizers import Tokenizer

from ...errors import InputError
from ..files import replace_file
from .embedding import Keep, Tick, Vectors, in_parallel
from .hub import explained

_BATCH_TOKENS = 512
_JOB_TOKENS = 2048
_Batch = list[tuple[str, list[int]]]


class LocalModel:
    """Texts of equal length share a batch, so no time goes to padding. Each core takes its own
    batches, which scales better than sharing out the small matrix products of one."""

    def __init__(self, model: str, dimensions: int | None) -> None:
        self._model, self._dimensions = model, dimensions
        self.cut = 0
        modules, config = self._json("modules.json"), self._json("config.json")
        steps = [module["type"].rpartition(".")[2] for module in modules]
        self._require(
            steps in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        )
        self._require((config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu"))
        self._require(config.get("position_embedding_type", "absolute") == "absolute")
        pooling = self._json(f"{modules[1]['path']}/config.json")
        modes = [name for name, on in pooling.items() if name.startswith("pooling_mode") and on]
        self._require(modes in (["pooling_mode_mean_tokens"], ["pooling_mode_cls_token"]))
        self._pooled = slice(1 if "cls" in modes[0] else None)

        reading = self._json("sentence_bert_config.json")
        self._require("max_seq_length" in reading)
        self._lower = reading.get("do_lower_case", False)
        self.truncation: int | None = reading["max_seq_length"]
        self._tokenizer = _tokenizer(self._json("tokenizer.json"), reading["max_seq_length"])

        weights = self._file("model.safetensors")
        with safe_open(weights, "numpy") as stored:
            self._words, positions, types = (
                stored.get_tensor(f"embeddings.{name}_embeddings.weight").astype("f4", copy=False)
                for name in ("word", "position", "token_type")
            )
        self._positions = positions + types[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _graph(config, weights), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        def work(job: list[_Batch], stop: threading.Event) -> None:
            vectors = [self._vectors([ids for _, ids in batch]) for batch in job]
            keep([text for batch in job for text, _ in batch], np.concatenate(vectors))

        encoded = self._tokenizer.encode_batch([t.lower() if self._lower else t for t in texts])
        tokens = [(text, list(found.ids)) for text, found in zip(texts, encoded, strict=True)]
        self.cut += sum(len(ids) == self.truncation for _, ids in tokens)
        in_parallel(work, _jobs(tokens), _cores(), tick)

    def _vectors(self, ids: list[list[int]]) -> Vectors:
        embedded = self._words[np.array(ids)] + self._positions[: len(ids[0])]
        (states,) = self._session.run(None, {"embedded": embedded})
        vectors: Vectors = states[:, self._pooled, : self._dimensions].mean(axis=1)
        return vectors

    def _require(self, supported: bool) -> None:
        if not supported:
            raise InputError(
                f"local: runs plain BERT models, and {self._model} is not one. "
                f"Name it st:{self._model} to run it with sentence-transformers."
            )

    def _json(self, name: str) -> Any:
        return orjson.loads(self._file(name).read_bytes())

    def _file(self, name: str) -> Path:
        """A file of the model. Once downloaded, it is used without asking the hub again."""
        if Path(self._model).is_dir():
            self._require(Path(self._model, name).exists())
            return Path(self._model, name)
        with explained(self._model):
            cached = try_to_load_from_cache(self._model, name)
            return Path(cached if isinstance(cached, str) else hf_hub_download(self._model, name))


def _tokenizer(definition: dict[str, Any], limit: int) -> Any:
    truncation = {"max_length": limit, "strategy": "LongestFirst", "stride": 0}
    definition = {**definition, "padding": None, "truncation": truncation}
    tokenizer: Any = Tokenizer.from_str(orjson.dumps(definition).decode())
    # Version 1 has to be compiled. sentence-transformers still brings version 0, which has not.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _graph(config: dict[str, Any], weights: Path) -> Path:
    """The model's graph, built once for these weights and this recipe."""
    recipe = Path(__file__).with_name("bert.py").read_text(encoding="utf-8")
    source = repr((config, weights.resolve(), weights.stat().st_mtime_ns, recipe))
    folder = platformdirs.user_cache_path("cutline", ensure_exists=True)
    path = folder / f"{hashlib.sha256(source.encode()).hexdigest()[:32]}.onnx"
    if not path.exists():
        from .bert import graph

        replace_file(path, graph(config, weights))
    return path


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
