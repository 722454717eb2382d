"""Times text tables against NumPy, in CPU seconds: python text_tables.py build/bin/tensorloupe."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np


def cpu_seconds(action: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    action()
    return sum(os.times()[:4]) - before


def race(folder: Path) -> None:
    def run(*arguments: str | Path) -> Callable[[], object]:
        return lambda: subprocess.run([sys.argv[1], *arguments], check=True, stdout=subprocess.DEVNULL)

    values = np.random.default_rng(1).normal(size=(100_000, 20))
    array, table, back = folder / "a.npy", folder / "a.csv", folder / "b.npy"
    np.save(array, values)
    savetxt = cpu_seconds(lambda: np.savetxt(table, values, "%.17g", ","))
    export = cpu_seconds(run("export", array, "-o", table))
    loadtxt = cpu_seconds(lambda: np.loadtxt(table, delimiter=","))
    opening = cpu_seconds(run("ls", table))
    reading = cpu_seconds(run("export", table, "-o", back))
    np.testing.assert_array_equal(np.load(back), values)
    for job, ours, peer in (("open", opening, loadtxt), ("read", reading, loadtxt), ("export", export, savetxt)):
        print(f"{job:7}{ours:.2f} s, NumPy {peer:.2f} s: {peer / ours:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        race(Path(scratch))
