"""Finding and starting the program."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence

from ._threads import start_thread

# A running window opens what it is given in turn, perhaps after a large file.
_PATIENCE_SECONDS = 120
_BUNDLE_ON_MACOS = "/Applications/Tensorloupe.app/Contents/MacOS/tensorloupe"


def _find_program() -> str:
    if chosen := os.environ.get("TENSORLOUPE"):
        if program := shutil.which(os.path.expanduser(chosen)):
            return program
        raise FileNotFoundError(f"TENSORLOUPE is {chosen!r}, which is no program; it should name bin/tensorloupe")
    # A notebook's kernel often runs without its environment on PATH.
    for place in ("tensorloupe", os.path.join(sys.prefix, "bin", "tensorloupe"), _BUNDLE_ON_MACOS):
        if program := shutil.which(place):
            return program
    raise FileNotFoundError(
        "Tensorloupe's window is a program of its own, and it is not on PATH. Install its .deb or .rpm, or unpack its "
        ".tar.xz or run `./dev build` in its source, and then set TENSORLOUPE to the path of bin/tensorloupe."
    )


def _environment() -> dict[str, str]:
    """Importing OpenCV points these at a Qt of its own, whose plug-ins would crash the window's."""
    return {name: value for name, value in os.environ.items() if not (name.startswith("QT_") and "/cv2/" in value)}


def open_in_window(arguments: Sequence[str], has_come: Callable[[], bool], fail: Callable[[str], None]) -> None:
    """Returns at once. The program hands the arguments to a running window and ends, or becomes the window."""
    program = _find_program()
    # Not a pipe, since the window may outlive this process and go on writing.
    errors = tempfile.TemporaryFile()  # noqa: SIM115
    process = subprocess.Popen(
        [program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        env=_environment(),
        start_new_session=True,
    )

    def watch() -> None:
        with errors:
            status = process.wait()
            errors.seek(0)
            message = errors.read(4000).decode(errors="replace").strip().removeprefix("tensorloupe: ")
        deadline = time.monotonic() + (_PATIENCE_SECONDS if status == 0 else 0)
        while not has_come() and time.monotonic() < deadline:
            time.sleep(0.1)
        if not has_come():
            fail(
                "the running window has not opened it" if status == 0 else message or f"{program} gave status {status}"
            )

    start_thread(watch)
