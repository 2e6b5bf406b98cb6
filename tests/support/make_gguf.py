"""Packs a SmolLM2 model from Hugging Face for llama.cpp: `make_gguf.py REPOSITORY OUT.gguf`.

It runs in the environment that `tests.support.llama` makes. The converter that llama.cpp's
authors publish would need PyTorch.
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download


def describe(writer, shape):
    writer.add_block_count(shape["num_hidden_layers"])
    writer.add_context_length(shape["max_position_embeddings"])
    writer.add_embedding_length(shape["hidden_size"])
    writer.add_feed_forward_length(shape["intermediate_size"])
    writer.add_head_count(shape["num_attention_heads"])
    writer.add_head_count_kv(shape["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(shape["rms_norm_eps"])
    writer.add_rope_freq_base(shape["rope_theta"])


def add_vocabulary(writer, folder):
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    controls = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    numbers = range(len(tokens))
    writer.add_token_list([tokens[number] for number in numbers])
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if n in controls else kinds.NORMAL for n in numbers])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def tensors(path):
    """Yield each name and array of a safetensors file of bfloat16, widened to float32."""
    with path.open("rb") as file:
        [size] = struct.unpack("<Q", file.read(8))
        entries = json.loads(file.read(size))
        for name, entry in entries.items():
            if name != "__metadata__":
                start, end = entry["data_offsets"]
                file.seek(8 + size + start)
                halves = numpy.frombuffer(file.read(end - start), "<u2").reshape(entry["shape"])
                yield name, (halves.astype("<u4") << 16).view("<f4")


def add_weights(writer, path, shape):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
    head_size = shape["hidden_size"] // shape["num_attention_heads"]
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, array in tensors(path):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # In each head, llama.cpp rotates neighbouring rows, not the two halves.
            rows = numpy.arange(len(array)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
            array = array[rows.ravel()]
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if array.ndim == 2:
            writer.add_tensor(renamed, gguf.quantize(array, eight_bits), raw_dtype=eight_bits)
        else:
            writer.add_tensor(renamed, array)


def main(repository, target):
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    config, *_, weights = (Path(hf_hub_download(repository, name)) for name in files)
    shape = json.loads(config.read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    describe(writer, shape)
    add_vocabulary(writer, config.parent)
    add_weights(writer, weights, shape)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
