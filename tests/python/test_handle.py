"""`show`, `compare` and their handle. A script stands in for the window's program, and the test for its tab."""

import gc
import os
import signal
import stat
import subprocess
import sys
import time
import weakref
from pathlib import Path

import numpy as np
import pytest
import tensorloupe


@pytest.fixture
def started_with(tmp_path, monkeypatch):
    """Gives the arguments, once the program has got them."""
    script, told = tmp_path / "tensorloupe", tmp_path / "arguments"
    script.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{told}.new" && mv "{told}.new" "{told}"\n')
    script.chmod(0o755)
    monkeypatch.setenv("TENSORLOUPE", str(script))

    def arguments():
        deadline = time.monotonic() + 60
        while not told.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return told.read_text().splitlines()

    return arguments


def start_script(lines):
    environment = os.environ | {"PYTHONPATH": str(Path(tensorloupe.__file__).parents[1])}
    command = [sys.executable, "-B", "-c", "import os, numpy as np, tensorloupe\n" + lines]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_wait_ends_with_the_tab_and_the_array_is_let_go(started_with, open_tab):
    x = np.zeros(3)
    handle, alive = tensorloupe.show(x, name="a/b::c", view="x[::-1]", mode="lines"), weakref.ref(x)
    *flags, address = started_with()
    assert flags == ["--view=x[::-1]", "--mode=lines"] and "::" not in address
    tab = open_tab(address)
    assert stat.S_IMODE(os.stat(tab.folder).st_mode) == 0o700
    assert not handle.wait(0.01) and "open" in repr(handle)
    tab.session.close()
    assert handle.wait(60) and not os.path.exists(tab.folder)
    handle.update(x)
    del x
    deadline = time.monotonic() + 60
    while alive() is not None and time.monotonic() < deadline:
        gc.collect()
    assert alive() is None


def test_updates_are_told_once_and_never_mixed(program, started_with, open_tab):
    handle = tensorloupe.show(np.zeros(1))
    tab = open_tab(started_with()[0])
    for step in range(1, 5000):
        handle.update(np.full(2, step))
    assert program.query("cat", started_with()[0])["values"] == [4999, 4999]
    with tab.connect() as reader:
        old = {"request": "read", "generation": 1, "tensor": 0, "start": [0], "step": [1]}
        assert tab.ask(reader, **old, count=[1])["bytes"] == 8
        assert "IndexError" in tab.ask(reader, **old, count=[2])["error"]
    handle.close()
    assert [tab.next_event(), tab.next_event()] == ["updated", "closed"]
    assert handle.closed


def test_writes_wait_for_their_commit_and_need_editable(started_with, open_tab):
    x = np.zeros(2, "u1")
    handle = tensorloupe.show(x, editable=True)
    tab = open_tab(started_with()[0])
    write = {"request": "write", "generation": 1, "tensor": 0, "start": [0], "count": [2], "step": [1]}
    with tab.connect() as broken_off, tab.connect() as writer:
        tab.ask(broken_off, np.array([7, 7, 1, 1], "u1"), **write)
        tab.ask(writer, np.array([5, 6, 0, 1], "u1"), **write)
        assert not x.any()
        tab.ask(writer, request="commit")
        assert x.tolist() == [0, 6]
        x.flags.writeable = False
        handle.update(x)
        open_tab(started_with()[0])
        assert "PermissionError" in tab.ask(writer, np.ones(4, "u1"), **write | {"generation": 2})["error"]
    handle.close()


def test_another_version_and_nonsense_are_refused(started_with, open_tab):
    handle = tensorloupe.show(np.zeros(1))
    tab = open_tab(started_with()[0])
    with tab.connect() as newer:
        newer.sendall((13).to_bytes(4, "little") + b'{"version":2}')
        assert "update the older one" in tensorloupe._wire.receive(newer)[0]["error"]
        newer.sendall((3).to_bytes(4, "little") + b"\x80\x04.")
        assert newer.recv(1) == b""
    assert not handle.closed
    handle.close()


def test_compare_hands_over_both(program, started_with, open_tab):
    handle = tensorloupe.compare(np.arange(3), np.arange(3))
    flag, a, b = started_with()
    assert flag == "--compare" and open_tab(a) and open_tab(b)
    assert program.query("diff", a, b)["equal"]
    handle.update(np.arange(3), np.ones(3))
    assert program.run("diff", a, b).returncode == 1
    with pytest.raises(TypeError, match="2 values"):
        handle.update(np.ones(3))
    handle.close()


def test_mistakes_are_told_at_once(monkeypatch, tmp_path):
    with pytest.raises(TypeError, match="this str is no array"):
        tensorloupe.show("model.safetensors")
    monkeypatch.setenv("TENSORLOUPE", str(tmp_path / "nothing"))
    with pytest.raises(FileNotFoundError, match="TENSORLOUPE is"):
        tensorloupe.show(np.zeros(1))
    monkeypatch.delenv("TENSORLOUPE")
    monkeypatch.setattr("shutil.which", lambda _: None)
    with pytest.raises(FileNotFoundError, match="Install its"):
        tensorloupe.show(np.zeros(1))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_window_that_cannot_start_says_why(program, monkeypatch):
    monkeypatch.setenv("TENSORLOUPE", str(program.path))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(RuntimeError, match=r"no display|window's program is missing"):
        tensorloupe.show(np.zeros(1)).wait(60)


def test_a_script_that_ends_waits_for_its_tab_and_still_serves(program, started_with, open_tab):
    pool = "__import__('concurrent.futures').futures.ThreadPoolExecutor()"
    get = f"lambda _, index: {pool}.submit(np.arange(3).__getitem__, index).result()"
    with start_script(
        f"tensorloupe.show(type('A', (), dict(shape=(3,), dtype=int, __getitem__={get}))(), 'w')"
    ) as script:
        assert "waits for the tab of 'w' to close" in script.stderr.readline()
        tab = open_tab(started_with()[0])
        assert program.query("cat", started_with()[0])["values"] == [0, 1, 2]
        assert script.poll() is None
        tab.session.close()
        assert script.wait(60) == 0 and script.stderr.read() == ""


def test_ctrl_c_ends_that_wait(started_with, open_tab):
    lines = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\ntensorloupe.show(np.zeros(1))"
    with start_script(lines) as script:
        script.stderr.readline()
        tab = open_tab(started_with()[0])
        script.send_signal(signal.SIGINT)
        script.wait(60)
        assert tab.session.recv(1) == b"" and not os.path.exists(tab.folder)


def test_a_forked_worker_does_not_hide_its_parents_death(started_with, open_tab):
    lines = "tensorloupe.show(np.zeros(1))\ninput()\nif os.fork():\n    os._exit(0)\ninput()"
    with start_script(lines) as script:
        tab = open_tab(started_with()[0])
        print(file=script.stdin, flush=True)
        assert tab.session.recv(1) == b""
        print(file=script.stdin, flush=True)
        assert "waits" not in script.stderr.read()
