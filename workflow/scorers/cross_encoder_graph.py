"""A BERT, RoBERTa or DeBERTa sequence classifier as an ONNX graph, built from its own weights.

The graph reads one pair of texts at a time, so nothing is padded and no pair can affect another.
Its matrix products use 8-bit integers, which doubles their speed, and its last layer computes only
the first token, which is all that the classifier reads.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import safe_open

_WEIGHT_LEVELS = 63
"""Seven bits. With eight, the sums of AVX2's multiply-add instruction would saturate."""

_HEAD = {
    "bert": ("bert.pooler.dense", "Tanh", "classifier"),
    "roberta": ("classifier.dense", "Tanh", "classifier.out_proj"),
    "deberta": ("pooler.dense", "com.microsoft.Gelu", "classifier"),
}
"""For each family: the layer over the first token, its activation, and the output layer."""

Array = NDArray[Any]


def graph(config: Mapping[str, Any], weights: Path) -> bytes:
    """A serialised model from one pair's summed token embeddings to its logits."""
    with safe_open(weights, "numpy") as stored:
        return _Builder(config, stored).build()


class _Builder:
    def __init__(self, config: Mapping[str, Any], stored: Any) -> None:
        self._config, self._family, self._stored = config, config["family"], stored
        self._heads = config["num_attention_heads"]
        self._relative = self._family == "deberta"
        self._nodes: list[str] = []
        self._constants: list[onnx.TensorProto] = []

    def build(self) -> bytes:
        states = self._norm("embedded", f"{self._family}.embeddings.LayerNorm")
        layers = self._config["num_hidden_layers"]
        for i in range(layers):
            states = self._layer(states, f"{self._family}.encoder.layer.{i}", i == layers - 1)
        pooler, activation, output = _HEAD[self._family]
        logits = self._exact(self._op(activation, self._exact(states, pooler)), output)

        inputs = f"float[tokens, {self._config['hidden_size']}] embedded"
        if self._relative:
            # `offsets[head, i, j]` is where the distance from token j to token i stands in `span`.
            inputs += ", int64[positions] span, int64[heads, tokens, tokens] offsets"
        model = onnx.parser.parse_model(
            '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'
            f"classifier ({inputs}) => (float[1, labels] logits) {{"
            + "\n".join([*self._nodes, f"logits = Identity ({logits})}}"])
        )
        model.graph.initializer.extend(self._constants)
        return bytes(model.SerializeToString())

    def _layer(self, states: str, name: str, last: bool) -> str:
        kept = self._first(states, axis=0) if last else states
        attended = self._attention(kept, states, f"{name}.attention.self", last)
        mixed = self._op("Add", self._dense(attended, f"{name}.attention.output.dense"), kept)
        mixed = self._norm(mixed, f"{name}.attention.output.LayerNorm")
        wide = self._op("com.microsoft.Gelu", self._dense(mixed, f"{name}.intermediate.dense"))
        output = self._op("Add", self._dense(wide, f"{name}.output.dense"), mixed)
        return self._norm(output, f"{name}.output.LayerNorm")

    def _attention(self, asking: str, states: str, name: str, last: bool) -> str:
        suffix = "_proj" if self._relative else ""
        width = self._config["hidden_size"] // self._heads
        scale = (width * (3 if self._relative else 1)) ** -0.5

        def by_head(source: str, part: str, order: str, factor: float = 1.0) -> str:
            projected = self._dense(source, f"{name}.{part}{suffix}", factor)
            split = self._op("Reshape", projected, self._constant([-1, self._heads, width]))
            return self._op(f"Transpose <perm = {order}>", split)

        queries = by_head(asking, "query", "[1, 0, 2]", scale)
        keys = by_head(states, "key", "[1, 2, 0]")
        scores = self._op("MatMul", queries, keys)
        if self._relative:
            scores = self._op("Sum", scores, *self._disentangled(queries, keys, name, scale, last))
        mixed = self._op(
            "MatMul", self._op("Softmax", scores), by_head(states, "value", "[1, 0, 2]")
        )
        mixed = self._op("Transpose <perm = [1, 0, 2]>", mixed)
        return self._op("Reshape", mixed, self._constant([-1, self._heads * width]))

    def _disentangled(
        self, queries: str, keys: str, name: str, scale: float, last: bool
    ) -> tuple[str, str]:
        """DeBERTa's content-to-position and position-to-content terms (He et al. 2021)."""
        table = self._read("deberta.encoder.rel_embeddings.weight")
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        gain, shift = self._weight_and_bias("deberta.encoder.LayerNorm")

        def positions(part: str, factor: float) -> str:
            weight, bias = self._weight_and_bias(f"{name}.{part}_proj")
            projected = factor * ((table * gain + shift) @ weight.T + bias)
            by_head = projected.reshape(len(table), self._heads, -1).transpose(1, 0, 2)
            return self._op("Gather <axis = 1>", self._constant(by_head), "span")

        offsets = self._first("offsets", axis=1) if last else "offsets"
        to_position = self._op(
            "com.microsoft.FusedMatMul <transB = 1>", queries, positions("key", 1)
        )
        to_content = self._op("MatMul", positions("query", scale), keys)
        return (
            self._op("GatherElements <axis = 2>", to_position, offsets),
            self._op("GatherElements <axis = 1>", to_content, offsets),
        )

    def _dense(self, source: str, name: str, factor: float = 1.0) -> str:
        weight, bias = (factor * each for each in self._weight_and_bias(name))
        steps = np.abs(weight).max(axis=1) / _WEIGHT_LEVELS + 1e-12
        levels = np.round(weight.T / steps).astype(np.int8)
        inputs = source, self._constant(levels), self._constant(steps), "", self._constant(bias)
        return self._op("com.microsoft.DynamicQuantizeMatMul", *inputs)

    def _exact(self, source: str, name: str) -> str:
        weight, bias = map(self._constant, self._weight_and_bias(name))
        return self._op("Gemm <transB = 1>", source, weight, bias)

    def _norm(self, source: str, name: str) -> str:
        operator = f"LayerNormalization <epsilon: float = {self._config['layer_norm_eps']}>"
        return self._op(operator, source, *map(self._constant, self._weight_and_bias(name)))

    def _first(self, source: str, axis: int) -> str:
        return self._op(f"Gather <axis = {axis}>", source, self._constant([0]))

    def _op(self, operator: str, *inputs: str) -> str:
        name = f"n{len(self._nodes)}"
        self._nodes.append(f"{name} = {operator} ({', '.join(inputs)})")
        return name

    def _constant(self, values: Any) -> str:
        name = f"c{len(self._constants)}"
        array = np.array(values, np.int64) if isinstance(values, list) else np.asarray(values)
        self._constants.append(onnx.numpy_helper.from_array(array, name))
        return name

    def _weight_and_bias(self, name: str) -> tuple[Array, Array]:
        return self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def _read(self, name: str) -> Array:
        return np.array(self._stored.get_tensor(name), dtype=np.float32)
