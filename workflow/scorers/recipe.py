"""How sentence-transformers would run a model, read from the files that it was saved with."""

from pathlib import Path
from typing import Any, NamedTuple

import orjson

from .hub import ModelFiles

_STEPS = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
_POOLING = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


class Recipe(NamedTuple):
    config: dict[str, Any]
    tokenizer: Path
    weights: Path
    max_tokens: int
    lower_case: bool
    pooled: slice
    """The tokens whose states are averaged."""
    dimensions: int | None
    """The `truncate_dim` that the model was saved with."""


def read_recipe(files: ModelFiles) -> Recipe:
    """Raises ValueError or LookupError for a model that would run otherwise than in `bert`."""

    def settings(name: str) -> Any:
        path = files.find(name)
        return orjson.loads(path.read_bytes()) if path else {}

    modules, config = settings("modules.json"), settings("config.json")
    saved = settings("config_sentence_transformers.json")
    pooling = settings(f"{modules[1]['path']}/config.json")
    modes = [_POOLING.get(key, on) for key, on in pooling.items() if "pooling_mode" in key and on]
    plain = (
        [module["type"].rpartition(".")[2] for module in modules] in _STEPS
        and (config["model_type"], config["hidden_act"]) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and modes in (["mean"], ["cls"])
        and not saved.get("default_prompt_name")
    )
    if not plain:
        raise ValueError("not a plain BERT model")
    reading = settings("sentence_bert_config.json")
    max_tokens = reading.get("max_seq_length") or min(
        settings("tokenizer_config.json")["model_max_length"], config["max_position_embeddings"]
    )
    # The weights come last, since `ModelFiles` takes them to mean that nothing else is missing.
    if not (
        (tokenizer := files.find("tokenizer.json")) and (weights := files.find("model.safetensors"))
    ):
        raise LookupError("a file is missing")
    pooled = slice(1 if modes == ["cls"] else None)
    lower_case, dimensions = bool(reading.get("do_lower_case")), saved.get("truncate_dim")
    return Recipe(config, tokenizer, weights, max_tokens, lower_case, pooled, dimensions)
