"""Times `tensorloupe` on .npz files against NumPy and SciPy: npz_times.py PROGRAM."""

import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse


def seconds(action: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of the processor."""

    def used() -> float:
        usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    clock, processor = time.perf_counter(), used()
    action()
    return time.perf_counter() - clock, used() - processor


def race(job: str, arguments: list[object], peer: Callable[[], object]) -> None:
    command = [sys.argv[1], *map(str, arguments)]
    ours = seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
    theirs = seconds(peer)
    print(f"{job:36} {ours[0]:6.3f} s, CPU {ours[1]:6.3f} s; peer {theirs[0]:6.3f} s, CPU {theirs[1]:6.3f} s")


def deflated(folder: Path) -> None:
    path, out = folder / "deflated.npz", folder / "out.npy"
    values = np.random.default_rng(1).standard_normal((8192, 4096), "f4")
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("w.npy", "w") as file,
    ):
        np.save(file, values)
    race("first screen of 128 MiB, deflated", ["cat", path, "-v", "x[:40, :20]"], lambda: np.load(path)["w"])
    race("its last screen", ["cat", path, "-v", "x[-40:, -20:]"], lambda: np.load(path)["w"])
    race("its statistics", ["stats", path], lambda: np.load(path)["w"].std())
    race("export of x.T", ["export", path, "-v", "x.T", "-o", out], lambda: np.save(out, np.load(path)["w"].T.copy()))


def many(folder: Path) -> None:
    path = folder / "many.npz"
    np.savez(path, *[np.zeros(4, "f4")] * 100_000)
    race("100,000 members (peer: names only)", ["ls", path], lambda: np.load(path).files)


def sparse(folder: Path) -> None:
    path = folder / "sparse.npz"
    size, per_row = 10**6, 10
    indices = np.random.default_rng(1).integers(0, size, size * per_row, "i4")
    starts = np.arange(size + 1, dtype="i4") * per_row
    matrix = scipy.sparse.csr_array((np.ones(indices.size, "f4"), indices, starts), shape=(size, size))
    scipy.sparse.save_npz(path, matrix, compressed=False)
    race(
        "a screen of CSR with 10^7 values",
        ["cat", path, "-t", "matrix (dense)", "-v", "x[500000:500040, :20]"],
        lambda: scipy.sparse.load_npz(path)[500000:500040, :20].toarray(),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for job in (deflated, many, sparse):
            job(Path(scratch))
