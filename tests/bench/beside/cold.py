"""Files that are not in the page cache, and one that cannot be."""

import os
import statistics

from beside.bench import report, seconds_of

TURNS = 9


def evict(path):
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def read_through(path):
    buffer = bytearray(1 << 20)
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            pass


def compare_scan(bench, work, path, turns):
    plain, scans = [], []
    for _ in range(turns):
        evict(path)
        plain.append(seconds_of(lambda: read_through(path)))
        scans.append(bench.tensorloupe("stats", evict(path), samples_memory=turns == 1))
    theirs, ours = statistics.median(plain), statistics.median(scan.seconds for scan in scans)
    note = f"{ours:.2f} s against {theirs:.2f} s"
    report(f"speed of a scan of {work}, of a plain read's", theirs / ours * 100, "%", 90, note=note)
    return scans[0]


def report_picture(bench, work, path, mode, shown_mib):
    """The allowance is for the header, and for what the system reads ahead of it and of the values."""
    bench.tensorloupe(*bench.picture_of(bench.files.small()))
    used = bench.tensorloupe(*bench.picture_of(evict(path), mode))
    note = f"in {used.seconds * 1e3:.0f} ms and {used.private_mib:.0f} MiB"
    report(f"read for {work}", used.disk_mib, "MiB", at_most=shown_mib + 1.5, note=note)


def measure(bench):
    compare_scan(bench, "2 GiB", bench.files.volume(prepare=evict), TURNS)
    report_picture(bench, "the heat map of a 4 MiB slice", bench.files.volume(prepare=evict), "heatmap", 4)
    # A tile has 128 rows, each in a page or two.
    report_picture(bench, "the first values of 16384 x 16384", bench.files.noise(), "values", 1)
    # Every 32nd row, of which every page has a sample.
    report_picture(bench, "the sampled heat map of those", bench.files.noise(), "heatmap", 512 * (64 + 4) / 1024)


def measure_beyond_memory(bench):
    memory_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    depth = memory_mib * 5 // 4 // 4
    path = bench.files.volume(depth, prepare=evict)
    try:
        report_picture(bench, f"the first heat map of {depth * 4 >> 10} GiB", path, "heatmap", 4)
        scan = compare_scan(bench, "it", path, 1)
        report("  its private memory", scan.private_mib, "MiB", at_most=384)
    finally:
        path.unlink()
