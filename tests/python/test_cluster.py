"""A Dask array on a real cluster of processes."""

import os

import numpy as np
import pytest

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def test_a_read_computes_only_its_blocks_and_on_the_workers(tmp_path, program, serve):
    def process_number(block, block_id=None):
        (tmp_path / str(block_id)).touch()
        return block + os.getpid()

    x = da.zeros((10**5, 10**5), dtype="i4", chunks=2000).map_blocks(process_number, meta=np.empty((0, 0), "i4"))
    address = serve(x)
    assert program.query("ls", address)["tensors"][0]["shape"] == [10**5, 10**5]
    assert not list(tmp_path.iterdir())
    (number,) = program.query("cat", address, "-v", "x[-1, 2500]")["values"]
    assert number not in (0, os.getpid())
    assert [path.name for path in tmp_path.iterdir()] == ["(49, 1)"]


def test_an_export_computes_each_block_once(tmp_path, program, serve):
    def noted(block):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(".")
        return block

    x = np.arange(2048 * 1024, dtype="f4").reshape(2048, -1)
    lazy = da.from_array(x, chunks=(2048, 256)).map_blocks(noted, meta=x[:0, :0])
    assert program.run("export", serve(lazy), "-o", tmp_path / "x.npy").returncode == 0
    assert np.array_equal(np.load(tmp_path / "x.npy"), x)
    assert (tmp_path / "calls").read_text() == "...."


def test_blocks_of_another_dtype_count_as_the_declared_one(program, serve):
    lazy = da.from_array(np.arange(275, 285), chunks=4).map_blocks(lambda block: block, dtype="f8")
    assert program.query("stats", serve(lazy))["tensors"][0]["mean"] == 279.5


def samples():
    random = np.random.default_rng(0)
    floats = random.standard_normal((300, 200)).astype("f4") + 280
    floats[[250, 7], [3, 190]], floats[100, 100], floats[:60, :50] = np.nan, -np.inf, 0
    huge = random.integers(2**64 - 1000, 2**64 - 1, (300, 200), dtype="u8")
    signed = random.integers(-128, 128, (300, 200), dtype="i1")
    return [floats, floats.astype("f8") * 1e300, floats.astype("f2"), floats * (1 + 1j), huge, signed, signed > 0]


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("view", ["x", "x[::-2, 5:].T"])
@pytest.mark.parametrize("number", range(7))
def test_statistics_run_there_and_match_those_of_a_file(number, view, tmp_path, program, serve, monkeypatch):
    from tensorloupe._arrays import Array

    x, read, sizes = samples()[number], Array.read, []
    monkeypatch.setattr(Array, "read", lambda *arguments: sizes.append((got := read(*arguments)).size) or got)
    np.save(tmp_path / "x.npy", x)
    there, here = (
        program.query("stats", source, "-v", view, "--histogram")["tensors"][0]
        for source in (serve(da.from_array(x, chunks=(120, 70))), tmp_path / "x.npy")
    )
    assert sum(sizes) <= 4096
    for name, figure in here.items():
        if name in ("mean", "std", "norm"):
            assert there[name] == pytest.approx(figure, rel=1e-6), name
        elif name == "percentiles":
            for one, other in zip(there[name] or [], figure or [], strict=True):
                assert abs(one["value"] - other["value"]) <= one["error"] + other["error"], one
        elif name != "histogram":
            is_rounded = x.dtype.kind == "c" and isinstance(figure, float)
            assert there[name] == (pytest.approx(figure, rel=1e-6) if is_rounded else figure), name
