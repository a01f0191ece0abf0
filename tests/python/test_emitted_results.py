"""Emitted modules, run on the CPU through cuda.tile's own front end, compute what the tile simulator does."""

import ast
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from built import PROGRAM, ROOT
from emitted_run import assert_runs_as_simulated
from fake_libraries import fake_cupy, fake_torch
from lint import assert_passes_ruff

CASES = sorted(path.parent for path in (ROOT / "tests" / "cases").glob("*/kernel.cu"))
AWKWARD = Path(__file__).with_name("awkward.cu")

in_both_forms = pytest.mark.parametrize(("form", "library"), [("faithful", fake_torch), ("lifted", fake_cupy)])


def assert_right_and_clean(source, options, folder, library):
    emitted = assert_runs_as_simulated(PROGRAM, source, options, folder, library)
    assert_passes_ruff(emitted)


@in_both_forms
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, form, library, tmp_path):
    assert_right_and_clean(case / "kernel.cu", ["--launch", case / "launch.json", "--form", form], tmp_path, library)


@in_both_forms
@pytest.mark.parametrize("kernel", re.findall(r"__global__ void (\w+)", AWKWARD.read_text(encoding="utf-8")))
def test_awkward_kernel(kernel, form, library, tmp_path):
    assert_right_and_clean(AWKWARD, ["--kernel", kernel, "--block", "40", "--form", form], tmp_path, library)


CAUSAL_ATTENTION = """
__global__ void attend(const float* Q, const float* K, const float* V, float* out, int n) {
  int row = blockIdx.x * 64 + threadIdx.x;
  if (row >= n) return;
  float o[16], m = -INFINITY, l = 0;
  for (int d = 0; d < 16; ++d) o[d] = 0;
  for (int j = 0; j <= row; ++j) {
    float s = 0;
    for (int d = 0; d < 16; ++d) s += Q[row * 16 + d] * K[j * 16 + d];
    float next = fmaxf(m, s), c = expf(m - next), p = expf(s - next);
    l = l * c + p;
    for (int d = 0; d < 16; ++d) o[d] = o[d] * c + p * V[j * 16 + d];
    m = next;
  }
  for (int d = 0; d < 16; ++d) out[row * 16 + d] = o[d] / l;
}
"""


def test_causal_attention_keeps_an_infinity_or_nan_from_earlier_rows(tmp_path):
    source, launch, results = tmp_path / "attend.cu", tmp_path / "attend.launch.json", tmp_path / "results"
    values = np.linspace(-1, 1, 70 * 16).reshape(70, 16)
    values[20, 3], values[41, 5], values[69, 0] = np.inf, np.nan, -np.inf
    source.write_text(CAUSAL_ATTENTION)
    launch.write_text(json.dumps({"grid": 2, "block": 64, "args": {"n": 70, "V": values.ravel().tolist()}}))
    results.mkdir()
    assert_right_and_clean(source, [], results, fake_cupy)
    assert "o = ct.mma(" in (results / "emitted.py").read_text()
    out = np.load(results / "tile" / "out.npy")[: values.size].reshape(values.shape)
    np.testing.assert_array_equal(np.isfinite(out), np.isfinite(values.cumsum(axis=0)))


def test_no_kernel_hides_a_name_that_the_launchers_use(tmp_path):
    runtime = ast.parse((ROOT / "resources" / "launcher" / "runtime.py").read_text())
    used = {node.id for node in ast.walk(runtime) if isinstance(node, ast.Name)}
    local = {node.id for node in ast.walk(runtime) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in ast.walk(runtime) if isinstance(node, ast.arg)}
    local |= {node.name for node in ast.walk(runtime) if isinstance(node, ast.FunctionDef) and node not in runtime.body}
    names = (used - local - {"bool", "int", "float", "operator", "struct"}) | {"grid", "block", "stream", "launch"}
    source = tmp_path / "names.cu"
    source.write_text("".join(f"__global__ void {name}(int *out) {{ *out = 1; }}\n" for name in names))
    done = subprocess.run([PROGRAM, "convert", "--no-check", source], capture_output=True, text=True, check=True)
    kernels = re.findall(r"@ct.kernel\ndef (\w+)", done.stdout)
    assert sorted(kernels) == sorted(name + "_" for name in names)
