"""What ten times the bytes, the tensors, the chunks and the edits cost."""

import random
import shutil

from beside.bench import report

TURNS = 5
# Beyond what two runs of the same differ by.
SAME = 1.2
SAME_MIB = 8


def compare(bench, work, most, few, many):
    # Taking turns spreads a slow spell of the machine over both.
    turns = [(bench.best_of(1, *few), bench.best_of(1, *many)) for _ in range(TURNS)]
    small, large = (min(runs, key=lambda run: run.seconds) for runs in zip(*turns, strict=True))
    note = f"{small.seconds * 1e3:.0f} to {large.seconds * 1e3:.0f} ms"
    report(work, large.seconds / small.seconds, "x", at_most=most, note=note)
    note = f"{small.private_mib:.0f} to {large.private_mib:.0f} MiB"
    report("  added memory", large.private_mib - small.private_mib, "MiB", at_most=SAME_MIB, note=note)


def compare_files(bench, what, few, many):
    compare(bench, f"first picture, ten times the {what}", SAME, bench.picture_of(few), bench.picture_of(many))
    compare(bench, f"statistics, ten times the {what}", 10, ["stats", few], ["stats", many])


def editing(bench, count):
    rng, path = random.Random(4), bench.home / "edited.npy"
    shutil.copy(bench.files.small(), path)
    statements = [f"-ex[{rng.randrange(512)},{rng.randrange(512)}]=1" for _ in range(count)]
    return ["edit", path, *statements, "-o", bench.home / "copy.npy"]


def measure(bench):
    files = bench.files
    compare_files(bench, "bytes", files.volume(100), files.volume(1000))
    compare_files(bench, "tensors", files.checkpoint(1000, 4096), files.checkpoint(10_000, 4096))
    compare_files(bench, "chunks", files.gzip_volume(32, 16), files.gzip_volume(320, 16))
    compare(bench, "editing and saving, ten times the edits", 10, editing(bench, 2000), editing(bench, 20_000))
