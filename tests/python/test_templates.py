"""The instantiations of a template share tile kernels and a launcher, and each still computes its own results."""

import itertools

import cuda.tile as ct
import ml_dtypes
import numpy as np
import pytest

SCALE = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T, int FACTOR> __global__ void scale(const T* x, T* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = T(float(x[i]) * FACTOR + 1.5f);
}
#define BOTH(T) template __global__ void scale<T, 3>(const T*, T*, int); \\
                template __global__ void scale<T, 5>(const T*, T*, int);
BOTH(float) BOTH(__half) BOTH(__nv_bfloat16)
"""
MIXED = """
template <int STEP, bool ADDS, int MODE> __global__ void mixed(const int* x, int* y, int n, int more) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int v = x[i * STEP] + (STEP * STEP * STEP + 7);
  if (MODE == 1) v ^= more;
  if (MODE == 2) for (int j = 0; j < STEP; ++j) v += x[j];
  y[i] = ADDS ? y[i] + v : v;
}
"""


def tile_kernels_in(module):
    return [name for name, value in vars(module).items() if isinstance(value, ct.kernel)]


def test_one_tile_kernel_serves_all_dtypes_and_constants(converted):
    module = converted.module(SCALE)
    assert tile_kernels_in(module) == ["scale"]
    spellings = {"float": np.float32, "__half": np.float16, "__nv_bfloat16": ml_dtypes.bfloat16}
    for (spelling, dtype), factor in itertools.product(spellings.items(), (3, 5)):
        values = np.linspace(-3, 3, 40).astype(dtype)
        expected = (values.astype(np.float32) * factor + 1.5).astype(dtype).astype(np.float32)
        stored = np.int16 if spelling == "__nv_bfloat16" else dtype
        x, y = (converted.library.array(each.view(stored)) for each in (values, np.zeros(40, dtype)))
        getattr(module, f"launch_scale_{spelling}_{factor}")(2, 32, x, y, 40)
        np.testing.assert_allclose(y.read(dtype).astype(np.float32), expected, rtol=1e-6)


def test_the_shared_launcher_takes_the_dtype_from_an_array(converted):
    module = converted.module(SCALE)
    for dtype in np.float32, np.float16:
        y = converted.array([0, 0], dtype)
        module.launch_scale(1, 32, converted.array([1, 2], dtype), y, 2, FACTOR=5)
        assert y.read().tolist() == [6.5, 11.5]
    x = converted.array([1, 2])
    for wrong in {"FACTOR": 4}, {}, {"FACTOR": 3, "T": "float64"}:
        with pytest.raises(ValueError, match=r"scale was converted for \(T, FACTOR\) in"):
            module.launch_scale(1, 32, x, x, 2, **wrong)
    with pytest.raises(ValueError, match="x is float32, but the kernel expects float16"):
        module.launch_scale___half_3(1, 32, x, x, 2)


def test_instantiations_that_differ_keep_their_own_code(converted):
    chosen = [each for each in itertools.product((1, 2, 4), (False, True), range(3)) if each != (4, True, 1)]
    requests = [
        f"template __global__ void mixed<{step}, {str(adds).lower()}, {mode}>(const int*, int*, int, int);"
        for step, adds, mode in chosen
    ]
    module, values = converted.module(MIXED + "\n".join(requests)), np.arange(100, 260, dtype=np.int32)
    for step, adds, mode in chosen:
        y = converted.array([1] * 40, np.int32)
        module.launch_mixed(2, 32, converted.array(values, np.int32), y, 40, 6, STEP=step, ADDS=adds, MODE=mode)
        expected = values[::step][:40] + step**3 + 7
        expected = [expected, expected ^ 6, expected + values[:step].sum()][mode]
        np.testing.assert_array_equal(y.read(), expected + adds, err_msg=str((step, adds, mode)))
    with pytest.raises(ValueError, match="mixed was converted for"):
        module.launch_mixed(2, 32, y, y, 40, 6, STEP=4, ADDS=True, MODE=1)


def test_float_is_not_given_the_code_of_a_half_that_computes_something_else(converted):
    module = converted.module("""
      #include <cuda_fp16.h>
      template <class T> __global__ void k(const T* x, T* y) {
        float v = x[threadIdx.x];
        y[threadIdx.x] = sizeof(T) == 2 ? v + 1 : v - 1;
      }
      template __global__ void k<float>(const float*, float*);
      template __global__ void k<__half>(const __half*, __half*);""")
    for dtype, expected in (np.float32, 4), (np.float16, 6):
        y = converted.array([0] * 32, dtype)
        module.launch_k(1, 32, converted.array([5] * 32, dtype), y)
        assert y.read().tolist() == [expected] * 32


def test_a_few_statements_that_differ_stand_under_tests_of_the_constants(converted):
    module = converted.module("""
      template <int RANK, bool FLIPS> __global__ void k(const int* x, int* y, int n, int outer, int inner) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i >= n) return;
        int at = RANK == 1 ? i * inner : i / 4 * outer + i % 4 * inner, v = x[at];
        int a = x[v & 7], b = x[a & 15], c = x[b & 31], d = x[c & 3], e = x[d & 63];
        if (FLIPS) e = x[63 - (e & 63)];
        int f = x[(a + b) & 63], g = x[(c + d) & 63], h = x[(e + f) & 63];
        y[x[i] & 63] = (a ^ b) + (c ^ d) + (e ^ f) + (g ^ h) + a * b + c * d + e * f + g * h;
      }
      #define BOTH(RANK) template __global__ void k<RANK, true>(const int*, int*, int, int, int); \\
                         template __global__ void k<RANK, false>(const int*, int*, int, int, int);
      BOTH(1) BOTH(2)""")
    assert "k" in tile_kernels_in(module) and len(tile_kernels_in(module)) <= 2
    x, i = np.random.default_rng(0).permutation(64).astype(np.int32), np.arange(20)
    for rank, flips in itertools.product((1, 2), (False, True)):
        a = x[x[i * 2 if rank == 1 else i // 4 * 9 + i % 4 * 2] & 7]
        b = x[a & 15]
        c = x[b & 31]
        d = x[c & 3]
        e = x[63 - x[d]] if flips else x[d]
        f, g = x[(a + b) & 63], x[(c + d) & 63]
        h = x[(e + f) & 63]
        y = converted.array([0] * 64, np.int32)
        module.launch_k(1, 32, converted.array(x, np.int32), y, 20, 9, 2, RANK=rank, FLIPS=flips)
        expected = (a ^ b) + (c ^ d) + (e ^ f) + (g ^ h) + a * b + c * d + e * f + g * h
        np.testing.assert_array_equal(y.read()[x[i]], expected)
