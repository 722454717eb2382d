"""Copies the libraries and Qt plug-ins that the programs load, and cuts their ties to the build's folders."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|util))\.so\.\d+")

# None for OpenGL: the window paints on the CPU, and so never loads a graphics driver.
PLUGINS = [
    "iconengines/libqsvgicon.so",
    "imageformats/libqjpeg.so",
    "imageformats/libqsvg.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "platforms/libqoffscreen.so",
    "platforms/libqwayland.so",
    "platforms/libqxcb.so",
    "platformthemes/libqxdgdesktopportal.so",
    "wayland-decoration-client/libbradient.so",
    "wayland-shell-integration/libxdg-shell.so",
]

# Only the system's own fontconfig is sure to read the system's font cache. Another would scan every font at the first
# start, which takes seconds on a desktop. So these go into lib/spare, which is searched after the system's folders.
SPARE = re.compile(r"lib(fontconfig|expat)\.so\.\d+")
SYSTEM_FOLDERS = ["/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def with_system_paths(content: bytes, prefix: Path) -> bytes:
    """Points the paths that conda compiled in at the system's folders. Each C string keeps its place and its room."""
    old = os.fsencode(prefix)

    def rewritten(string: re.Match[bytes]) -> bytes:
        text = re.sub(re.escape(old) + rb"(?=/(etc|var|usr)/)", b"", string[0]).replace(old, b"/usr")
        return text.ljust(len(string[0]), b"\0")

    return re.sub(re.escape(old) + rb"[^\0]*", rewritten, content)


def search_path(binary: Path, needed: list[str], lib: Path) -> str:
    own = f"$ORIGIN/{os.path.relpath(lib, binary.parent)}"
    if SPARE.fullmatch(binary.name):
        return f"$ORIGIN:{own}"
    if any(SPARE.fullmatch(name) for name in needed):
        return ":".join([own, *SYSTEM_FOLDERS, f"{own}/spare"])
    return own


def add_libraries(prefix: Path, tree: Path) -> list[Path]:
    """Returns the files that it took from the prefix."""
    lib = tree / "lib"
    patchelf = prefix / "bin/patchelf"
    pending = sorted((tree / "bin").iterdir())
    taken = []

    def take(source: Path, target: Path) -> None:
        if target.exists():
            return
        if not source.exists():
            sys.exit(f"bundle: {source} is missing")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(with_system_paths(source.read_bytes(), prefix))
        shutil.copymode(source, target)
        taken.append(source.resolve())
        pending.append(target)

    for plugin in PLUGINS:
        take(prefix / "lib/qt6/plugins" / plugin, lib / "plugins" / plugin)
    # The programs load it at the first URL, so they do not name it.
    take(prefix / "lib/libcurl.so.4", lib / "libcurl.so.4")
    while pending:
        binary = pending.pop()
        needed = [name for name in run(patchelf, "--print-needed", binary).split() if not GLIBC.fullmatch(name)]
        for name in needed:
            take(prefix / "lib" / name, (lib / "spare" if SPARE.fullmatch(name) else lib) / name)
        # First, since strip can break what patchelf has rearranged.
        run(prefix / "bin/x86_64-conda-linux-gnu-strip", "--strip-unneeded", binary)
        # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, where a cluster's modules put other Qts and HDF5s.
        if needed:
            run(patchelf, "--force-rpath", "--set-rpath", search_path(binary, needed, lib), binary)
        else:
            run(patchelf, "--remove-rpath", binary)
    return taken
