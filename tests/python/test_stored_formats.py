"""What earlier versions stored still opens, and scripts still find what they read."""

import json
import subprocess

import numpy as np
from built import PROGRAM, ROOT

SAMPLES = ROOT / "tests" / "formats"


def tilescope(*words):
    done = subprocess.run([PROGRAM, *words], cwd=SAMPLES, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def keys_of(value, path=""):
    """Each place in a JSON value, with the kind of what is there."""
    if isinstance(value, dict):
        return {key for name, part in value.items() for key in keys_of(part, f"{path}.{name}")}
    if isinstance(value, list):
        return {key for part in value for key in keys_of(part, f"{path}[]")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


def test_a_launch_file_gives_its_sizes_data_and_tuned_tile(tmp_path):
    said = tilescope("check", "twice.cu", "--save", tmp_path)
    assert "grid 2, block 32, n = 40" in said
    assert "I602: using the tile 64 from the launch file," in said
    assert np.load(tmp_path / "tile" / "y.npy").tolist() == [*range(0, 80, 2), 77]


def test_a_run_result_is_shown():
    stored = json.loads((SAMPLES / "run.json").read_text())
    assert json.loads(tilescope("run", "--results", "run.json", "--json"))["kernels"][0]["name"] == "twice"
    shown = tilescope("run", "--results", "run.json")
    assert stored["machine"]["card"]["name"] in shown
    assert "matches" in shown


def test_a_json_report_keeps_every_key(tmp_path):
    tilescope("report", "twice.cu", "--results", "run.json", "-o", tmp_path / "report.json")
    stored, made = (json.loads((folder / "report.json").read_text()) for folder in (SAMPLES, tmp_path))
    assert made["format"] == stored["format"]
    assert keys_of(stored) - keys_of(made) == set()
