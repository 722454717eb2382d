"""Gathers the licence of every package that has a part in the bundle, and lists them with their sources."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# These leave no file of their own in the bundle.
COMPILED_IN = ["cli11", "fast_float", "libhwy"]
COMPILED_IN_WITH_CUDA = ["cuda-cccl_linux-64", "cuda-cudart-static"]
# Packages whose licence comes with another one.
LICENSED_BY = {"libfreetype6": "freetype"}
# GCC's exception and the LGPL 3 are additions to this text.
GPL_3 = ("qt6-charts", "LICENSES/GPL-3.0-only.txt")

INTRODUCTION = """\
# Bundled software

Each folder here holds the licence of one package. The libraries are conda-forge's builds, changed only in that their
symbol tables are stripped and their built-in paths point elsewhere. The conda-forge package of the same version and
build holds its recipe and patches. Any library in `lib/` can be replaced by a compatible one. A package of the
command line alone holds only some of these, and nothing of Qt.

This software is based in part on the work of the FreeType Team and of the Independent JPEG Group.

| Package | Version and build | Licence | Source |
|---|---|---|---|
"""


@dataclass
class Package:
    name: str
    build: str
    license: str
    files: list[Path]
    info: Path

    def source(self) -> str:
        """The archive that its recipe built, or else its home page."""
        for name in ("rendered_recipe.yaml", "meta.yaml"):
            recipe = self.info / "recipe" / name
            text = recipe.read_text() if recipe.exists() else ""
            for address in re.findall(r"\burl:[\s-]+(https?://[^\s{]+)$", text, re.MULTILINE):
                # The others are the packages that it was built with.
                if not re.search("/(linux-64|noarch)/", address):
                    return str(address)
        return str(json.loads((self.info / "about.json").read_text()).get("home", ""))


def installed_packages(prefix: Path) -> dict[str, Package]:
    packages = {}
    for path in sorted((prefix / "conda-meta").glob("*.json")):
        record = json.loads(path.read_text())
        info = Path(record["extracted_package_dir"], "info")
        files = [prefix.resolve() / name for name in record["files"]]
        build = f"{record['version']} {record['build']}"
        packages[record["name"]] = Package(record["name"], build, record.get("license", ""), files, info)
    return packages


def copy_texts(package: Package, packages: dict[str, Package], folder: Path) -> None:
    texts = packages[LICENSED_BY.get(package.name, package.name)].info / "licenses"
    if not package.info.is_dir():
        sys.exit(f"bundle: {package.info} has left the package cache; delete .cache/conda to fetch it again")
    folder.mkdir(parents=True)
    if texts.is_dir():
        shutil.copytree(texts, folder, dirs_exist_ok=True)
    for path in package.files:
        if "/share/licenses/" in str(path):
            shutil.copy(path, folder)
    if not any(folder.iterdir()):
        sys.exit(f"bundle: the package {package.name} holds no licence; add it to LICENSED_BY")
    if "GPL-3.0" in package.license and package.name != GPL_3[0]:
        shutil.copy(packages[GPL_3[0]].info / "licenses" / GPL_3[1], folder)


def add_licenses(prefix: Path, taken: list[Path], debian_packages: list[str], folder: Path) -> None:
    packages = installed_packages(prefix)
    owners = {path: package.name for package in packages.values() for path in package.files}
    has_cuda = (folder.parent / "licenses/cuda.txt").exists()
    rows = []
    for name in sorted({owners[path] for path in taken}.union(COMPILED_IN, COMPILED_IN_WITH_CUDA if has_cuda else [])):
        package = packages[name]
        copy_texts(package, packages, folder / name)
        rows.append([name, package.build, package.license, package.source()])
    for name in debian_packages:
        (folder / name).mkdir()
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
        query = ["dpkg-query", "--show", "--showformat=${Version} ${Homepage}", name]
        version, _, home = subprocess.run(query, check=True, stdout=subprocess.PIPE, text=True).stdout.partition(" ")
        rows.append([name, f"{version} (Debian package)", "See its folder", home])
    (folder / "README.md").write_text(INTRODUCTION + "".join(f"| {' | '.join(row)} |\n" for row in rows))
