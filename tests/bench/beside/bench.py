"""What the parts share: the programs, timing a whole process, and printing a figure beside its target."""

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from beside.files import Files


@dataclass
class Usage:
    seconds: float
    private_mib: float
    disk_mib: float


def private_mib_of(pid):
    """With its children. Mapped files are the system's to drop, and do not count."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "RssShmem"))) / 1024
    return own + sum(map(private_mib_of, children))


def seconds_of(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def report(work, figure, unit, at_least=None, at_most=None, note=""):
    is_met = figure >= at_least if at_most is None else figure <= at_most
    target = f">= {at_least:g}" if at_most is None else f"<= {at_most:g}"
    print(f"{work:52}{figure:7.2f} {unit:4} target {target:8}{'met' if is_met else 'MISSED':7}{note}", flush=True)


class Bench:
    def __init__(self, build, data):
        self.program = build / "bin/tensorloupe"
        self.tools = build / "tests/bin"
        self.files = Files(data)
        self._home = tempfile.TemporaryDirectory()
        self.home = Path(self._home.name)
        self.environment = os.environ | {"TENSORLOUPE_HDF5": str(build / "bin/tensorloupe-hdf5")}
        self.environment |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(self.home))

    def run_program(self, name, *arguments):
        command = [self.tools / name, *map(str, arguments)]
        printed = subprocess.run(command, env=self.environment, check=True, text=True, stdout=subprocess.PIPE).stdout
        print(printed, end="", flush=True)
        return printed

    def tensorloupe(self, *arguments, samples_memory=True):
        """Looking at the memory takes a share of a core, so a time that matters is taken without."""
        levels, ended = [0], threading.Event()

        def sample():
            while samples_memory and not ended.wait(0.004):
                levels.append(private_mib_of(process.pid))

        start = time.perf_counter()
        command = [self.program, *map(str, arguments)]
        process = subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL)
        sampler = threading.Thread(target=sample)
        sampler.start()
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
        sampler.join()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Usage(seconds, max(levels), used.ru_inblock / 2048)

    def best_of(self, turns, *arguments):
        seconds = min(self.tensorloupe(*arguments, samples_memory=False).seconds for _ in range(turns))
        return Usage(seconds, self.tensorloupe(*arguments).private_mib, 0)

    def picture_of(self, path, mode="heatmap"):
        """The arguments of a process that ends once its first picture is painted."""
        return path, "--mode", mode, "--screenshot", self.home / "picture.bmp"
