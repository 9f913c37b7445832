"""BERT's layers as an ONNX graph, so that a model's own weights run without torch.

A published ONNX file would not do: authors need not ship one, mirrors of the hub leave them out,
and a model fine-tuned into a folder has none. This graph is built from the very weights that
sentence-transformers loads. It is also faster than an exported one, because it uses onnxruntime's
fused attention and has no padding to mask.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open

_GRAPH = """
<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
bert (float[texts, tokens, {hidden_size}] embedded) => (float[texts, tokens, {hidden_size}] out) {{
    x0 = LayerNormalization <epsilon: float = {layer_norm_eps}> (embedded, first_w, first_b)
    {layers}
    out = Identity (x{num_hidden_layers})
}}
"""
_LAYER = """
    seen{i} = com.microsoft.Attention <num_heads = {num_attention_heads}> (x{i}, qkv{i}_w, qkv{i}_b)
    mixed{i} = MatMul (seen{i}, mix{i}_w)
    heard{i} = Add (mixed{i}, mix{i}_b)
    first_sum{i} = Add (heard{i}, x{i})
    y{i} = LayerNormalization <epsilon: float = {layer_norm_eps}>
        (first_sum{i}, mix_norm{i}_w, mix_norm{i}_b)
    wide{i} = MatMul (y{i}, up{i}_w)
    active{i} = com.microsoft.BiasGelu (wide{i}, up{i}_b)
    narrow{i} = MatMul (active{i}, down{i}_w)
    change{i} = Add (narrow{i}, down{i}_b)
    second_sum{i} = Add (change{i}, y{i})
    x{following} = LayerNormalization <epsilon: float = {layer_norm_eps}>
        (second_sum{i}, down_norm{i}_w, down_norm{i}_b)
"""
_PARTS = {
    "qkv": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "down_norm": ["output.LayerNorm"],
}


def graph(config: Mapping[str, Any], weights: Path) -> bytes:
    """A serialised model from the summed token embeddings to the last layer's states."""
    layers = range(config["num_hidden_layers"])
    body = "".join(_LAYER.format(**config, i=i, following=i + 1) for i in layers)
    model = onnx.parser.parse_model(_GRAPH.format(**config, layers=body))
    parts = {"first": ["embeddings.LayerNorm"]} | {
        f"{part}{i}": [f"encoder.layer.{i}.{source}" for source in sources]
        for i in layers
        for part, sources in _PARTS.items()
    }
    with safe_open(weights, "numpy") as stored:
        for part, sources in parts.items():
            for kind in ("weight", "bias"):
                tensor = np.concatenate([stored.get_tensor(f"{name}.{kind}") for name in sources])
                model.graph.initializer.append(
                    onnx.numpy_helper.from_array(tensor.T.astype(np.float32), f"{part}_{kind[0]}")
                )
    return bytes(model.SerializeToString())
