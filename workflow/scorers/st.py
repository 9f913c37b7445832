"""Any sentence-transformers model, through that package."""

import math
from collections.abc import Sequence
from importlib import import_module

import numpy as np

from ...errors import InputError
from .embedding import Keep, Tick, mean_of_windows, windows
from .hub import check_hub, explained, folder_with

_CHUNK = 256


class SentenceTransformersModel:
    def __init__(self, model: str, dimensions: int | None) -> None:
        try:
            package = import_module("sentence_transformers")
        except ImportError as error:
            raise InputError(
                f"st:{model} needs the extra `st`: run `pip install sentence-transformers` in "
                f"Cutline's environment. A BERT model runs without it, as local:{model}."
            ) from error
        if not (folder_with(model, ["modules.json"]) or folder_with(model, ["config.json"])):
            check_hub(model)
        with explained(model):
            self._model = package.SentenceTransformer(model, truncate_dim=dimensions)
        limit = self._model.max_seq_length
        self.truncation = limit if isinstance(limit, int) else None
        self.too_long = 0

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        ordered = sorted(texts, key=len, reverse=True)
        for start in range(0, len(ordered), _CHUNK):
            chunk = ordered[start : start + _CHUNK]
            split = [self._windows(text) for text in chunk]
            self.too_long += sum(len(parts) > 1 for parts in split)
            every = [part for parts in split for part in parts]
            vectors = iter(self._model.encode(every, show_progress_bar=False))
            whole = [
                mean_of_windows(np.stack([next(vectors) for _ in parts]), list(map(len, parts)))
                for parts in split
            ]
            keep(chunk, np.stack(whole))
            tick()

    def _windows(self, text: str) -> list[str]:
        """The package would drop whatever is past the model's limit."""
        if not self.truncation or len(text.encode()) + 2 <= self.truncation:
            return [text]
        tokens = len(self._model.tokenizer(text, verbose=False)["input_ids"])
        if tokens <= self.truncation or len(text) < 2:
            return [text]
        size = math.ceil(len(text) / math.ceil(tokens / self.truncation))
        return [part for window in windows(text, size) for part in self._windows(window)]
