"""Runs tilescope on the fake driver of tests/runner, and finds the processes that a run leaves behind."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

from built import PROGRAM, ROOT

FAULTS = ROOT / "tests" / "runner" / "faults"


class FakeGpu:
    def __init__(self, folder):
        self.folder = folder
        memory = folder / "memory"
        with memory.open("wb") as file:
            file.truncate(64 << 20)
        self.variables = {
            "FAKE_GPU_MEMORY": str(memory),
            "LD_LIBRARY_PATH": str(PROGRAM.parent / "fake_driver"),
            "PYTHONPATH": f"{ROOT}/tests/runner/fake_driver:{ROOT}/tests/python",
            "TILESCOPE_PYTHON": sys.executable,
            "XDG_CACHE_HOME": str(folder.parent / "cache"),
            "CUDA_TILE_TEMP_DIR": str(
                folder.parent / "cutile"
            ),  # The interpreter imports cuTile before the child can say.
            "TMPDIR": str(folder / "tmp"),
        }
        (folder / "tmp").mkdir()

    def free_memory(self):
        """The fake driver itself never does."""
        with open(self.variables["FAKE_GPU_MEMORY"], "r+b") as file:
            file.write(bytes(8))

    def start(self, *words, **variables):
        return subprocess.Popen(
            words,
            env=os.environ | self.variables | variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def call(self, *words, **variables):
        with self.start(*words, **variables) as process:
            output, errors = process.communicate(timeout=300)
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def processes(self):
        """The command lines of those that were started on this GPU."""
        mark = f"FAKE_GPU_MEMORY={self.variables['FAKE_GPU_MEMORY']}".encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if mark in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_bytes()[:100])
        return found

    def assert_nothing_is_left(self):
        wait_until(lambda: not self.processes())
        assert list((self.folder / "tmp").iterdir()) == []


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
