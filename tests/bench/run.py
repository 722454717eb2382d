"""Runs the benchmarks, one at a time. `./dev bench` builds what they need, and gives them a display and the peers.

run.py BUILD_FOLDER DATA_FOLDER [PART...]
"""

import sys
from importlib.metadata import version
from pathlib import Path

from beside import cold, elsewhere, growth, jobs, layouts, pictures
from beside.bench import Bench


def kernels(bench):
    bench.run_program("kernels_bench", "--benchmark_counters_tabular=true")


def window(bench):
    for part in ("memory", "scrolling", "edits", "listing"):
        bench.run_program("window_bench", part)
    bench.run_program("window_bench", "scans", bench.files.volume())


def starts(bench):
    bench.run_program("window_bench", "starts", bench.files.volume(), bench.program, bench.tools / "empty_window")


def panning(bench):
    bench.run_program("window_bench", "panning", bench.files.noise())


def playing(bench):
    bench.run_program("window_bench", "playing", bench.files.volume(), 600)


USUAL = {
    "kernels": kernels,
    "layouts": layouts.measure,
    "jobs": jobs.measure,
    "window": window,
    "starts": starts,
    "pictures": pictures.measure,
    "panning": panning,
    "growth": growth.measure,
    "cold": cold.measure,
    "elsewhere": elsewhere.measure,
}
# One takes ten minutes, and the other more disk than the machine has memory.
ON_REQUEST = {"playing": playing, "beyond-memory": cold.measure_beyond_memory}


def main(build, data, *chosen):
    parts = USUAL | ON_REQUEST
    if unknown := set(chosen) - set(parts):
        sys.exit(f"bench: there is no part {', '.join(sorted(unknown))}; there are {', '.join(parts)}")
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "torch", "h5py", "tensorstore", "silx")))
    for name in chosen or USUAL:
        print(f"\n== {name}", flush=True)
        parts[name](Bench(Path(build).resolve(), Path(data).resolve()))


if __name__ == "__main__":
    main(*sys.argv[1:])
