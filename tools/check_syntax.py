"""Type-checks the programs' sources as macOS or Windows sees them: check_syntax.py BUILD ZIG_PREFIX SYSTEM.

Zig carries Clang, libc++ and both systems' headers. The other libraries' headers are this machine's, and nothing is
compiled or linked.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {"macos": "arm64-apple-macos13.3", "windows": "x86_64-w64-windows-gnu"}
SYSTEM_FLAGS = {
    "macos": [],
    "windows": ["-DNOMINMAX", "-DWIN32_LEAN_AND_MEAN", "-D_WIN32_WINNT=0x0A00", "-D_UCRT", "-ULOUPE_LOADS_CURL"],
}
# What may be seen of /usr/include, which also holds Linux's own headers.
LIBRARY_HEADERS = (
    "CLI blosc* bzlib.h */curl fast_float fmt hwy libaec.h libdeflate.h liblzf lz4.h lzma* oneapi protozero simdjson.h "
    "szlib.h zconf.h zlib.h zstd*"
)
# Zig gives these on the command line, in place of libc++'s __config_site.
LIBCXX_FEATURES = "FILESYSTEM LOCALIZATION MONOTONIC_CLOCK RANDOM_DEVICE TERMINAL THREADS UNICODE WIDE_CHARACTERS"
LIBCXX_SETTINGS = "ABI_NAMESPACE=__1 ABI_VERSION=1 HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE PSTL_BACKEND_SERIAL"

Flags = tuple[str, ...]


def compiler(zig: Path, system: str, headers: Path) -> list[str]:
    for pattern in LIBRARY_HEADERS.split():
        for path in Path("/usr/include").glob(pattern):
            if not (headers / path.name).exists():
                (headers / path.name).symlink_to(path)
    # An HDF5 that was configured for Linux asks for it.
    (headers / "features.h").touch()
    command = [str(zig / "bin/zig"), "clang", "-xc++", "-std=c++20", "-fsyntax-only", "-w", "-nostdinc", "-nostdinc++"]
    for folder in ("libcxx/include", "libcxxabi/include", "include", f"libc/include/any-{system}-any"):
        command.append(f"-isystem{zig}/lib/zig/{folder}")
    command += [f"-D_LIBCPP_HAS_{feature}=1" for feature in LIBCXX_FEATURES.split()]
    command += [f"-D_LIBCPP_{setting}" for setting in LIBCXX_SETTINGS.split()]
    return [*command, f"-isystem{headers}", f"--target={TARGETS[system]}"]


def batches(build: Path, system: str) -> dict[tuple[Path, Flags], list[Path]]:
    """The sources of one folder that share their flags."""
    found = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"].replace("_posix.cpp", "_windows.cpp") if system == "windows" else entry["file"])
        if source.suffix == ".cpp" and any(source.is_relative_to(ROOT / top) for top in ("app", "core", "gpu", "ui")):
            words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
            found[source.parent, tuple(w for w in words if w.startswith(("-I", "-D", "-isystem")))].append(source)
    return found


def errors_in(command: list[str], sources: list[Path]) -> str:
    """Together they take a fraction of the time. Their private names may clash, so a failure is tried one by one."""
    text = "".join(f'#include "{source}"\n' for source in sources)
    done = subprocess.run([*command, "-"], input=text, text=True, capture_output=True, check=False)
    if done.returncode == 0:
        return ""
    if len(sources) == 1:
        return done.stderr or f"{sources[0]}: the compiler failed\n"
    return "".join(errors_in(command, [source]) for source in sources)


def main(build: str, zig: str, system: str) -> int:
    found = batches(Path(build), system)
    with tempfile.TemporaryDirectory() as headers, ThreadPoolExecutor(os.cpu_count()) as pool:
        start = compiler(Path(zig), system, Path(headers))
        commands = [[*start, *flags, *SYSTEM_FLAGS[system]] for _, flags in found]
        errors = "".join(pool.map(errors_in, commands, found.values()))
    print(errors or f"{system}: no errors in {sum(map(len, found.values()))} sources")
    return 1 if errors or not found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
