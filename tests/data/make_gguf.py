"""Writes the fixtures in gguf/ with the gguf package."""

from pathlib import Path

import gguf
import numpy as np

FOLDER = Path(__file__).parent / "gguf"
Type = gguf.GGMLQuantizationType
# Where each type's blocks hold float16 scales.
SCALES = {
    Type.Q4_0: [0],
    Type.Q4_1: [0, 2],
    Type.Q5_0: [0],
    Type.Q5_1: [0, 2],
    Type.Q8_0: [0],
    Type.Q2_K: [80, 82],
    Type.Q3_K: [108],
    Type.Q4_K: [0, 2],
    Type.Q5_K: [0, 2],
    Type.Q6_K: [208],
    Type.IQ4_NL: [0],
    Type.IQ4_XS: [0],
    Type.TQ2_0: [64],
}


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def random_blocks(kind: gguf.GGMLQuantizationType) -> np.ndarray:
    """One block of 256 elements, or two of 32, with finite scales."""
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.random.default_rng(kind.value).integers(0, 256, (1 if elements == 256 else 2, size), dtype="u1")
    for offset in SCALES.get(kind, []):
        blocks[:, offset + 1] &= 0xBF
    return blocks


def write_quantised() -> None:
    writer = gguf.GGUFWriter(FOLDER / "quantised.gguf", "test")
    for kind in SCALES:
        writer.add_tensor(kind.name, random_blocks(kind), raw_dtype=kind)
        writer.add_tensor(f"{kind.name}.values", gguf.dequantize(random_blocks(kind), kind))
    writer.add_tensor("codebook", random_blocks(Type.IQ2_XXS), raw_dtype=Type.IQ2_XXS)
    finish(writer)


def write_model(name: str, order: gguf.GGUFEndian, tensors_per_part: int = 0) -> None:
    writer = gguf.GGUFWriter(FOLDER / name, "test", endianess=order, split_max_tensors=tensors_per_part)
    if not tensors_per_part:
        writer.add_custom_alignment(16)
    writer.add_name("Größe")
    writer.add_context_length(2048)
    writer.add_uint64("largest", 2**64 - 1)
    writer.add_float32("epsilon", 1e-5)
    writer.add_bool("flag", True)
    writer.add_array("tokens", [f"t{i}" for i in range(40)])
    writer.add_array("pieces", [b"\xe2\x82", b"a"])
    writer.add_array("sizes", [3, -1, 5])
    writer.add_array("nested", [[1, 2], [3]])
    writer.add_tensor("w", np.arange(6, dtype="f4").reshape(2, 3))
    writer.add_tensor("half", np.array([0.5, -2, 7], "f2"))
    writer.add_tensor("ids", np.array([2**53 + 1, -1]))
    blocks = random_blocks(Type.Q4_K)
    if order == gguf.GGUFEndian.BIG:
        blocks[:, :4] = blocks[:, [1, 0, 3, 2]]
    writer.add_tensor("q", blocks, raw_dtype=Type.Q4_K)
    finish(writer)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_quantised()
    write_model("little.gguf", gguf.GGUFEndian.LITTLE)
    write_model("big.gguf", gguf.GGUFEndian.BIG)
    write_model("split.gguf", gguf.GGUFEndian.LITTLE, tensors_per_part=2)
