"""The time to the first picture of the unpacked bundle against that of the plain build, taking turns under one display.

xvfb-run -s '-screen 0 1600x1000x24' python tests/bench/bundle_start.py dist/tensorloupe-*.tar.xz build/bin/tensorloupe
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

TURNS = 15
LIMIT = 1.5


def write_samples(folder: Path) -> list[Path]:
    values = np.random.default_rng(0).standard_normal((2048, 2048), dtype="f4")
    np.save(folder / "values.npy", values)
    with h5py.File(folder / "values.h5", "w") as file:
        file.create_dataset("values", data=values, chunks=(256, 256))
    return [folder / "values.npy", folder / "values.h5"]


def seconds(program: Path, sample: Path, home: Path) -> tuple[float, float]:
    """On the clock, and on the processors."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    # Packing a PNG would take longer than what is measured.
    command = [program, sample, "--screenshot", home / "window.bmp"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, env=environment | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home.parent)}, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(archive: str, plain: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
        (bundled,) = folder.glob("*/bin/tensorloupe")
        worst = 0.0
        for sample in write_samples(folder):
            # Every start is a user's first, so that no font cache of the bundle's own can help it.
            turns = [
                [seconds(program, sample, Path(tempfile.mkdtemp(dir=folder))) for program in (bundled, Path(plain))]
                for _ in range(TURNS)
            ]
            for measure, label in enumerate(["clock", "processors"]):
                ours, theirs = (statistics.median(turn[side][measure] for turn in turns) for side in (0, 1))
                print(f"{sample.name}, {label}: {ours:.3f} s against {theirs:.3f} s, {ours / theirs:.2f}x")
                worst = max(worst, ours / theirs)
    return 0 if worst <= LIMIT else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2]))
