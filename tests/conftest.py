"""What the tests of the Python package and of real servers share: the built program, which TENSORLOUPE names."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "python"))


class Program:
    def __init__(self):
        self.path = os.environ.get("TENSORLOUPE", ROOT / "build/bin/tensorloupe")

    def run(self, *arguments):
        return subprocess.run([self.path, *map(str, arguments)], capture_output=True, text=True, timeout=200)

    def query(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 2, done.stdout
        return done.stderr


@pytest.fixture
def program():
    return Program()
