"""What the models that run on onnxruntime share: a tokenizer, and a session on a cached graph."""

import hashlib
import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import onnxruntime
import orjson
import platformdirs
from tokenizers import Tokenizer

from ...errors import InputError
from ..common.files import replace_file


def load_tokenizer(path: Path, max_tokens: int | None) -> Any:
    """A tokenizer that does not pad, and truncates at `max_tokens` if that is given."""
    truncation = max_tokens and {"max_length": max_tokens, "strategy": "LongestFirst", "stride": 0}
    definition = {**orjson.loads(path.read_bytes()), "padding": None, "truncation": truncation}
    tokenizer: Any = Tokenizer.from_str(orjson.dumps(definition).decode())
    # Version 1 has to be compiled. sentence-transformers still brings version 0, which has not.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def load_session(builder: str, config: dict[str, Any], weights: Path) -> Any:
    """A one-thread session on what `graph(config, weights)` builds, in the module `builder`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The optimiser would only fuse the sums into their normalisation, which is slower on a CPU.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    graph = _graph(builder, config, weights)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _graph(builder: str, config: dict[str, Any], weights: Path) -> str | bytes:
    """Building it takes a second, so it is kept wherever the user's cache can be written."""
    code = Path(__file__).with_name(f"{builder}.py").read_bytes()
    source = (config, weights.resolve(), weights.stat().st_mtime_ns, code)
    name = hashlib.sha256(repr(source).encode()).hexdigest()[:32]
    path = platformdirs.user_cache_path("cutline") / f"{name}.onnx"
    if os.access(path, os.R_OK):
        return str(path)
    built: bytes = import_module(f".{builder}", __package__).graph(config, weights)
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, built)
    return built
