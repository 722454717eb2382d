"""Times `tensorloupe` on model files against safetensors and PyTorch: model_times.py PROGRAM."""

import tempfile
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
import safetensors.torch
import torch
from npz_times import race


def many(folder: Path) -> None:
    path = folder / "many.safetensors"
    safetensors.numpy.save_file({f"layers.{i}.weight": np.zeros((2, 2), "f4") for i in range(100_000)}, path)

    def shapes() -> object:
        with safetensors.safe_open(path, "np") as file:
            return [file.get_slice(name).get_shape() for name in file.offset_keys()]

    race("listing 100,000 safetensors", ["ls", path], shapes)
    race("the same as JSON", ["ls", path, "--json"], shapes)
    path = folder / "many.pt"
    torch.save({f"layers.{i}.weight": torch.zeros(2, 2) for i in range(5_000)}, path)
    race("listing 5,000 PyTorch tensors", ["ls", path], lambda: torch.load(path, mmap=True))


def large(folder: Path) -> None:
    path, out = folder / "large.pt", folder / "out.safetensors"
    torch.save({f"layers.{i}.weight": torch.ones(2048, 2048) for i in range(16)}, path)
    race(
        "256 MiB from PyTorch to safetensors",
        ["export", path, "-o", out],
        lambda: safetensors.torch.save_file(torch.load(path), out),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for job in (many, large):
            job(Path(scratch))
