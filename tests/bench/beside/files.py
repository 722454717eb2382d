"""The files that are measured. Each is made when it is first asked for, and kept."""

import os
import shutil

import h5py
import numpy as np


def blurred_rings(side):
    y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    return np.cos(9 * np.hypot(x, y)).astype("f4")


def slices(count, side):
    """A smooth picture that fades in and out under noise, as a scanner might give."""
    random, rings = np.random.default_rng(1), blurred_rings(side)
    noise = random.standard_normal((61, side, side), dtype="f4") / 10
    for index in range(count):
        yield rings * np.float32(np.cos(index / 40)) + noise[index % 61]


def warm(path):
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb", buffering=0) as stream:
                while stream.read(8 << 20):
                    pass
    return path


class Files:
    """A file comes in the page cache, unless it says otherwise."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def _kept(self, name, write, prepare=warm):
        path, partial = self.folder / name, self.folder / f"partial-{name}"
        if not path.exists():
            write(partial)
            partial.rename(path)
            os.sync()
        return prepare(path)

    def volume(self, depth=512, prepare=warm):
        """Of 4 MiB a slice."""

        def write(path):
            if shutil.disk_usage(self.folder).free >> 20 < depth * 4 + 1024:
                raise SystemExit(f"bench: this needs {depth * 4 >> 10} GiB of free disk in {self.folder}")
            with path.open("wb") as file:
                header = {"descr": "<f4", "fortran_order": False, "shape": (depth, 1024, 1024)}
                np.lib.format.write_array_header_1_0(file, header)
                for values in slices(depth, 1024):
                    file.write(values)

        return self._kept(f"volume-{depth}.npy", write, prepare)

    def small(self):
        return self._kept("small.npy", lambda path: np.save(path, next(slices(1, 512))))

    def gzip_volume(self, depth=256, chunk=64):
        def write(path):
            with h5py.File(path, "w") as file:
                values = np.stack(list(slices(depth, 512)))
                file.create_dataset("w", data=values, chunks=(chunk,) * 3, compression="gzip", shuffle=True)

        return self._kept(f"volume-{depth}-{chunk}.h5", write)

    def zarr_volume(self):
        import zarr

        values = lambda: np.stack(list(slices(256, 512)))  # noqa: E731
        return self._kept("volume.zarr", lambda path: zarr.create_array(path, data=values(), chunks=(64, 64, 64)))

    def noise(self):
        shape = (16384, 16384)
        return self._kept(
            "noise.npy", lambda path: np.save(path, np.random.default_rng(2).standard_normal(shape, "f4"))
        )

    def same_noise(self):
        return self._kept("same-noise.npy", lambda path: shutil.copy(self.noise(), path))

    def checkpoint(self, count=32, elements=1 << 23):
        import torch
        from safetensors.torch import save_file

        def write(path):
            save_file({f"block.{i}.weight": torch.randn(elements // 64, 64).bfloat16() for i in range(count)}, path)

        return self._kept(f"checkpoint-{count}-{elements}.safetensors", write)
