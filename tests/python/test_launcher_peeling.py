"""The last tile of a long view is launched by itself, so that cuTile can vectorise the others."""

import runpy
import subprocess

import numpy as np
import pytest
from built import PROGRAM
from host_library import HostLibrary
from lint import assert_passes_ruff
from test_launcher_scratch import recorded

SOURCE = """
__global__ void add(const int* a, int* b, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) b[i] += a[i];
}
__global__ void total(const int* a, int* b, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) atomicAdd(b, a[i] + 1);
}
__global__ void ramp(const int* a, int* b, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) b[i] = a[i] + i;
}
"""
LONG = 2**22


@pytest.fixture(scope="module")
def launchers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("peeling")
    (folder / "k.cu").write_text(SOURCE)
    options = ["--no-check", "--block", "256", "--tile", "32768", "-o", folder / "k.py"]
    subprocess.run([PROGRAM, "convert", folder / "k.cu", *options], check=True)
    assert_passes_ruff(folder / "k.py")
    return runpy.run_path(str(folder / "k.py"))


@pytest.mark.parametrize(
    ("name", "n", "launches"),
    [
        ("add", LONG + 3, 2),
        ("add", LONG + 32767, 2),
        ("add", LONG + 16, 1),
        ("add", 1003, 1),
        ("total", LONG + 3, 2),
        ("ramp", LONG + 3, 1),
    ],
)
def test_only_a_long_unaligned_launch_that_ignores_its_position_is_cut(launchers, name, n, launches):
    library, a = HostLibrary(), np.arange(n, dtype=np.int32) % 97
    expected = np.ones(n + 1, np.int32)
    b = library.upload(expected.copy())
    with recorded(library, interprets=True) as made:
        launchers[f"launch_{name}"](-(-n // 256), 256, library.upload(a), b, n)
    if name == "total":
        expected[0] += a.sum() + n
    else:
        expected[:n] = a + (1 if name == "add" else np.arange(n))
    assert len(made) == launches
    np.testing.assert_array_equal(library.download(b), expected)
