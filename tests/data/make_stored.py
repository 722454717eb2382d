"""Writes tests/data/stored: a file in each of Tensorloupe's own formats, from the layouts in docs/editing.md.

Every later version must go on reading them, so add new files for a new version, and leave these as they are.
"""

import struct
import zlib
from pathlib import Path

FOLDER = Path(__file__).parent / "stored"
PAGE = 4096


def sized(text: str) -> bytes:
    return struct.pack("<I", len(text.encode())) + text.encode()


def with_checksum(data: bytes) -> bytes:
    return data + struct.pack("<I", zlib.crc32(data))


def patch_journal() -> bytes:
    """Of two pages of "a", the second gets "b" in its first 1024 bytes."""
    header = b"TLPATCH\n" + struct.pack("<IIQQqqq", 1, 1, 0, 0, 2 * PAGE, 2 * PAGE, 1)
    page = struct.pack("<q", PAGE) + b"a" * PAGE + (b"b" * 1024).ljust(PAGE, b"a")
    return with_checksum(header + page + struct.pack("<qI", 0, zlib.crc32(b"a" * PAGE)))


def commit_journal() -> bytes:
    steps = [(1, "c/0", ""), (2, "junk", ""), (3, "old", "new")]
    body = b"".join(bytes([kind]) + sized(key) + sized(other) + struct.pack("<qq", -2, 0) for kind, key, other in steps)
    return with_checksum(b"TLCOMMIT" + struct.pack("<I", 1) + sized("0123456789abcdef") + sized("") + body)


def recovery_file() -> bytes:
    def record(kind: int, body: bytes) -> bytes:
        return with_checksum(struct.pack("<IB", len(body) + 1, kind) + body)

    def step(kind: int, name: str, text: str) -> bytes:
        return record(2, bytes([kind]) + sized(name) + sized(text) + sized(""))

    path = sized("/data/scan.raw")
    start = record(0, path + bytes([2 | 4 | 16]) + sized("int16") + struct.pack("<qqq", 128, 3, -1))
    base = record(1, sized("") + struct.pack("<q", 0) + path + struct.pack("<qq", 140, 10**18))
    steps = step(0, "", "x[0] = 1") + step(0, "", "x[1] = 2") + record(3, struct.pack("<qq", 1, 0))
    return b"TLRECOV\n" + struct.pack("<I", 1) + start + base + steps + step(0, "", "x[2] += 3")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "patch-1.journal").write_bytes(patch_journal())
    (FOLDER / "commit-1.journal").write_bytes(commit_journal())
    (FOLDER / "edits-1.recovery").write_bytes(recovery_file())
