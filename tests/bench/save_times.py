"""Times saving one changed value against `cp` and `sync`: save_times.py PROGRAM [MIB] [FOLDER]."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5


def write_npy(path: Path, size_mib: int) -> None:
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({size_mib << 20},)}}".ljust(117) + "\n"
    block = os.urandom(1 << 20)
    with path.open("wb") as file:
        file.write(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode())
        for _ in range(size_mib):
            file.write(block)
        os.fsync(file.fileno())


def seconds(*commands: list[str]) -> float:
    os.sync()
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True)
    return time.perf_counter() - start


def main(program: str, size_mib: str = "1024", parent: str | None = None) -> None:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        path, copy = f"{folder}/a.npy", f"{folder}/copy.npy"
        write_npy(Path(path), int(size_mib))
        times: dict[str, list[float]] = {"cp and sync": [], "atomic save": [], "patch": []}
        for number in range(ROUNDS):
            times["cp and sync"].append(seconds(["cp", path, copy], ["sync", copy]))
            os.remove(copy)
            times["atomic save"].append(seconds([program, "edit", path, "-e", f"x[12345] = {2 * number}"]))
            times["patch"].append(seconds([program, "edit", path, "-e", f"x[12345] = {2 * number + 1}", "--patch"]))
    peer = statistics.median(times["cp and sync"])
    for name, values in times.items():
        median = statistics.median(values)
        spread = f"{min(values):.3f} to {max(values):.3f}"
        print(f"{name:12} {median:7.3f} s  {median / peer:5.2f} of cp and sync  ({spread})")


if __name__ == "__main__":
    main(*sys.argv[1:])
