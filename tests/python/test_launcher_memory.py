"""Converted kernels on arrays that share memory, or that are parts of a larger allocation."""

import inspect

import numpy as np
import pytest

THREAD = "int i = blockIdx.x * blockDim.x + threadIdx.x;"


def kernel_of(converted, parameters, body):
    return converted.module(f"__global__ void k({parameters}) {{ {THREAD} {body} }}").launch_k


def test_a_stencil_reads_the_padding_round_its_array(converted):
    launch = kernel_of(
        converted, "const float* in, float* out, int n", "if (i < n) out[i] = in[i - 1] + in[i] + in[i + 1];"
    )
    padded, out = converted.array([100, 1, 2, 3, 4, 200]), converted.array([0] * 4)
    launch(1, 32, padded[1:5], out, 4)
    assert out.read().tolist() == [103, 6, 9, 207]


def test_an_unrolled_loop_reads_the_padding_too(converted):
    body = "float s = 0; for (int j = 0; j < 3; ++j) s = 2 * s + in[i + j - 1]; out[i] = s;"
    padded, out = converted.array([100] + [1] * 33), converted.array([0] * 32)
    kernel_of(converted, "const float* in, float* out", body)(1, 32, padded[1:33], out)
    assert out.read().tolist() == [403] + [7] * 31


def test_a_shifted_copy_starts_before_its_arrays(converted):
    launch = kernel_of(converted, "const float* in, float* out, int n", "if (i < n) out[i - 1] = in[i - 2];")
    source, out = converted.array([1, 2, 3, 4]), converted.array([0] * 4)
    launch(1, 32, source[2:], out[2:], 3)
    assert out.read().tolist() == [0, 1, 2, 3]


def test_a_gemm_at_a_base_from_data_may_start_before_its_array(converted):
    module = converted.module("""
        __global__ void gemm(const float* a, const float* b, float* c, const int* start, int n, int k) {
          int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x, base = *start;
          if (column >= n) return;
          float sum = 0;
          for (int d = 0; d < k; ++d) sum += a[row * k + d] * b[base + d * n + column];
          c[row * n + column] = sum;
        }""")
    assert hasattr(module, "view_of") == (converted.form == "lifted")
    a, b, c = converted.array([1, 0, 0, 2]), converted.array(range(10, 16)), converted.array([0] * 4)
    module.launch_gemm((1, 2), 32, a, b[3:], c, converted.array([-2], np.int32), 2, 2)
    assert c.read().tolist() == [11, 12, 26, 28]


def test_indices_from_data_reach_the_whole_allocation(converted):
    launch = kernel_of(
        converted,
        "const int* x, const int* at, int* y, int* counts, int n",
        "if (i < n) { y[at[i]] = x[at[i]]; atomicAdd(&counts[at[i]], 1); }",
    )
    x, at = converted.array(range(10, 18), np.int32), converted.array([-3, 0, 4], np.int32)
    y, counts = converted.array([0] * 8, np.int32), converted.array([0] * 8, np.int32)
    launch(1, 32, x[3:5], at, y[3:5], counts[3:5], 3)
    assert y.read().tolist() == [10, 0, 0, 13, 0, 0, 0, 17]
    assert counts.read().tolist() == [1, 0, 0, 1, 0, 0, 0, 1]


def test_a_bottom_up_image_starts_at_its_last_row(converted):
    launch = kernel_of(
        converted,
        "const float* x, float* y, int w, int pitch",
        "if (i < w) y[blockIdx.y * w + i] = x[(int)blockIdx.y * pitch + i];",
    )
    image, y = converted.array(range(6)), converted.array([0] * 6)
    launch((1, 3), 32, image[4:], y, 2, -2)
    assert y.read().tolist() == [4, 5, 2, 3, 0, 1]


@pytest.mark.parametrize(
    "body",
    [
        "if (i < n) for (int j = 0; j < c; j++) y[j * n + i] = 2 * x[j * n + i];",
        "if (i < c) for (int j = 0; j < n; j++) y[i * n + j] = 2 * x[i * n + j];",
        "for (size_t j = i; j < c * n; j += gridDim.x * blockDim.x) y[j] = 2 * x[j];",
        "if (i < n) for (int j = c - 1; j >= 0; j--) y[j * n + i] = 2 * x[j * n + i];",
        "if (i < n) for (int j = 0; j < c; j++) y[j * sy + i] = 2 * x[j * sx + i];",
        "if (i < c) for (int j = 0; j < n; j++) y[i * sy + j] = 2 * x[i * sx + j];",
        "for (int r = 0; r < c; r++) for (int j = i; j < n; j += blockDim.x) y[r * sy + j] = 2 * x[r * sx + j];",
        "if (i < n) { y[i] = 2 * x[i]; y[n + i] = 2 * x[n + i]; y[2 * n + i] = 2 * x[2 * n + i]; }",
        "for (int j = i * 4; j < 15; j += gridDim.x * 128) for (int k = 0; k < 4; k++)"
        "  if (j + k < 15) y[j + k] = 2 * x[j + k];",
        "for (size_t r = 0; r < c; r++) for (size_t j = i; j < n; j += blockDim.x) y[r * n + j] = 2 * x[r * n + j];",
        "for (int j = i * 4; j < c * n; j += 128) for (int k = j; k < j + 4; k++) if (k < 15) y[k] = 2 * x[k];",
        """for (int j = i; j < n / 2; j += 32) for (int r = 0; r < c; r++) {
             float low = x[r * n + j], high = x[r * n + j + n / 2];
             y[r * n + j] = 2 * low, y[r * n + j + n / 2] = 2 * high;
           }
           if (i == 31) y[4] = 8, y[9] = 18, y[14] = 28;""",
        """__shared__ float s[32];
           for (int r = blockIdx.x; r < c; r += gridDim.x) {
             int t = threadIdx.x;
             if (t < n) s[n - 1 - t] = x[r * n + t];
             __syncthreads();
             if (t < n) y[r * n + n - 1 - t] = 2 * s[t];
             __syncthreads();
           }""",
    ],
)
def test_an_array_may_be_input_and_output(converted, body):
    launch = kernel_of(converted, "const float* x, float* y, int c, int n, int sx, int sy", body)
    x = converted.array(range(15))
    launch(1, 32, x, x, 3, 5, 5, 5)
    assert x.read().tolist() == list(range(0, 30, 2))


