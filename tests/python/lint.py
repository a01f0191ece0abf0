"""The lint that emitted modules must pass."""

import subprocess
import sys


def assert_passes_ruff(*files):
    options = ["--isolated", "--no-cache", "--line-length=120", "--extend-select=E501"]
    command = [sys.executable, "-m", "ruff", "check", *options, *files]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
