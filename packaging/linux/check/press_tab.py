#!/usr/bin/env python3
"""usage: press_tab.py PREFIX

Presses Tab in real shells, with the completions that are installed under PREFIX, and checks the words that result.
"""

import os
import pty
import select
import shlex
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HOSTILE_NAME = "x $(touch run) `touch run` 'a\" !! \\ *'"
# What is typed before Tab, and the last word that the command then gets.
CASES = [
    ("expo", "export"),
    ("ls my", "my file.safetensors"),
    ("my", "my file.safetensors"),
    ("ls m --attr", "--attributes"),
    ("--mode=hea", "--mode=heatmap"),
    ("cat my\\ file.safetensors -t fc", "fc.weight"),
    ("cat my\\ file.safetensors::fc", "my file.safetensors::fc.weight"),
    ("cat my\\ file.safetensors -t x", HOSTILE_NAME),
    ("cat my\\ file.safetensors -t 'x", HOSTILE_NAME),
    ('cat my\\ file.safetensors -t "x', HOSTILE_NAME),
    ("cat tree.h5 -t gr\t", "group/bias"),
]


def shells(share: Path) -> dict[str, tuple[list[str], str]]:
    """Each one's command, and the line that loads the completions."""
    return {
        "bash": (["bash", "--norc"], f"source {share}/bash-completion/completions/tensorloupe"),
        "zsh": (["zsh", "-f"], f"fpath=({share}/zsh/site-functions $fpath); autoload compinit; compinit -u -D"),
        "fish": (["fish", "--no-config"], f"source {share}/fish/vendor_completions.d/tensorloupe.fish"),
    }


def prepare(folder: Path, program: Path) -> None:
    """Writes two files, and a `tensorloupe` that completes as the program does but only records a command."""
    header = b'{"fc.weight":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}'
    model = folder / "my file.safetensors"
    model.write_bytes(struct.pack("<Q", len(header)) + header + b"\1")
    copies = [f"--duplicate=fc.weight={name}" for name in (HOSTILE_NAME, "group/bias")]
    subprocess.run([program, "edit", model, *copies], check=True)
    subprocess.run([program, "export", model, "-o", folder / "tree.h5"], check=True)
    recorder = folder / "bin" / "tensorloupe"
    recorder.parent.mkdir()
    recorder.write_text(
        f'#!/bin/bash\n[[ $1 == __complete ]] && exec {shlex.quote(str(program))} "$@"\n'
        'printf %s "${!#}" >word.new && mv word.new word\n'
    )
    recorder.chmod(0o755)


def last_word(terminal: int, folder: Path, keys: str) -> str | None:
    os.write(terminal, keys.encode())
    word = folder / "word"
    deadline = time.monotonic() + 30
    while not word.exists():
        if time.monotonic() > deadline:
            return None
        if select.select([terminal], [], [], 0.05)[0]:
            os.read(terminal, 65536)
    text = word.read_text()
    word.unlink()
    # Until its prompt is back, the shell does not edit lines.
    while select.select([terminal], [], [], 0.5)[0]:
        os.read(terminal, 65536)
    return text


def faults_in(command: list[str], setup: str, folder: Path) -> list[str]:
    process, terminal = pty.fork()
    if process == 0:
        os.chdir(folder)
        os.execvpe(command[0], command, {"PATH": f"{folder}/bin:/usr/bin:/bin", "HOME": str(folder), "TERM": "xterm"})
    try:
        last_word(terminal, folder, f"{setup}; tensorloupe ready\r")
        for typed, expected in CASES:
            word = last_word(terminal, folder, f"tensorloupe {typed}\t\r")
            if word != expected or (folder / "run").exists():
                return [f"{command[0]} completes {typed!r} to {word!r}"]
        return []
    finally:
        os.close(terminal)
        os.waitpid(process, 0)


def main() -> None:
    prefix = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder, prefix / "bin" / "tensorloupe")
        faults = [
            fault for command, setup in shells(prefix / "share").values() for fault in faults_in(command, setup, folder)
        ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
