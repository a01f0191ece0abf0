"""A launcher takes other blocks than the one that it was converted for, where that cannot change the results."""

import numpy as np
import pytest

THREAD = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
ROW = "for (int i = threadIdx.x; i < n; i += blockDim.x)"
N, LENGTH = 75, 300


def kernel_of(converted, body):
    source = f"#include <cub/cub.cuh>\n__global__ void k(const int* x, int* y, int n) {{ {body} }}"
    return converted.module(source, 64).launch_k


def results_of(converted, launch, grid, block):
    y = converted.array([0] * LENGTH, np.int32)
    launch(grid, block, converted.array(range(LENGTH), np.int32), y, N)
    return y.read()


def padded(values):
    return np.pad(np.asarray(values), (0, LENGTH - len(values)))


SUM = f"""int sum = 0; {ROW} sum += x[blockIdx.x * n + i];
          __shared__ cub::BlockReduce<int, 512>::TempStorage room; __shared__ int total;
          sum = cub::BlockReduce<int, 512>(room).Sum(sum, blockDim.x);
          if (threadIdx.x == 0) total = sum;
          __syncthreads();"""
X = np.arange(2 * N)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"{ROW} y[blockIdx.x * n + i] += 2 * x[blockIdx.x * n + i];", 2 * X),
        ("for (size_t i = 3 * threadIdx.x + 1; i < n; i += 3 * blockDim.x) y[blockIdx.x * n + i] = 1;", X % 3 == 1),
        (f"int sum = 0; {ROW} sum += x[blockIdx.x * n + i]; atomicAdd(y, sum);", [X.sum()]),
        (f"{SUM} {ROW} y[blockIdx.x * n + i] = total;", np.repeat(X.reshape(2, N).sum(axis=1), N)),
    ],
)
def test_threads_that_share_out_a_row_may_be_any_number(converted, body, expected):
    launch = kernel_of(converted, body)
    for block in 1, 33, 64, 500:
        np.testing.assert_array_equal(results_of(converted, launch, 2, block), padded(expected))
    for block in (8, 8), 1025, 0:
        with pytest.raises(ValueError, match="was converted for blocks of"):
            results_of(converted, launch, 2, block)


def test_a_reduction_bounds_the_block(converted):
    with pytest.raises(ValueError, match="up to 512 threads"):
        results_of(converted, kernel_of(converted, SUM + "*y = total;"), 1, 513)


@pytest.mark.parametrize(("grid", "block"), [(1, 75), (3, 33), (1, 1000), (2, 20), (16, 4)])
def test_only_the_number_of_threads_matters_to_an_elementwise_kernel(converted, grid, block):
    count = min(N, grid * block)
    for body in "if (i < n) y[i] = x[i] + 1;", "if (n <= i) return; y[i] = x[i] + 1;":
        launch = kernel_of(converted, THREAD + body)
        np.testing.assert_array_equal(results_of(converted, launch, grid, block), padded(range(1, count + 1)))
    launch = kernel_of(converted, THREAD + "for (; i < n; i += gridDim.x * blockDim.x) y[i] += x[i] + 1;")
    np.testing.assert_array_equal(results_of(converted, launch, grid, block), padded(range(1, N + 1)))


def test_threads_are_never_added_where_they_would_have_work(converted):
    unguarded = kernel_of(converted, THREAD + "y[i] = 1;")
    assert results_of(converted, unguarded, 4, 48).sum() == 192
    with pytest.raises(ValueError, match="must fill whole blocks of 64"):
        results_of(converted, unguarded, 3, 48)
    reading_n = kernel_of(converted, THREAD + "if (2 * i < n) y[i] = n;")
    np.testing.assert_array_equal(results_of(converted, reading_n, 1, 38), padded([N] * 38))
    with pytest.raises(ValueError, match="must cover the data"):
        results_of(converted, reading_n, 1, 37)
    for guard in "if (i > 0 && i < n - 1)", "if (i < 1 || i >= n - 1) return;":
        inner = kernel_of(converted, THREAD + guard + "y[i] = 1;")
        np.testing.assert_array_equal(results_of(converted, inner, 2, 37), padded([0] + [1] * (N - 2)))
    counting = kernel_of(converted, THREAD + "if (i < n) y[i] = gridDim.x * blockDim.x;")
    assert results_of(converted, counting, 4, 32)[0] == 128
    with pytest.raises(ValueError, match="must fill whole blocks"):
        results_of(converted, counting, 3, 32)


def test_each_axis_is_regrouped_by_itself(converted):
    source = """__global__ void k(int* y, int w, int h) {
      int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
      if (column < w && row < h) y[row * w + column] = 100 * row + column; }"""
    y = converted.array([0] * 35, np.int32)
    converted.module(source, "8x4").launch_k((3, 1), (3, 5), y, 7, 5)
    assert y.read().tolist() == [100 * row + column for row in range(5) for column in range(7)]


def test_a_kernel_whose_results_depend_on_its_block_takes_no_other(converted):
    bodies = [
        THREAD + "y[i] = threadIdx.x;",
        THREAD + "y[i] = blockIdx.x;",
        THREAD + "y[i] = blockDim.x;",
        "y[blockIdx.x * 64 + threadIdx.x] = 1;",
        "y[2 * blockIdx.x * blockDim.x + threadIdx.x] = 1;",
        THREAD + "y[i] = __shfl_xor_sync(~0u, x[i], 1);",
        THREAD + "__shared__ int s; if (i % 64 == 0) s = i; __syncthreads(); y[i] = s;",
        f"{ROW} y[i] = threadIdx.x;",
        f"{ROW} y[i + 64] = y[i];",
        f"{ROW} y[x[i]] += 1;",
        f"{ROW} {{ if (x[i] == 3) break; y[i] = 1; }}",
        f"int sum = 0; {ROW} y[i] = sum += x[i];",
        f"int sum = 1; {ROW} sum += x[i]; atomicAdd(y, sum);",
        f"int sum = 0; {ROW} sum = 2 * sum + x[i]; atomicAdd(y, sum);",
        f"int sum = 0; {ROW} sum += x[i]; atomicMax(y, sum);",
        f"int sum = 0; {ROW} sum += x[i]; if (threadIdx.x == 0) *y = sum;",
        f"int last = 0; {ROW} last = x[i]; atomicAdd(y, last);",
        f"{ROW} y[i + 1] = 1; atomicAdd(y, 1);",
        f"{ROW} if (threadIdx.x == 0) y[i] = 1;",
        "for (int i = threadIdx.x; i < n; i += 2 * blockDim.x) y[i] = 1;",
        "for (int i = threadIdx.x; i < n; i += blockDim.x + 1) y[i] = 1;",
        SUM.replace("sum, blockDim.x", "sum, 32") + "*y = total;",
        SUM.replace("int sum = 0", "int sum = 1") + "*y = total;",
    ]
    kernels = [f"__global__ void k{at}(const int* x, int* y, int n) {{ {body} }}" for at, body in enumerate(bodies)]
    module = converted.module("#include <cub/cub.cuh>\n" + "\n".join(kernels), 64)
    for at in range(len(bodies)):
        with pytest.raises(ValueError, match=r"blocks of \(64, 1, 1\), not"):
            results_of(converted, getattr(module, f"launch_k{at}"), 2, 32)
