"""Whole commands against the lines that a user would write instead. A peer's imports are not timed."""

import tempfile
from pathlib import Path

import h5py
import numpy as np
import tensorstore
import torch
from safetensors.torch import load_file

from beside.bench import report, seconds_of

TURNS = 3


def mapped(path):
    return np.load(path, mmap_mode="c")


def summarise_in_numpy(x):
    counts = [np.count_nonzero(found) for found in (np.isnan(x), np.isinf(x), x == 0)]
    return counts, np.nanmin(x), np.nanmax(x), x.mean(), x.std()


def summarise_in_torch(x):
    counts = [found.count_nonzero() for found in (x.isnan(), x.isinf(), x)]
    return counts, x.aminmax(), torch.std_mean(x)


def read_hdf5(path):
    with h5py.File(path) as file:
        return file["w"][()]


def race(bench, work, at_least, arguments, peers):
    ours, theirs = [], []
    for _ in range(TURNS):
        ours.append(bench.tensorloupe(*arguments, samples_memory=False).seconds)
        theirs += [(seconds_of(peer), name) for name, peer in peers.items()]
    seconds, name = min(theirs)
    note = f"{min(ours) * 1e3:.0f} ms against {seconds * 1e3:.0f} ms for {name}"
    report(work, seconds / min(ours), "x", at_least, note=note)
    report("  its private memory", bench.tensorloupe(*arguments).private_mib, "MiB", at_most=384)


def measure(bench):
    noise = bench.files.noise()
    peers = {
        "NumPy": lambda: summarise_in_numpy(mapped(noise)),
        "PyTorch": lambda: summarise_in_torch(torch.from_numpy(mapped(noise))),
    }
    race(bench, "statistics of 1 GiB", 8, ["stats", noise], peers)

    other = bench.files.same_noise()
    peers = {"NumPy": lambda: np.allclose(mapped(noise), mapped(other))}
    race(bench, "comparing two of those", 4, ["diff", noise, other, "--rtol", "1e-5"], peers)

    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        out = Path(folder, "turned.npy")
        peers = {"PyTorch": lambda: np.save(out, torch.from_numpy(mapped(noise)).T.contiguous().numpy())}
        race(bench, "exporting one transposed", 1.2, ["export", noise, "-v", "x.T", "-o", out], peers)

    model = bench.files.checkpoint()
    peers = {"PyTorch": lambda: [summarise_in_torch(x) for x in load_file(model).values()]}
    race(bench, "statistics of a bfloat16 checkpoint", 10, ["stats", model], peers)

    packed = bench.files.gzip_volume()
    race(bench, "statistics of gzip HDF5", 3.5, ["stats", packed], {"h5py to read it": lambda: read_hdf5(packed)})

    store = bench.files.zarr_volume()
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": f"{store}/"}}
    peers = {"TensorStore to read it": lambda: tensorstore.open(spec).result().read().result()}
    race(bench, "statistics of Zarr", 1.2, ["stats", store], peers)
