"""An array in Python against the same in a file, and what a file behind a URL costs in requests and bytes."""

import os
import re
import shlex
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import numpy as np

from beside.bench import report, seconds_of

TURNS = 7


def peak_mib():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def restart_peak_mib():
    Path("/proc/self/clear_refs").write_text("5")
    return peak_mib()


def measure_python(bench):
    sys.path.insert(0, str(Path(__file__).parents[3] / "python"))
    path = bench.files.volume(2048)
    array = np.load(path)
    before_mib = restart_peak_mib()
    import tensorloupe

    # The window ends once its picture is painted, and that ends the wait.
    program = bench.home / "picture-only"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(str(bench.program))} "$@" --screenshot "$XDG_DATA_HOME/a.bmp"\n')
    program.chmod(0o700)
    live, local = [], []
    with mock.patch.dict(os.environ, bench.environment | {"TENSORLOUPE": str(program)}):
        for _ in range(TURNS):
            live.append(seconds_of(lambda: tensorloupe.show(array, mode="heatmap").wait()))
            local.append(bench.tensorloupe(*bench.picture_of(path), samples_memory=False).seconds)
    note = f"{min(live) * 1e3:.0f} ms against {min(local) * 1e3:.0f} ms"
    report("first picture of 8 GiB in Python, against a file", min(live) / min(local), "x", at_most=1.5, note=note)
    report("what that adds to Python at its peak", peak_mib() - before_mib, "MiB", at_most=50)


@contextmanager
def served(path):
    """The file's URL, and the size of each reply."""
    sizes = []

    class Ranges(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            with path.open("rb") as file:
                body = os.pread(file.fileno(), last - first + 1, first)
            sizes.append(len(body))
            self.send_response(206)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{path.stat().st_size}")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{path.name}", sizes
        finally:
            server.shutdown()


def measure_urls(bench):
    files = bench.files
    for count in (32, 20_000):
        with served(files.checkpoint() if count == 32 else files.checkpoint(count, 64)) as (url, sizes):
            bench.tensorloupe("ls", url, samples_memory=False)
        report(f"requests to list {count} safetensors", len(sizes), "", at_most=3)
    for path in (files.checkpoint(), files.noise(), files.volume(), files.volume(2048), files.gzip_volume()):
        with served(path) as (url, sizes):
            bench.tensorloupe(url, "--screenshot", bench.home / "picture.bmp", samples_memory=False)
        report(f"first screen of {path.name}", sum(sizes) / 2**20, "MiB", at_most=8, note=f"{len(sizes)} requests")


def measure(bench):
    measure_python(bench)
    measure_urls(bench)
