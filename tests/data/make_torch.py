"""Writes the fixtures in torch/ with PyTorch, NumPy, pickle and joblib."""

import argparse
import collections
import io
import os
import pickle
import zipfile
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch

FOLDER = Path(__file__).parent / "torch"
W = torch.arange(6.0).reshape(2, 3)


class Trap:
    """Unpickling it makes a folder."""

    def __reduce__(self) -> tuple[Any, ...]:
        return os.mkdir, ("called",), {"inside": W}


def checkpoint() -> dict[str, Any]:
    z = torch.tensor([1 + 2j, 3 - 4j])
    return {
        "epoch": 3,
        "model": collections.OrderedDict(w=W, turned=W.T, part=W[1, 1:], wide=W[0, 1].expand(2, 2)),
        "optimizer": {"state": {0: {"step": torch.tensor(7)}}, "param_groups": [{"lr": 0.5, "betas": (0.9, 0.99)}]},
        "z": z,
        "conj": z.conj(),
        "neg": torch.tensor([1, -2], dtype=torch.int16)._neg_view(),
        "half": torch.nn.Parameter(W.bfloat16()),
        "empty": torch.empty(0, 3),
        "losses": [1.5, 2],
    }


def special() -> dict[str, Any]:
    scales, zero_points = torch.tensor([0.5, 0.25, 2.0]), torch.tensor([1, 0, -1])
    matrix = torch.tensor([[-0.0, 1, 0, 0], [2, 0, 0, 3]])
    return {
        "q": torch.quantize_per_tensor(W, 0.5, 3, torch.quint8).t(),
        "channels": torch.quantize_per_channel(W, scales, zero_points, 1, torch.qint8),
        "nibbles": torch.quantize_per_tensor(W, 0.5, 1, torch.quint4x2),
        "coo": matrix.to_sparse(),
        "bsc": matrix.to_sparse_bsc((2, 2)),
        "uint16": W.to(torch.uint16),
        "float4": torch.tensor([[0x21, 0x43]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2),
        "meta": torch.empty(3, 4, device="meta"),
        "nested": torch.nested.nested_tensor([W[0], W[1, :1]]),
        "args": argparse.Namespace(lr=0.1, mean=W[0]),
        "trap": Trap(),
    }


def module() -> Any:
    model = torch.nn.Sequential(torch.nn.Sequential(torch.nn.Linear(3, 2, bias=False)))
    model[0][0].weight.data = W.clone()
    return model


def script() -> bytes:
    """Zipped again, deflated, and without the debugging files, which name paths."""
    saved, result = io.BytesIO(), io.BytesIO()
    torch.jit.save(torch.jit.script(module()), saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as target:
        for name in sorted(source.namelist()):
            if not name.endswith(".debug_pkl"):
                target.writestr(name, source.read(name))
    return result.getvalue()


def arrays() -> dict[str, Any]:
    record = np.dtype([("a", ">i2"), ("t", "M8[D]"), ("v", "u1", (2,))], align=True)
    return {
        "bytes": np.arange(256, dtype="u1"),
        "fortran": np.asfortranarray(W.numpy().astype(">f8")),
        "record": np.array([(258, "2020-01-02", (3, 4))], record),
        "words": np.array(["é\\\n", "😀"], object),
        "tensor": W,
        "scalar": np.float32(0.5),
        "big": -(2**70),
    }


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    torch.save(checkpoint(), FOLDER / "checkpoint.pt")
    torch.save(checkpoint(), FOLDER / "legacy.pt", _use_new_zipfile_serialization=False)
    torch.save(special(), FOLDER / "special.pt")
    torch.save(module(), FOLDER / "module.pt", pickle_protocol=4)
    (FOLDER / "script.pt").write_bytes(script())
    for protocol in (0, 2, 5):
        (FOLDER / f"arrays{protocol}.pkl").write_bytes(pickle.dumps(arrays(), protocol))
    joblib.dump(arrays(), FOLDER / "arrays.joblib")
    ragged = np.array([np.arange(2), np.arange(3.0)], object)
    lists = np.array([[1, 2], [3]], object)
    np.savez_compressed(FOLDER / "objects.npz", ragged=ragged, lists=lists, config={"lr": 0.5}, plain=np.arange(2))
    with open(FOLDER / "objects.npy", "wb") as file:
        np.save(file, {"w": W.numpy(), "epoch": 3})


if __name__ == "__main__":
    main()
