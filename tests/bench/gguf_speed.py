"""Compares dequantising and listing with the gguf package.

usage: gguf_speed.py GGUF_BENCH TENSORLOUPE
Fails if a type is less than 5 times as fast as the package, or if listing takes half a second.
"""

import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import gguf
import numpy as np

NAMES = ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K", "IQ4_NL", "IQ4_XS", "TQ2_0"]
SIDE = 4096
WORDS = 150_000


def random_blocks(kind: gguf.GGMLQuantizationType) -> np.ndarray:
    """Bytes from 16 to 63 make every float16 scale a normal number."""
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    return np.random.default_rng(1).integers(16, 64, (SIDE, SIDE // elements * size), dtype="u1")


def write_model(path: Path) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_token_list([f"word{i}" for i in range(WORDS)])
    writer.add_token_merges([f"word {i}" for i in range(WORDS)])
    for name in NAMES:
        kind = gguf.GGMLQuantizationType[name]
        writer.add_tensor(name, random_blocks(kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def package_seconds(name: str) -> float:
    kind = gguf.GGMLQuantizationType[name]
    return min(timeit.repeat(partial(gguf.dequantize, random_blocks(kind), kind), number=1, repeat=3))


def main(bench: str, program: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.gguf"
        write_model(path)
        lines = subprocess.check_output([bench, path], text=True).splitlines()
        listing = min(timeit.repeat(partial(subprocess.check_output, [program, "ls", path]), number=1, repeat=5))
    print(f"ls with {WORDS:,} words and as many merges: {listing * 1000:.0f} ms")
    print("type    package   times as fast: new memory, used memory; the same on one thread")
    slowest = float("inf")
    for name, *times in map(str.split, lines):
        peer = package_seconds(name)
        ratios = [peer / float(seconds) for seconds in times]
        slowest = min(slowest, ratios[0])
        print(f"{name:7} {peer * 1000:4.0f} ms  " + " ".join(f"{ratio:6.1f}" for ratio in ratios))
    return int(slowest < 5 or listing >= 0.5)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
