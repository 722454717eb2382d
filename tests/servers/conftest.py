"""Real servers on the loopback interface. A test is skipped if its server is not installed."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tensorloupe")
DATA = Path(__file__).parents[1] / "data"


class Servers:
    @staticmethod
    def program(name):
        places = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(CACHE / "seaweedfs/bin")])
        return shutil.which(name, path=places) or pytest.skip(f"{name} is not installed")

    @staticmethod
    def free_ports(count):
        sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        ports = [one.getsockname()[1] for one in sockets]
        for one in sockets:
            one.close()
        return ports

    @staticmethod
    @contextmanager
    def running(command, port, folder):
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while True:
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()[-2000:]
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield
        finally:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def servers():
    return Servers


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("AWS_", "HF_", "HUGGING_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """A folder with a file or a folder of each kind that finds further files by itself, or lies in many."""
    root = tmp_path_factory.mktemp("tree")
    np.save(root / "a+b c=é.npy", np.arange(1 << 22, dtype="i4").reshape(2048, -1))
    for name in ("conventions/weather.nc", "torch/checkpoint.pt", "safetensors/dtypes.safetensors"):
        shutil.copy(DATA / name, root)
    for version in ("v2", "v3"):
        shutil.unpack_archive(DATA / f"zarr/{version}.zip", root / f"{version}.zarr")
    (root / "model").mkdir()
    for number, name in enumerate("ab", 1):
        header = b'{"%b":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}' % name.encode()
        (root / f"model/model-0000{number}-of-00002.safetensors").write_bytes(
            len(header).to_bytes(8, "little") + header + b"7"
        )
    return root


def consolidated_names(store):
    """What a URL lists. The fixtures have more arrays, which were added later."""
    if (store / ".zmetadata").exists():
        return {key.rpartition("/")[0] for key in json.loads((store / ".zmetadata").read_text())["metadata"]}
    return set(json.loads((store / "zarr.json").read_text())["consolidated_metadata"]["metadata"])


@pytest.fixture(
    params=["a+b c=é.npy", "weather.nc", "checkpoint.pt", "dtypes.safetensors", "v2.zarr", "v3.zarr", "model"]
)
def reads_as_here(request, tree, program):
    """Takes the URL of the tree."""

    def check(root):
        here, there = tree / request.param, f"{root}/{request.param}"
        for command, key in (("ls", "shape"), ("stats", "mean")):
            local, remote = (json.loads(program.run(command, at, "--json").stdout)["tensors"] for at in (here, there))
            if here.suffix == ".zarr":
                local = [tensor for tensor in local if tensor["name"] in consolidated_names(here)]
            assert any(key in tensor for tensor in local) and remote == local

    return check
