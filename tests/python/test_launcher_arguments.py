"""What converted kernels do with the arguments that programs give them: dtypes, structs, symbols and None."""

import collections
import types

import numpy as np
import pytest


def test_an_array_has_the_dtype_that_its_pointer_names(converted):
    module = converted.module(
        """
      __global__ void take(const float* x, const int* idx, float* out) { out[threadIdx.x] = x[idx[threadIdx.x]]; }
      __global__ void move(const void* from, int4* to, char* flag) { *to = *(const int4*)from; *flag = 1; }""",
        4,
    )
    x, out = converted.array([10, 20, 30, 40]), converted.array([0] * 4)
    with pytest.raises(ValueError, match="idx is int64, but the kernel expects int32"):
        module.launch_take(1, 4, x, converted.array([3, 2, 1, 0], np.int64), out)
    with pytest.raises(ValueError, match="x is float64, but the kernel expects float32"):
        module.launch_take(1, 4, converted.array([1] * 4, np.float64), converted.array([0] * 4, np.int32), out)
    module.launch_take(1, 4, x.part(0, 16), converted.array([3, 2, 1, 0], np.uint32), out)
    assert out.read().tolist() == [40, 30, 20, 10]
    module.launch_move(1, 4, x, out, converted.array([0], np.int64))
    assert out.read().tolist() == [10, 20, 30, 40]


def test_a_tuple_gives_members_in_their_declared_order(converted):
    module = converted.module(
        """
      struct Quat { float w, x, y, z; };
      struct Base { int count; };
      struct Pose : Base { Quat q; int size[2]; };
      __global__ void k(Pose p, float* out) {
        out[0] = p.count; out[1] = p.q.w; out[2] = p.q.x; out[3] = p.q.z; out[4] = p.size[1];
      }""",
        1,
    )
    by_name = collections.namedtuple("Quat", "x y z w")(2, 3, 4, 1)
    for pose in [
        (7, (1, 2, 3, 4), (5, 6)),
        [7, np.array([1, 2, 3, 4]), [5, 6]],
        {"count": 7, "q": by_name, "size": {1: 6}},
        types.SimpleNamespace(count=7, q={"w": 1, "x": 2, "z": 4}, size=(5, 6)),
    ]:
        out = converted.array([0] * 5)
        module.launch_k(1, 1, pose, out)
        assert out.read().tolist() == [7, 1, 2, 4, 6]
    for wrong, message in [((7, (1, 2, 3), (5, 6)), "p.q.z is missing"), ((7, (1,) * 5, (5, 6)), "p.q has 4 members")]:
        with pytest.raises(ValueError, match=message):
            module.launch_k(1, 1, wrong, out)


def test_an_accessor_takes_only_its_own_rank_and_dtype(converted):
    module = converted.module(
        """
      #include <torch/extension.h>
      __global__ void rowsum(torch::PackedTensorAccessor32<float, 2, torch::RestrictPtrTraits> a, float* out) {
        float s = 0; for (int j = 0; j < a.size(1); ++j) s += a[threadIdx.x][j];
        out[threadIdx.x] = s;
      }
      __global__ void first(torch::PackedTensorAccessor64<float, 1> a, float* out) { *out = a[0]; }""",
        2,
    )
    out = converted.array([0, 0])
    module.launch_rowsum(1, 2, converted.array([[1, 2, 3], [4, 5, 6]]), out)
    assert out.read().tolist() == [6, 15]
    for shape, dtype in [((2, 3, 1), "f4"), ((6,), "f4"), ((2, 3), "f8"), ((2, 12), "u1"), ((2, 3), "i4")]:
        with pytest.raises(ValueError, match="float32"):
            module.launch_rowsum(1, 2, converted.array(np.ones(shape), dtype), out)
    with pytest.raises(ValueError, match="a must have 1 dimensions of float32, not 2"):
        module.launch_first(1, 2, converted.array([[1], [2]]), out)


def test_a_variable_lives_as_long_as_its_module(converted):
    module = converted.module(
        """
      __device__ float total = 0.0f;
      __constant__ float gain = 1.0f;
      __global__ void accumulate(const float* x) { atomicAdd(&total, x[threadIdx.x]); }
      __global__ void normalise(const float* x, float* out) { out[threadIdx.x] = gain * x[threadIdx.x] / total; }
      void run(float g, float* sum) {
        cudaMemcpyToSymbol(gain, &g, sizeof g);
        cudaMemcpyFromSymbol(sum, total, sizeof total);
      }""",
        4,
    )
    x, out = converted.array([1, 2, 3, 4]), converted.array([0] * 4)
    module.launch_accumulate(1, 4, x)
    with pytest.raises(ValueError, match="gain is set by the host"):
        module.launch_normalise(1, 4, x, out)
    module.launch_normalise(1, 4, x, out, gain=5)
    assert out.read().tolist() == [0.5, 1, 1.5, 2]
    module.launch_accumulate(1, 4, x)
    module.launch_normalise(1, 4, x, out)
    assert out.read().tolist() == [0.25, 0.5, 0.75, 1]
    assert module.get_symbol("total").read().tolist() == [20]
    module.launch_accumulate(1, 4, x, total=1)
    assert module.get_symbol("total").read().tolist() == [11]


def test_variables_of_one_name_stay_apart(converted):
    module = converted.module(
        """
      __device__ int n;
      namespace other { __device__ int n = 100; }
      __global__ void a(int* out) { static int n = 10; *out = ++n + "ab"[*out & 1]; }
      __global__ void b(int* out) { static int n = 20; *out = ++n + "cd"[*out & 1]; }
      __global__ void c(int n, int* out) { ::n += n; *out = ++other::n; }""",
        1,
    )
    seen = []
    for launcher in [module.launch_a, module.launch_b, module.launch_a]:
        launcher(1, 1, out := converted.array([0], np.int32))
        seen += out.read().tolist()
    assert seen == [11 + ord("a"), 21 + ord("c"), 12 + ord("a")]
    for _ in range(2):
        module.launch_c(1, 1, 3, out)
    assert [module.get_symbol(name).read().tolist() for name in ("n", "other::n")] == [[6], [102]]


@pytest.mark.parametrize(
    "host",
    [
        "cudaMemcpyToSymbolAsync(gain, p, 4, 0, cudaMemcpyHostToDevice, 0);",
        "cudaGetSymbolAddress((void**)&p, gain);",
        "upload(gain, p);",
        "gain[0] = 2;",
        "CHECK(cudaMemcpyToSymbol(gain, unknown.data(), 4));",
    ],
)
def test_what_the_host_sets_must_be_given(converted, host):
    module = converted.module(f"""
      __managed__ float gain[1] = {{1}};
      template <class T> void upload(const T& symbol, float* p) {{ cudaMemcpyToSymbol(symbol, p, 4); }}
      __global__ void k(float* out) {{ *out = gain[0]; }}
      void run(float* p) {{ {host} }}""")
    with pytest.raises(ValueError, match="gain is set by the host"):
        module.launch_k(1, 32, converted.array([0]))


def test_a_pointer_that_a_flag_turns_off_may_be_none(converted):
    module = converted.module("""
      __global__ void k(const float* x, const float* bias, bool biased, float* y, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] = biased ? x[i] + bias[i] : x[i];
      }""")
    x, y = converted.array([1, 2]), converted.array([0, 0])
    module.launch_k(1, 32, x, None, False, y, 2)
    assert y.read().tolist() == [1, 2]
    with pytest.raises(ValueError, match="x is None"):
        module.launch_k(1, 32, None, None, False, y, 2)
