"""Runs each original kernel and its cuTile conversion on the GPU, on the same data, and compares every array.

Written by tilescope. It tests the current contents of MODULE, next to this file, so it also covers your edits.
A snapshot of the original source and of the launches is embedded at the end of this file.

It needs NVRTC, `cuda-tile[tileiras]`, and the program `tilescope-runner`, which needs only glibc: on a machine without
tilescope, put a copy next to this file or set TILESCOPE_RUNNER. Without a GPU, the tests are skipped.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

HERE = Path(__file__).resolve().parent
RUNNER = "tilescope-runner"


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "place" in metafunc.fixturenames:
        metafunc.parametrize("place", range(len(KERNELS)), ids=KERNELS)


def find_runner() -> str:
    if named := os.environ.get("TILESCOPE_RUNNER"):
        return os.path.abspath(named)
    exported = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "tilescope", RUNNER)
    installed = Path(shutil.which("tilescope") or __file__).resolve().with_name(RUNNER)
    for path in (HERE / RUNNER, exported, installed):
        if path.is_file():
            return str(path)
    pytest.fail(f"{RUNNER} is missing: copy it into {HERE}, or set TILESCOPE_RUNNER to its path", pytrace=False)


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Any:
    """One run of all the kernels. A crash or a hang in one does not affect the others."""
    job = tmp_path_factory.mktemp("job")
    variants = [each for kernel in json.loads(FILES["job.json"])["kernels"] for each in kernel.get("variants", [])]
    modules = dict.fromkeys((variant["module"]["name"] for variant in variants), (HERE / MODULE).read_bytes())
    for name, contents in (FILES | modules).items():
        (job / name).parent.mkdir(parents=True, exist_ok=True)
        (job / name).write_bytes(contents)
    command = [find_runner(), str(job), "--python", sys.executable]
    done = subprocess.run(command, cwd=job, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in (0, 1):
        pytest.fail(f"tilescope-runner failed: {done.stderr}", pytrace=False)
    found = json.loads((job / "results.json").read_bytes())
    for part in found["machine"].get("parts", []):
        if part["name"] in ("driver", "GPU") and part.get("problem"):
            pytest.skip(f"there is no GPU: {part['problem']}")
    return found


def test_conversion_matches_original(results: Any, place: int) -> None:
    kernel = json.loads(FILES["job.json"])["kernels"][place]
    if reason := kernel.get("refusal"):
        pytest.skip(f"it was not converted: {reason}")
    if reason := kernel.get("problem"):
        pytest.skip(f"no launch is available for it: {reason}")
    for launch in results["kernels"][place]["launches"]:
        original = launch["original"]
        outcome = launch["conversions"][0]["outcome"] if launch.get("conversions") else {"status": "not run"}
        # A kernel that is not CUDA has no original to run, and is compared with the simulator's results.
        has_reference = original["status"] == "ran" or not kernel.get("addresses")
        if outcome["status"] == "not checked" and has_reference:
            pytest.skip(f"the comparison is inconclusive: {outcome.get('detail')}")
        if outcome["status"] != "matches":
            lines = [
                f"launch: {launch['work'].get('launch')}",
                f"conversion: {outcome['status']}. {outcome.get('detail', '')}",
                f"original: {original['status']}. {original.get('detail', '')}",
                results.get("error", ""),
            ]
            pytest.fail("\n".join(lines), pytrace=False)


MODULE = "kernels.py"
KERNELS: list[str] = []
FILES: dict[str, bytes] = {}
