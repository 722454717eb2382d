"""Adds libraries, data and licences to an installed Tensorloupe, so that it needs only glibc.

python3 complete.py CONDA_PREFIX TREE
"""

import shutil
import sys
from pathlib import Path

from libraries import add_libraries
from licenses import add_licenses

# The weights that the window uses, by the Debian package that holds them.
FONTS = {
    "fonts-inter": ["Inter-Regular", "Inter-Italic", "Inter-SemiBold"],
    "fonts-jetbrains-mono": ["JetBrainsMono-Regular"],
}
# For a system that has none of its own; app/bundled_data.cpp looks for these names.
SPARE_DATA = {
    "fonts/spare/DejaVuSans.ttf": "fonts/DejaVuSans.ttf",
    "xkb": "share/X11/xkb",
    "locale": "share/X11/locale",
}


def system_font(name: str) -> Path:
    for path in sorted(Path("/usr/share/fonts").rglob(f"{name}.[ot]tf")):
        return path
    sys.exit(f"bundle: the font {name} is not in /usr/share/fonts; install {' and '.join(FONTS)}")


def add_data(prefix: Path, folder: Path) -> list[Path]:
    """Returns what it took from the prefix."""
    taken = []
    for name, origin in SPARE_DATA.items():
        source = (prefix / origin).resolve()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, folder / name)
            taken += [path for path in source.rglob("*") if path.is_file()]
        else:
            shutil.copy(source, folder / name)
            taken.append(source)
    # They include each other by full paths, where %S would stand for the folder.
    for path in (folder / "locale").glob("*/Compose"):
        path.write_bytes(path.read_bytes().replace(bytes(prefix / SPARE_DATA["locale"]), b"%S"))
    for names in FONTS.values():
        for name in names:
            shutil.copy(system_font(name), folder / "fonts")
    shutil.copy(Path(__file__).with_name("fonts.conf"), folder)
    return taken


def main(prefix: Path, tree: Path) -> None:
    taken = add_libraries(prefix, tree) + add_data(prefix, tree / "share/tensorloupe/bundled")
    (tree / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/plugins\n")
    add_licenses(prefix, taken, [*FONTS, "libprotozero-dev"], tree / "share/doc/tensorloupe/bundled")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
