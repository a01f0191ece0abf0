"""An explicit fma rounds once and `__fmul_rn` is never fused, through cuda.tile's own rewrites."""

import numpy as np
import pytest

TYPES = {"float": np.float32, "double": np.float64, "half": np.float16}

# With a = 1 + e, the square is 1 + 2e + e * e, whose last term is lost when it is rounded.
FUSED = [
    "T p = a * a; out[1] = p; r = FMA(a, a, -p);",
    "r = FMA(a, a, c);",
    "r = FMA(s, s, c);",
    "r = FMA(s, a, c);",
    "r = FMA(T(1 + E), T(1 + E), c);",
    "r = FMA(T(1 + E), a, T(-1 - 2 * E));",
    "r = FMA(a, a, c * x[2]);",
    "for (int k = 0; k < n; ++k) out[threadIdx.x] = r = FMA(a, a, c);",
]
UNFUSED = [
    "r = ADD(MUL(a, a), c);",
    "r = MUL(a, a) + c;",
    "r = ADD(a * a, c);",
    "r = SUB(-c, a * a);",
    "r = MUL(s, s) + T(-1 - 2 * E);",
    "T p = n > 0 ? a * a : a; r = ADD(p, c);",
    "r = c; for (int k = 0; k < n; ++k) r = ADD(r, MUL(a, x[k + 3]));",
]
NAMES = {
    "float": ("fmaf", "__fadd_rn", "__fsub_rn", "__fmul_rn", 13),
    "double": ("fma", "__dadd_rn", "__dsub_rn", "__dmul_rn", 28),
    "half": ("__hfma", "__hadd_rn", "__hsub_rn", "__hmul_rn", 6),
}


def results(converted, kind, statements):
    """What each statement leaves in `r`, in units of e * e."""
    *functions, bits = NAMES[kind]
    source = "#include <cuda_fp16.h>\n"
    for name, meaning in zip(("T", "E", "FMA", "ADD", "SUB", "MUL"), (kind, f"0x1p-{bits}", *functions), strict=True):
        source += f"#define {name} {meaning}\n"
    for at, statement in enumerate(statements):
        source += f"""__global__ void k{at}(const T* x, const T* all, T s, int n, T* out) {{
          T a = all[threadIdx.x], c = all[threadIdx.x + 32], r = a; {statement} out[threadIdx.x + 32] = r; }}\n"""
    module, e, dtype = converted.module(source), 2.0**-bits, TYPES[kind]
    x, values = converted.array([0, 0, 1, 1 + e], dtype), converted.array([1 + e] * 32 + [-1 - 2 * e] * 32, dtype)
    found = {}
    for at, statement in enumerate(statements):
        out = converted.array([9] * 64, dtype)
        getattr(module, f"launch_k{at}")(1, 32, x, values, 1 + e, 1, out)
        found[statement] = float(out.read()[40]) / (e * e)
    return found


@pytest.mark.parametrize("kind", TYPES)
def test_an_fma_rounds_once(converted, kind):
    assert results(converted, kind, FUSED) == dict.fromkeys(FUSED, 1)


@pytest.mark.parametrize("kind", TYPES)
def test_an_operation_that_names_its_rounding_is_not_fused(converted, kind):
    assert results(converted, kind, UNFUSED) == dict.fromkeys(UNFUSED, 0)


def test_ptx_rounds_as_written(converted):
    product = 'asm("mul.rn.f32 %0, %1, %1;" : "=f"(r) : "f"(a)); r += c;'
    total = 'asm("add.rn.f32 %0, %1, %2;" : "=f"(r) : "f"(a * a), "f"(c));'
    fused = 'out[1] = a * a; asm("fma.rn.f32 %0, %1, %1, %2;" : "=f"(r) : "f"(a), "f"(c));'
    assert results(converted, "float", [product, total, fused]) == {product: 0, total: 0, fused: 1}
