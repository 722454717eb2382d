"""What the helper process costs: the same commands with it, and with the HDF5 library in the program's own process.

python tests/bench/hdf5_helper.py build/bin/tensorloupe
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np


def write_samples(folder: Path) -> None:
    count = 2**24
    noise = np.random.default_rng(0).standard_normal(count, dtype="f4")
    volume = (np.sin(np.arange(count, dtype="f4") * 1e-3) + noise * 0.01).reshape(256, 256, 256)
    with h5py.File(folder / "values.h5", "w") as file:
        file["small"] = np.arange(6)
        file.create_dataset("gzip", data=volume, chunks=(64, 64, 64), compression="gzip", shuffle=True)
        file.create_dataset("tiny chunks", data=volume, chunks=(8, 8, 8))
        file["strings"] = np.array([f"word {i}" for i in range(200_000)], h5py.string_dtype())
    with h5py.File(folder / "many.h5", "w") as file:
        for i in range(10_000):
            file[str(i)] = i


def seconds(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """On the clock, and on the processors."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, env=environment, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_samples(Path(folder))
        jobs = {
            "cat of 6 values": ["cat", f"{folder}/values.h5::small"],
            "stats of 64 MiB in gzip chunks": ["stats", f"{folder}/values.h5::gzip"],
            "stats of 32,768 chunks": ["stats", f"{folder}/values.h5::tiny chunks"],
            "cat of 200,000 strings": ["cat", f"{folder}/values.h5::strings", "--json"],
            "ls of 10,000 datasets": ["ls", f"{folder}/many.h5"],
        }
        sides = [dict(os.environ), dict(os.environ, TENSORLOUPE_HDF5="")]
        for name, arguments in jobs.items():
            turns = [[seconds([program, *arguments], side) for side in sides] for _ in range(5)]
            for measure, label in enumerate(["clock", "processors"]):
                helped, alone = (min(turn[side][measure] for turn in turns) for side in (0, 1))
                print(f"{name}, {label}: {helped * 1e3:.1f} ms with the helper, {alone * 1e3:.1f} ms without")


if __name__ == "__main__":
    main(sys.argv[1])
