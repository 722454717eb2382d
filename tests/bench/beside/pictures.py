"""The first picture, and a step through the slices, against silx view."""

import re
import subprocess
import sys
import time
from pathlib import Path

from beside.bench import report

TURNS = 3


def run_silx(bench, path, steps):
    """The seconds to its first picture, and the median milliseconds of a step along each axis."""
    command = [sys.executable, Path(__file__).with_name("silx_view.py"), path, str(steps)]
    start = time.perf_counter()
    with subprocess.Popen(command, env=bench.environment, text=True, stdout=subprocess.PIPE) as process:
        if not process.stdout.readline():
            raise RuntimeError("silx view showed no picture")
        return time.perf_counter() - start, [float(line) for line in process.stdout]


def measure(bench):
    for work, make, start_target, step_target in [
        ("a small npy", bench.files.small, 8, None),
        ("gzip HDF5", bench.files.gzip_volume, 8, 15),
        ("a 2 GiB npy", bench.files.volume, 15, 8),
    ]:
        path, ours, theirs = make(), [], []
        for turn in range(TURNS):
            ours.append(bench.tensorloupe(*bench.picture_of(path), samples_memory=False).seconds)
            seconds, their_steps = run_silx(bench, path, 15 if step_target and turn == TURNS - 1 else 0)
            theirs.append(seconds)
        note = f"{min(ours) * 1e3:.0f} ms against {min(theirs) * 1e3:.0f} ms"
        report(f"first picture of {work}", min(theirs) / min(ours), "x", start_target, note=note)
        if not step_target:
            continue
        our_steps = re.findall(r"step along .*median ([\d.]+) ms", bench.run_program("window_bench", "steps", make()))
        for axis, (own, other) in enumerate(zip(map(float, our_steps), their_steps, strict=True)):
            note = f"{own:.1f} ms against {other:.0f} ms"
            report(f"median step along axis {axis} of {work}", other / own, "x", step_target, note=note)
