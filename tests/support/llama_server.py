"""A real chat server: llama.cpp's `llama-server`, with a small instruct model."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_server(folder):
    """Yields the server's base URL."""
    _write_gguf(weights := folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 1024"
    with (
        (folder / "llama.log").open("w") as log,
        subprocess.Popen(["llama-server", "-m", weights, *options.split()], stderr=log) as process,
    ):
        try:
            while not _healthy(port):
                assert process.poll() is None, (folder / "llama.log").read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _healthy(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


def _write_gguf(path):
    """llama.cpp's own converter needs torch, and its packages leave it out."""
    import gguf

    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_text("utf-8"))
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(vocabulary)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in vocabulary])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in _tensors(hf_hub_download(MODEL, "model.safetensors")):
        if count := heads.get(name.split(".")[-2]):  # The two differ in how RoPE pairs dimensions.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2)
            tensor = tensor.reshape(-1, tensor.shape[-1])
        kept = tensor.astype(np.float16) if tensor.ndim == 2 else tensor
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), kept)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(path):
    """The weights are bfloat16, which NumPy lacks: each is the top half of a float32."""
    from safetensors import deserialize

    for name, stored in deserialize(Path(path).read_bytes()):
        widened = np.frombuffer(stored["data"], "<u2").astype("<u4") << 16
        yield name, widened.view("<f4").reshape(stored["shape"])
