"""The source's comments, constants and functions change nothing but how an emitted kernel reads."""

import ast
import io
import subprocess
import sys
import tokenize

import pytest
from built import PROGRAM
from emitted_run import assert_runs_as_simulated
from fake_libraries import fake_cupy
from lint import assert_passes_ruff

WORDY = r"""
#include <cfloat>
#include <cuda_fp16.h>
#define BIG 0x7FFFFFF0
#define LOWEST (-5)
#define len 3
constexpr unsigned kMask = 0xFFFF0000u;
constexpr long long kWide = 5000000000LL;
constexpr float kThird = 1.0f / 3, lambda = -0.75f;
constexpr double kHalf = 0.5;
enum Mode { Off, On };

__device__ float sum(float ct, float b) { return ct * kThird + roundf(b); }
__device__ int wrap(int value, int size) { return value < 0 ? value + size : value / size; }
__device__ float gate(float x, float floor) {
  if (x < floor) return floor * x;
  return x / (1.0f + expf(-x));
}

__global__ void wordy(const float* x, const int* k, float* y, int* m, long long* w, __half* h, double* d, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float a = x[i], b = x[n + i], best = -FLT_MAX;
  int key = k[i], other = k[n + i];
  for (int j = 0; j < (key & len); ++j) best = fmaxf(best, x[j] - lambda);
  y[i] = sum(a, b) - sum(b, a * lambda) + gate(a, 0.25f) * gate(b, a) + (key % 2 == On ? best : -lambda);
  m[i] = (wrap(key, 7) ^ BIG) + wrap(other, 9) * (key + LOWEST) * (other - LOWEST);
  m[n + i] = (unsigned(key) * 70001u & kMask) >> len;
  w[i] = key + kWide;
  h[i] = __float2half(a) * __float2half(kThird);
  d[i] = a * kHalf;
}
"""


@pytest.mark.parametrize("form", ["lifted", "faithful"])
def test_named_constants_and_functions_compute_what_the_tile_ir_does(form, tmp_path):
    source, results = tmp_path / "wordy.cu", tmp_path / "results"
    source.write_text(WORDY)
    results.mkdir()
    emitted = assert_runs_as_simulated(PROGRAM, source, ["--block", "64", "--form", form], results, fake_cupy)
    assert_passes_ruff(emitted)
    text = emitted.read_text()
    for kept in ("def sum_(ct_, b):", "def wrap(", "def gate(", "len_ = 3", "lambda_ = -0.75", "kWide =", "-FLT_MAX"):
        assert kept in text


HOSTILE = [
    '""" + evil() + """',
    "ends with a backslash \\ .",
    "coding: utf-7",
    "type: a list of (rows",
    "so # type: ignore",
    "NOQA: E999",
    "ruff: noqa",
    "fmt: off",
    "one\u2028evil()\u202e\x0c\x85 two",
    "word " * 22 + "type: (",
    "说明",
]


@pytest.mark.parametrize("comment", HOSTILE, ids=range(len(HOSTILE)))
def test_a_comment_stays_text(comment, tmp_path):
    def converted(text):
        source, module = tmp_path / "k.cu", tmp_path / "k.py"
        kernel = f"// {text}\n__global__ void k(float* x, // {text}\n  int n) {{\n  x[threadIdx.x] = n; // {text}\n}}\n"
        source.write_text(kernel, encoding="utf-8")
        subprocess.run([PROGRAM, "convert", "--no-check", "--force", source, "-o", module], check=True)
        return module, module.read_text(encoding="utf-8")

    def code_of(text):
        kernel = next(node for node in ast.parse(text, type_comments=True).body if getattr(node, "name", "") == "k")
        assert ast.get_docstring(kernel)
        return [ast.dump(statement) for statement in kernel.body[1:]]

    plain = converted("plain")[1]
    module, text = converted(comment)
    assert code_of(text) == code_of(plain)
    assert not ast.parse(text, type_comments=True).type_ignores
    assert text.replace("\n", "").isprintable()
    assert tokenize.detect_encoding(io.BytesIO(text.encode()).readline)[0] == "utf-8"
    assert text.count(comment.split()[-1]) > plain.count(comment.split()[-1])
    # RUF100 finds a `noqa` that nothing needs.
    options = ["--isolated", "--no-cache", "--extend-select=RUF100"]
    lint = subprocess.run([sys.executable, "-m", "ruff", "check", *options, module], capture_output=True, check=False)
    assert (lint.returncode, lint.stderr) == (0, b"")
