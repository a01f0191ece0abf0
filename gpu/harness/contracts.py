"""Checks what emitted launchers promise about their arguments, with real PyTorch tensors and CuPy arrays.

usage: python3 contracts.py MODULE.py...     where each module is a conversion of contracts.cu
"""

import contextlib
import importlib
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Launchers = dict[str, Any]

SLOT_BYTES = 1 << 17
GUARD_BYTES = 1 << 12
GUARD_VALUE = 0x5B
TOLERANCES = {"float32": 1e-6, "float16": 2e-3, "bfloat16": 1.6e-2, "int32": 0}


def encode(values: Any, dtype: str) -> Bytes:
    if dtype != "bfloat16":
        return np.asarray(values, dtype).reshape(-1).view(np.uint8)
    return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16).view(np.uint8)


def decode(data: Bytes, dtype: str) -> NDArray[np.float64]:
    if dtype == "bfloat16":
        return (data.view(np.uint16).astype(np.uint32) << 16).view(np.float32).astype(np.float64)
    return data.view(dtype).astype(np.float64)


def product(A: Any, B: Any, C: Any, M: int, N: int, K: int) -> Any:
    return np.concatenate([(A[: M * K].reshape(M, K) @ B[: K * N].reshape(K, N)).ravel(), C[M * N :]])


@dataclass(frozen=True)
class Kernel:
    grid: tuple[int, ...]
    block: tuple[int, ...]
    dtype: str
    arrays: dict[str, int]  # The lengths. The last is the one that it writes.
    scalars: dict[str, Any]
    result: Callable[..., Any]


KERNELS = {
    "shift": Kernel(
        (40,), (128,), "float32", {"x": 5001, "bias": 5001, "y": 5001}, {"n": 5001},
        lambda x, bias, y, n: np.concatenate([(2 * x + (1 if bias is None else bias))[:n], y[n:]]),
    ),
    "scale": Kernel(
        (40,), (128,), "bfloat16", {"x": 5001, "y": 5001}, {"factor": 1.7, "n": 5001},
        lambda x, y, factor, n: factor * x,
    ),
    "product": Kernel(
        (9, 9), (16, 16), "float16", {"A": 136 * 72, "B": 72 * 136, "C": 136 * 136}, {"M": 136, "N": 136, "K": 72},
        product,
    ),
    "rectify": Kernel(
        (8,), (128,), "float32", {"x": 5000, "y": 5000}, {"rows": 5, "n": 1000}, lambda x, y, rows, n: np.maximum(x, 0),
    ),
    "add_up": Kernel((40,), (128,), "int32", {"x": 5001, "sum": 1}, {"n": 5001}, lambda x, sum, n: sum + x[:n].sum()),
}  # fmt: skip


@dataclass(frozen=True)
class Check:
    kernel: str
    values: dict[str, Any] = field(default_factory=dict)  # Other scalars, and None for an array.
    within: dict[str, str] = field(default_factory=dict)  # Arrays that lie in another's memory.
    offsets: dict[str, int] = field(default_factory=dict)  # In elements, from an aligned address.
    block: tuple[int, ...] | None = None
    stream: str = ""  # Not the default stream, but another that is "passed" or made "current".
    raises: str = ""  # A part of the ValueError's message, if the launcher must refuse.
    may_run: bool = False  # The original has a race, so the launcher need not notice.


CHECKS = {
    "in_place": Check("shift", within={"x": "y"}),
    "in_place_on_stream": Check("shift", within={"x": "y"}, stream="passed"),
    "in_place_loop": Check("rectify", within={"x": "y"}),
    "same_inputs": Check("shift", within={"bias": "x"}),
    "partial_overlap": Check("shift", within={"x": "y"}, offsets={"x": 8}, raises="overlap", may_run=True),
    "wrong_block": Check("add_up", block=(64,), raises="block"),
    "another_block": Check("shift", block=(300,)),
    "none": Check("shift", {"bias": None}),
    "none_untested": Check("shift", {"x": None}, raises="None"),
    "passed_stream": Check("add_up", stream="passed"),
    "current_stream": Check("add_up", stream="current"),
    "no_elements": Check("shift", {"n": 0}),
    "nothing_to_add": Check("add_up", {"n": 0}),
    "no_depth": Check("product", {"K": 0}),
    "no_rows": Check("product", {"M": 0}),
    "aligned_product": Check("product"),
    "odd_offsets": Check("shift", offsets={"x": 1, "y": 3}),
    "odd_offset_sum": Check("add_up", offsets={"x": 1}),
    "odd_offset_product": Check("product", offsets={"A": 1, "B": 3, "C": 5}),
    "bfloat16": Check("scale"),
    "bfloat16_in_place": Check("scale", within={"y": "x"}),
}


