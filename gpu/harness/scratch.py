"""Checks the launches that are large enough for scratch memory: split products, aligned copies and replicated bins.

usage: python3 -m gpu.harness.scratch MODULE.py     where the module is scratch.cu, converted with --block 16x16
"""

import functools
import runpy
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from gpu.harness.contracts import Launchers, Library, fault_in

Operands = Callable[[Any, Any, np.random.Generator], tuple[Any, Any]]

BLOCK = (16, 16)
M, N, K = 841, 839, 385  # The shortest sum that is split, and no size is aligned.


def grid(batch: int = 1, rows: int = M, columns: int = N) -> tuple[int, int, int]:
    return -(-columns // 16), -(-rows // 16), batch


def multiplied(launcher: Any, library: Library, a: Any, b: Any, *more: Any) -> Any:
    shape = (*a.shape[:-2], M, N)
    c = library.upload(np.full(shape, 7, np.float32))
    launcher(grid(*shape[:-2]), BLOCK, library.upload(a), library.upload(b), c, M, N, b.shape[-2], *more)
    return library.download(c).reshape(shape)


def by_loop(a: Any, b: Any) -> Any:
    """What the source computes: a fused multiply-add for each term."""
    total = np.zeros((len(a), b.shape[1]), np.float32)
    for left, right in zip(a.T.astype(np.float64), b.astype(np.float64), strict=True):
        total = (total + np.outer(left, right)).astype(np.float32)
    return total


def spread(x: Any, random: np.random.Generator) -> Any:
    return x * np.exp2(random.uniform(-24, 24, x.shape))


OPERANDS: dict[str, Operands] = {
    "normal": lambda a, b, _: (a, b),
    "positive": lambda a, b, random: (random.random(a.shape), random.random(b.shape)),
    "wide_range": lambda a, b, random: (spread(a, random), spread(b, random)),
    "cancelling": lambda a, b, _: (np.tile(a[:, :193], 2)[:, :K], np.vstack([b[:193], -b[:192]])),
}


def errs_less_than_the_loop(operands: Operands, launchers: Launchers, library: Library) -> None:
    random = np.random.default_rng(1)
    a, b = (x.astype(np.float32) for x in operands(random.normal(size=(M, K)), random.normal(size=(K, N)), random))
    exact, scale = a.astype(np.float64) @ b, abs(a).astype(np.float64) @ abs(b)
    ours, loop = (
        abs(c - exact) / scale for c in (multiplied(launchers["launch_product"], library, a, b), by_loop(a, b))
    )
    for measure in (np.max, np.linalg.norm):
        assert measure(ours) <= measure(loop), f"the error is {measure(ours):.2e}, and the loop's {measure(loop):.2e}"


def whole_numbers(shape: tuple[int, ...], dtype: Any = np.float32) -> Any:
    return np.random.default_rng(shape).integers(-100, 100, shape).astype(dtype)


def exact_products(launchers: Launchers, library: Library) -> None:
    a, b = np.random.default_rng(2).normal(size=(M, N)).astype(np.float32), np.eye(N, dtype=np.float32)
    np.testing.assert_array_equal(multiplied(launchers["launch_product"], library, a, b), a)


def values_that_cannot_be_split(launchers: Launchers, library: Library) -> None:
    for value in (np.inf, np.nan, 3.4e38, 1e-42):
        a, b = whole_numbers((M, K)), np.eye(K, N, dtype=np.float32)
        b[K - 1, N - 1], a[:, K - 1] = value, np.arange(M) % 2
        with np.errstate(invalid="ignore"):
            expected = (a.astype(np.float64) @ b).astype(np.float32)
        np.testing.assert_array_equal(multiplied(launchers["launch_product"], library, a, b), expected)


def batches_of_transposed_operands(launchers: Launchers, library: Library) -> None:
    a, b = whole_numbers((2, K, M)), whole_numbers((2, K, N))
    np.testing.assert_array_equal(multiplied(launchers["launch_batched"], library, a, b), 7 + a.transpose(0, 2, 1) @ b)


def chosen_operands(launchers: Launchers, library: Library) -> None:
    a, b, choices = whole_numbers((2, M, K)), whole_numbers((3, K, N)), np.array([2, 0], np.int32)
    product = multiplied(launchers["launch_chosen"], library, a, b, library.upload(choices))
    np.testing.assert_array_equal(product, a @ b[choices])


def unaligned_halves(launchers: Launchers, library: Library) -> None:
    a, b = whole_numbers((M, K), np.float16), whole_numbers((K, N), np.float16)
    np.testing.assert_array_equal(multiplied(launchers["launch_half_product"], library, a, b), a.astype(np.float32) @ b)


def crowded_bins(launchers: Launchers, library: Library) -> None:
    labels, weights = whole_numbers((M, N), np.int32) % 38 - 1, whole_numbers((N, M))
    counts, totals = library.upload(np.full(40, 5, np.int32)), library.upload(np.full(37, 0.5, np.float32))
    launchers["launch_tally"](grid(), BLOCK, library.upload(labels), library.upload(weights), counts, totals, N, M)
    kept = labels.ravel() >= 0
    np.testing.assert_array_equal(library.download(counts), 5 + np.bincount(labels.ravel()[kept], minlength=40))
    np.testing.assert_array_equal(
        library.download(totals), 0.5 + np.bincount(labels.ravel()[kept], weights.ravel()[kept])
    )


SCENARIOS: dict[str, Callable[[Launchers, Library], None]] = {
    name: functools.partial(errs_less_than_the_loop, operands) for name, operands in OPERANDS.items()
} | {
    scenario.__name__: scenario
    for scenario in (
        exact_products,
        values_that_cannot_be_split,
        batches_of_transposed_operands,
        chosen_operands,
        unaligned_halves,
        crowded_bins,
    )
}


def main(module: str) -> int:
    launchers, faults = runpy.run_path(module), []
    for library in ("torch", "cupy"):
        for name, scenario in SCENARIOS.items():
            faults.append(fault_in(scenario, launchers, Library(library)))
            if faults[-1]:
                print(f"{name}, {library}: {faults[-1]}")
    print(f"{faults.count('')} of {len(faults)} checks passed")
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if sys.argv[1:] else __doc__)
