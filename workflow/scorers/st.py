"""Any sentence-transformers model, through that package."""

from collections.abc import Sequence
from importlib import import_module

from ...errors import InputError
from .embedding import Keep, Tick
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
        self.cut = 0

    def embed(self, texts: Sequence[str], keep: Keep, tick: Tick) -> None:
        ordered = sorted(texts, key=len, reverse=True)
        for start in range(0, len(ordered), _CHUNK):
            chunk = ordered[start : start + _CHUNK]
            keep(chunk, self._model.encode(chunk, show_progress_bar=False))
            tick()