class Library:
    """PyTorch or CuPy."""

    def __init__(self, name: str) -> None:
        self.module, self.is_torch = importlib.import_module(name), name == "torch"

    def upload(self, data: NDArray[Any]) -> Any:
        return self.module.from_numpy(data).cuda() if self.is_torch else self.module.asarray(data)

    def download(self, memory: Any) -> NDArray[Any]:
        self.wait()
        return np.asarray(memory.cpu() if self.is_torch else memory.get())

    def view(self, memory: Any, place: slice, dtype: str) -> Any:
        return memory[place].view(getattr(self.module, dtype) if self.is_torch else dtype.replace("bfloat", "uint"))

    def transposed(self, matrix: Any) -> Any:
        """With the same values, in column-major order where an accessor allows that."""
        return matrix.T.contiguous().T if self.is_torch else matrix

    def wait(self) -> None:
        (self.module.cuda if self.is_torch else self.module.cuda.Device()).synchronize()

    def launch_late(self, launch: Callable[..., None], memory: Any, start: Bytes, is_passed: bool) -> None:
        """The inputs arrive late on a stream of their own, so a kernel launched on any other reads something else."""
        cuda = self.module.cuda
        stream = cuda.Stream() if self.is_torch else cuda.Stream(non_blocking=True)

        def current() -> Any:
            return cuda.stream(stream) if self.is_torch else stream

        inputs, delay = self.upload(start), self.upload(np.zeros(1 << 28, np.uint8))
        for _ in range(2):  # The first time compiles, which outlasts the delay.
            memory[:] = 0
            self.wait()
            with current():
                for _ in range(200):
                    delay += 1
                memory[:] = inputs
            with contextlib.nullcontext() if is_passed else current():
                launch(stream=stream if is_passed else None)
            self.wait()


def fault_of(check: Check, launchers: Launchers, library: Library) -> str:
    """Empty if the launcher keeps this part of its contract."""
    kernel = KERNELS[check.kernel]
    dtype, names = kernel.dtype, list(kernel.arrays)
    start = np.full(len(names) * SLOT_BYTES, GUARD_VALUE, np.uint8)
    places = {}
    for slot, (name, count) in enumerate(kernel.arrays.items()):
        data = encode(np.random.default_rng(slot).uniform(-9, 9, count), dtype)
        first = names.index(check.within.get(name, name)) * SLOT_BYTES + GUARD_BYTES
        first += check.offsets.get(name, 0) * data.size // count
        places[name] = slice(first, first + data.size)
        start[places[name]] = data

    def arguments(array: Callable[[slice], Any]) -> dict[str, Any]:
        return {name: array(place) for name, place in places.items()} | kernel.scalars | check.values

    memory = library.upload(start)

    def launch(**keywords: Any) -> None:
        values = arguments(lambda place: library.view(memory, place, dtype)).values()
        launchers[f"launch_{check.kernel}"](kernel.grid, check.block or kernel.block, *values, **keywords)

    try:
        library.launch_late(launch, memory, start, check.stream == "passed") if check.stream else launch()
    except ValueError as error:
        return "" if check.raises and check.raises in str(error) else f"the launcher said '{error}'"
    if check.raises and not check.may_run:
        return "the launcher did not raise ValueError"

    after, written = library.download(memory), places[names[-1]]
    wanted = kernel.result(**arguments(lambda place: decode(start[place], dtype)))
    if not np.all(np.abs(decode(after[written], dtype) - wanted) <= TOLERANCES[dtype] * np.abs(wanted).max()):
        return f"{names[-1]} is wrong"
    after[written] = start[written]
    return "" if np.array_equal(after, start) else f"it wrote outside {names[-1]}"


def expect(found: NDArray[Any], wanted: Any) -> None:
    if not np.array_equal(found, wanted):
        raise AssertionError(f"it gave {found}, not {wanted}")


