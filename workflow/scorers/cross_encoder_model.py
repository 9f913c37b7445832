"""Running a cross-encoder on onnxruntime: logits for pairs of texts."""

import math
import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from safetensors import SafetensorError, safe_open

from ...errors import InputError
from ..stats.pool import Floats, Ints
from .embedding import in_parallel
from .hub import ModelFiles
from .onnx_runtime import cores, load_session, load_tokenizer
from .protocol import Tick

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FAMILIES = {
    "bert": "bert",
    "roberta": "roberta",
    "xlm-roberta": "roberta",
    "deberta-v2": "deberta",
}
_DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}
_MAX_TOKENS = 384
_CHARACTERS = 4000
_SPECIAL_TOKEN = re.compile(r"\[(?:CLS|SEP|PAD|MASK)\]|</?s>|<pad>|<mask>")


class CrossEncoderModel:
    def __init__(self, model: str) -> None:
        files = ModelFiles(model, _FILES)
        try:
            config, tokenizer, weights = (_needed(files, name) for name in _FILES)
            self._config = _supported(orjson.loads(config.read_bytes()))
            self._stored: Any = safe_open(weights, "numpy")
            self._words = self._table("word")
            self._tokenizer = load_tokenizer(tokenizer, _MAX_TOKENS)
            self._session = load_session("cross_encoder_graph", self._config, weights)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, SafetensorError) as error:
            raise InputError(
                "cross: runs BERT, RoBERTa and DeBERTa-v3 sequence classifiers that are saved "
                f"as safetensors with a tokenizer.json. {model} is not one, or is damaged."
            ) from error
        names = self._config.get("id2label", {})
        self.labels = [names[key].lower() for key in sorted(names, key=int)]

    def logits(self, pairs: Sequence[tuple[str, str]], tick: Tick) -> Floats:
        """(pairs, labels). Each core takes pairs of its own, the longest first."""
        encoded = self._tokenizer.encode_batch([tuple(map(_plain, pair)) for pair in pairs])
        found: dict[int, Floats] = {}

        def work(place: int, stop: threading.Event) -> None:
            found[place] = self._session.run(None, self._inputs(encoded[place]))[0][0]

        longest_first = np.argsort([-len(each.ids) for each in encoded]).tolist()
        in_parallel(work, longest_first, cores(), tick)
        return np.array([found[place] for place in range(len(pairs))], dtype=float)

    def fingerprint(self) -> list[float]:
        """Taken from the weights, since quantised outputs differ a little between processors."""
        names = sorted(name for name in self._stored.keys() if name.startswith("classifier"))  # noqa: SIM118
        weights = self._stored.get_tensor(names[-1]).ravel()[:16]
        return [round(100 * float(weight), 4) for weight in weights]

    def _inputs(self, encoding: Any) -> dict[str, Any]:
        """Only the words in use are read from the table, which is most of a model's size."""
        config, size = self._config, len(encoding.ids)
        embedded = np.concatenate([self._words[i : i + 1] for i in encoding.ids], dtype=np.float32)
        if config["family"] == "deberta":
            buckets = _buckets(config["position_buckets"], config["max_position_embeddings"])
            places = buckets[:size, :size]
            first, last = places[0, -1], places[-1, 0]
            offsets = np.tile(places - first, (config["num_attention_heads"], 1, 1))
            return {"embedded": embedded, "span": np.arange(first, last + 1), "offsets": offsets}
        bert = config["family"] == "bert"
        start = 0 if bert else config["pad_token_id"] + 1
        embedded += self._table("position")[start : start + size]
        embedded += self._table("token_type")[:][list(encoding.type_ids) if bert else 0]
        return {"embedded": embedded}

    def _table(self, name: str) -> Any:
        family = self._config["family"]
        return self._stored.get_slice(f"{family}.embeddings.{name}_embeddings.weight")


def _needed(files: ModelFiles, name: str) -> Path:
    if (path := files.find(name)) is None:
        raise LookupError(name)
    return path


def _supported(config: dict[str, Any]) -> dict[str, Any]:
    """The configuration with its `family`, unless the graph would compute something else."""
    family = _FAMILIES[config["model_type"]]
    plain = (
        config["architectures"][0].endswith("ForSequenceClassification")
        and config["hidden_act"] == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("conv_kernel_size")
        and (family != "deberta" or _DEBERTA_V3.items() <= config.items())
    )
    if not plain:
        raise ValueError("an unknown architecture")
    return {**config, "family": family}


def _plain(text: str) -> str:
    """A text must not be able to pass itself off as the separator between the two."""
    return _SPECIAL_TOKEN.sub(" ", text[:_CHARACTERS])


@lru_cache(maxsize=4)
def _buckets(buckets: int, longest: int) -> Ints:
    """DeBERTa's row for each pair of positions: exact for near tokens, logarithmic for far ones."""
    distance = np.subtract.outer(np.arange(_MAX_TOKENS), np.arange(_MAX_TOKENS))
    near = buckets // 2
    growth = np.log(np.maximum(abs(distance), near) / near) / math.log((longest - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    return np.where(abs(distance) <= near, distance, far).astype(np.int64) + buckets