@pytest.mark.parametrize(
    ("body", "strides"),
    [
        ("if (i == 0) for (int j = 0; j < 4; j++) y[j + 1] = x[j];", (0, 0)),
        ("if (i == 0) for (int j = 0; j < 4; j++) y[j * sy] = x[j * sx] + 1;", (0, 0)),
        ("if (i == 0) for (int j = 0; j < 4; j++) y[j * sy] = x[j * sx] + 1;", (1, 2)),
        ("y[i] = 1; __syncthreads(); y[32 + i] = x[31 - i];", (0, 0)),
    ],
)
def test_a_read_that_would_see_a_write_never_gets_a_stale_copy(converted, body, strides):
    launch = kernel_of(converted, "const float* x, float* y, int sx, int sy", body)
    x = converted.array(range(64))
    with pytest.raises(ValueError, match="overlap"):
        launch(1, 32, x, x, *strides)


def test_parts_of_one_allocation_may_be_input_and_output(converted):
    launch = kernel_of(converted, "const float* x, float* y, int n", "if (i < n) y[i] = x[i] + 10;")
    for part in (lambda whole: whole[:3], lambda whole: whole):
        memory = converted.array(range(6))
        launch(1, 32, part(memory), memory[3:], 3)
        assert memory.read().tolist() == [0, 1, 2, 10, 11, 12]


def test_a_block_may_shift_an_array_in_place(converted):
    launch = kernel_of(converted, "const float* x, float* y", "float v = x[i]; __syncthreads(); y[i] = v;")
    memory = converted.array(range(33))
    launch(1, 32, memory[:32], memory[1:])
    assert memory.read().tolist() == [0, *range(32)]


@pytest.mark.parametrize(
    ("body", "shift", "expected"),
    [
        ("a[2 * i] = 1; b[2 * i + 1] = 2;", 0, [1, 2, 1, 2]),
        ("a[2 * i] = 1; b[2 * i] = 2;", 1, [1, 2, 1, 2]),
        ("a[i] = 1; b[n + i] = 2;", 0, [1, 1, 2, 2]),
        ("a[i] = 1; b[i] = 2;", 0, [2, 2, 0, 0]),
        ("b[i] = 2; a[i] = 1;", 0, [1, 1, 0, 0]),
        ("atomicAdd(a + i, 1); atomicAdd(b, 2);", 0, [5, 1, 0, 0]),
    ],
)
def test_two_outputs_may_share_an_array(converted, body, shift, expected):
    launch = kernel_of(converted, "float* a, float* b, int n", f"if (i < n) {{ {body} }}")
    memory = converted.array([0] * 4)
    launch(1, 32, memory, memory[shift:], 2)
    assert memory.read().tolist() == expected


@pytest.mark.parametrize(
    ("body", "copies"),
    [
        ("if (i < n) y[i] = 2 * x[i];", False),
        ("if (i < n) y[i] += x[i];", False),
        ("if (i < n) { float v = x[i]; y[i] = 2 * v; z[i] = v; }", True),
        ("float v = x[n - 1 - i]; __syncthreads(); y[i] = 2 * (n - 1 - v);", True),
    ],
)
def test_in_place_use_is_copied_only_where_an_element_may_be_needed_after_it_is_overwritten(converted, body, copies):
    launch = kernel_of(converted, "const float* x, float* y, float* z, int n", body)
    x, z = converted.array(range(32)), converted.array([0] * 32)
    before = len(x.gpu.allocations)
    launch(1, 32, x, x, z, 32)
    assert x.read().tolist() == list(range(0, 64, 2))
    # A faithful tile of 32 lanes is held by several threads.
    has_copy = any(allocation.nbytes == x.nbytes for allocation in x.gpu.allocations[before:])
    assert has_copy == (copies or converted.form == "faithful")


def test_autograd_is_told_of_writes(converted):
    x, y = converted.array([1]), converted.array([0])
    kernel_of(converted, "const float* x, float* y", "if (i == 0) *y = *x;")(1, 32, x, y)
    versions = [getattr(each, "_version", None) for each in (x, y)]
    assert versions == ([0, 1] if converted.library.__name__ == "torch" else [None, None])


def test_a_small_tile_is_held_where_its_array_is_overwritten(converted):
    """On a GPU, tileiras would load it again for the second store, and find the sums. See gpu/harness/pytorch.py."""
    module = converted.module("""
      __global__ void k(float* x, float* y, int n) {
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
          float sum = x[blockIdx.x * n + i] + y[blockIdx.x * n + i];
          x[blockIdx.x * n + i] = sum, y[blockIdx.x * n + i] = -sum;
        }
      }""")
    x, y = converted.array([-0.0, np.nan, 3, 4]), converted.array([-0.0, 1, 1, 1])
    module.launch_k(2, 32, x, y, 2)
    np.testing.assert_equal([x.read().tolist(), y.read().tolist()], [[-0.0, np.nan, 4, 5], [0.0, np.nan, -4, -5]])
    assert converted.form == "faithful" or "read_once(" in inspect.getsource(module.k._pyfunc)