def expect_refusal(part: str, launch: Callable[[], None]) -> None:
    try:
        launch()
    except ValueError as error:
        if part in str(error):
            return
        raise
    raise AssertionError("the launcher did not raise ValueError")


def padding(launchers: Launchers, library: Library) -> None:
    values = np.arange(5009, dtype=np.float32)
    for start in (1, 4):
        y = library.upload(np.zeros(5001, np.float32))
        launchers["launch_stencil"](40, 128, library.upload(values)[start : start + 5001], y, 5001)
        expect(library.download(y), 3 * values[start : start + 5001])


def negative_indices(launchers: Launchers, library: Library) -> None:
    x, at, y, counts = (
        library.upload(np.array(each, np.int32)) for each in (range(10, 18), [-3, 0, 4], [0] * 8, [0] * 8)
    )
    launchers["launch_permute"](1, 128, x[3:5], at, y[3:5], counts[3:5], 3)
    expect(library.download(y), [10, 0, 0, 13, 0, 0, 0, 17])
    expect(library.download(counts), [1, 0, 0, 1, 0, 0, 0, 1])


def wrong_dtype(launchers: Launchers, library: Library) -> None:
    x, at, y, counts = (library.upload(np.zeros(8, dtype)) for dtype in ("i4", "i8", "i4", "i4"))
    expect_refusal(
        "at is int64, but the kernel expects int32", lambda: launchers["launch_permute"](1, 128, x, at, y, counts, 3)
    )


def two_outputs(launchers: Launchers, library: Library) -> None:
    both = library.upload(np.zeros(200, np.int32))
    launchers["launch_interleave"](1, 128, both, both, 100)
    expect(library.download(both), np.outer(np.arange(100), [1, -1]).ravel())


def rounding(launchers: Launchers, library: Library) -> None:
    """The square of 1 + e loses e * e when it is rounded."""
    for name, dtype, e in (("float", "f4", 2.0**-13), ("double", "f8", 2.0**-28), ("half", "f2", 2.0**-6)):
        x, y = (library.upload(np.repeat(each, 128).astype(dtype)) for each in ([1 + e, -1 - 2 * e], [9] * 5))
        launchers[f"launch_round_{name}"](1, 128, x, 1 + e, y)
        expect(library.download(y)[::128], [1 + 2 * e, e * e, e * e, 0, 0])


def variables(launchers: Launchers, library: Library) -> None:
    x, y = library.upload(np.ones(128, np.int32)), library.upload(np.zeros(128, np.int32))
    launchers["launch_accumulate"](1, 128, x)
    expect_refusal("gain is set by the host", lambda: launchers["launch_report"](1, 128, y))
    launchers["launch_report"](1, 128, y, gain=3)
    launchers["launch_accumulate"](1, 128, x)
    launchers["launch_report"](1, 128, y)
    expect(library.download(y), [3 * 256] * 128)
    expect(library.download(launchers["get_symbol"]("total")), [256])


def accessors(launchers: Launchers, library: Library) -> None:
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    x, y = (library.transposed(library.upload(each)) for each in (values, 0 * values))
    launchers["launch_add_column"](2, 128, x, y)
    expect(library.download(y).reshape(2, 3), values + np.arange(3))
    expect_refusal("2 dimensions", lambda: launchers["launch_add_column"](2, 128, library.upload(values[None]), y))


SCENARIOS = [padding, negative_indices, wrong_dtype, two_outputs, rounding, variables, accessors]


def fault_in(scenario: Callable[[Launchers, Library], None], launchers: Launchers, library: Library) -> str:
    try:
        scenario(launchers, library)
    except (AssertionError, ValueError) as error:
        return str(error)
    return ""


def main(modules: list[str]) -> int:
    faults: list[str] = []
    libraries = {name: Library(name) for name in ("torch", "cupy")}
    for module in modules:
        for kind, library in libraries.items():
            launchers = runpy.run_path(module)  # Afresh, since a module keeps its variables.
            found = {name: fault_of(check, launchers, library) for name, check in CHECKS.items()}
            found |= {scenario.__name__: fault_in(scenario, launchers, library) for scenario in SCENARIOS}
            faults += found.values()
            for name, fault in found.items():
                if fault:
                    print(f"{module}, {name}, {kind}: {fault}")
    print(f"{faults.count('')} of {len(faults)} checks passed")
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
