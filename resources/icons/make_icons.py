#!/usr/bin/env python3
"""Renders the PNG, Windows and macOS icons from the SVG files beside it. Needs rsvg-convert (librsvg2-bin)."""

import struct
import subprocess
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
LARGEST_SMALL_SIZE = 24
THEME_SIZES = (16, 22, 24, 32, 48, 64, 128, 256, 512)
WINDOWS_SIZES = (16, 20, 24, 32, 40, 48, 64, 256)
MACOS_SIZES = {
    b"ic11": 32,
    b"ic12": 64,
    b"ic07": 128,
    b"ic13": 256,
    b"ic08": 256,
    b"ic14": 512,
    b"ic09": 512,
    b"ic10": 1024,
}
# The plate fills 224 of our 256 units, and 824 of the 1024 in Apple's template.
MACOS_SCALE = (824 / 1024) / (224 / 256)


def render(size: int, scale: float = 1) -> bytes:
    is_small = size <= LARGEST_SMALL_SIZE
    margin = 0 if is_small else round(size * (1 - scale) / 2)
    drawn = size - 2 * margin
    placing = [f"--width={drawn}", f"--height={drawn}", f"--left={margin}", f"--top={margin}"]
    page = [f"--page-width={size}", f"--page-height={size}"]
    source = FOLDER / ("tensorloupe-small.svg" if is_small else "tensorloupe.svg")
    return subprocess.check_output(["rsvg-convert", *placing, *page, str(source)])


def windows_icon() -> bytes:
    pictures = [render(size) for size in WINDOWS_SIZES]
    directory = struct.pack("<HHH", 0, 1, len(pictures))
    offset = len(directory) + 16 * len(pictures)
    for size, picture in zip(WINDOWS_SIZES, pictures, strict=True):
        # A side of 256 is written as 0.
        directory += struct.pack("<BBBBHHII", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return directory + b"".join(pictures)


def macos_icon() -> bytes:
    def block(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    return block(b"icns", b"".join(block(kind, render(size, MACOS_SCALE)) for kind, size in MACOS_SIZES.items()))


def main() -> None:
    for size in THEME_SIZES:
        (FOLDER / f"tensorloupe-{size}.png").write_bytes(render(size))
    (FOLDER / "tensorloupe.ico").write_bytes(windows_icon())
    (FOLDER / "tensorloupe.icns").write_bytes(macos_icon())


if __name__ == "__main__":
    main()
