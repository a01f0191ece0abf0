"""The helpers that emitted launchers call, on stand-in arrays and with a `ct.launch` that only records."""

import importlib.util
import re
import struct
import sys
import types
from pathlib import Path

import cuda.tile as ct
import numpy as np
import pytest
from fake_libraries import BESIDE, Gpu, fake_cupy, fake_torch

RUNTIME = Path(__file__).parents[2] / "resources" / "launcher" / "runtime.py"


@pytest.fixture
def rt():
    spec = importlib.util.spec_from_file_location("runtime", RUNTIME)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def gpu():
    return Gpu(1 << 20)


@pytest.fixture(params=[fake_torch, fake_cupy])
def library(request, gpu, monkeypatch):
    module = request.param(gpu)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module


@pytest.fixture
def launches(gpu, monkeypatch):
    seen = []
    monkeypatch.setattr(ct, "launch", lambda stream, grid, *_: seen.append((stream, grid, gpu.device)))
    return seen


def floats(library, count):
    return library.array(np.arange(count, dtype=np.float32))


def test_grids_are_ints_or_sequences(rt):
    assert rt._dim3(5) == rt._dim3(np.int64(5)) == rt._dim3([5]) == (5, 1, 1)
    assert rt._dim3((2, np.int32(3))) == (2, 3, 1)
    for wrong in [(), (1, 1, 1, 1), 2**31, (1, 65536)]:
        with pytest.raises(ValueError, match="grid"):
            rt._dim3(wrong)


def test_integers_are_converted_as_in_c(rt):
    assert rt._integer("n", -2.9) == -2
    assert type(rt._integer("n", np.uint8(7))) is int
    assert rt._integer("n", True) == 1
    assert rt._integer("n", -(2**63), bits=64) == -(2**63)
    assert rt._signed(rt._integer("n", 2**32 - 1, signed=False), 32) == -1
    assert rt._signed(2**63 - 1, 64) == 2**63 - 1
    assert rt._boolean("b", 0.5) == rt._boolean("b", np.True_) == 1


@pytest.mark.parametrize(
    ("value", "bits", "signed"),
    [(2**31, 32, True), (-1, 32, False), (256, 8, False), (-129, 8, True), (np.nan, 32, True), (np.inf, 64, True)],
)
def test_an_integer_outside_its_type_is_refused(rt, value, bits, signed):
    with pytest.raises(ValueError, match=r"n = .* does not fit"):
        rt._integer("n", value, bits, signed)


def test_only_numbers_are_scalars(rt, library):
    for wrong in ["3", None, np.zeros(2), floats(library, 1)]:
        with pytest.raises(ValueError, match="a must be a number"):
            rt._number("a", wrong)


def test_floats_keep_their_bits(rt):
    assert rt._double_bits("a", -0.1) == struct.unpack("<q", struct.pack("<d", -0.1))[0]
    values = [0.0, -0.0, 2049.0, 65519.0, 65520.0, -np.inf, 2**-25, 1e-46, 1e39]
    values += (np.random.default_rng(0).normal(size=500) * np.logspace(-10, 6, 500)).tolist()
    with np.errstate(over="ignore"):
        for value in values:
            assert rt._float_bits("a", value, "float16") == np.float16(value).view(np.uint16)
            assert rt._float_bits("a", value, "float32") == np.float32(value).view(np.uint32)
    assert rt._float_bits("a", 1 + 2**-8 + 2**-30, "bfloat16") == 0x3F81
    assert rt._float_bits("a", 1e9, "float8_e4m3fn") == 0x7E


def test_bytes_are_viewed_as_the_kernel_needs(rt, library):
    given = floats(library, 12)
    array = rt._Launch(None).array("x", given)
    flat = rt._flat(array, "uint64").__cuda_array_interface__
    assert (flat["data"][0], flat["typestr"], flat["shape"]) == (given.pointer, "<u8", (6,))
    view = rt._view(array, "float32", (3, 3), (4, 1), offset=1).__cuda_array_interface__
    assert (view["data"][0], view["shape"], view["strides"]) == (given.pointer + 4, (3, 3), (16, 4))
    assert rt._view(array, "float32", (-5, 99), (1, 1), offset=99).__cuda_array_interface__["shape"] == (0, 99)


@pytest.mark.parametrize(
    ("shape", "strides", "offset", "message"),
    [
        ((13,), (1,), 0, "has 12 elements"),
        ((3, 3), (4, 1), 2, "has 12 elements"),
        ((1,), (1,), -1, "has 12 elements"),
        ((2,), (-1,), 5, "negative stride"),
        ((2**16, 2**16), (2**16, 1), 0, "32-bit"),
    ],
)
def test_a_view_stays_in_its_array(rt, library, shape, strides, offset, message):
    with pytest.raises(ValueError, match=f"x .*{message}"):
        rt._view(rt._Array("x", floats(library, 12)), "float32", shape, strides, offset)


def test_a_view_reaches_into_the_rest_of_its_allocation(rt, library):
    whole = floats(library, 12)
    middle = rt._Array("x", whole.part(16, 16))
    assert rt._view(middle, "float32", (12,), (1,), offset=-4).__cuda_array_interface__["data"][0] == whole.pointer
    for count, offset in [(1, -5), (9, 0)]:
        with pytest.raises(ValueError, match="x has 4 elements"):
            rt._view(middle, "float32", (count,), (1,), offset)


def test_an_empty_view_may_have_any_strides(rt, library):
    view = rt._view(rt._Array("x", floats(library, 12)), "float32", (0, 5), (-5, 1))
    assert view.__cuda_array_interface__["shape"] == (0, 5)


def test_only_a_wide_array_may_have_two_billion_elements(rt, library):
    huge = rt._Array("x", floats(library, 1).part(0, 2**34))
    assert rt._flat(huge, "float32", wide=True).__cuda_array_interface__["shape"] == (2**32,)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [("u4", "int32"), ("i8", "uint64"), ("u1", "float32"), ("i1", "float64"), ("c8", "float32"), ("?", "bool_"),
     ("u2", "bfloat16"), ("u1", "bool_"), ("f8", "")],
)  # fmt: skip
def test_an_array_may_differ_in_sign_or_be_bytes(rt, library, given, wanted):
    assert rt._Launch(None).array("x", library.array(np.zeros(8, given)), wanted).nbytes > 0


@pytest.mark.parametrize(
    ("given", "wanted"),
    [("int64", "int32"), ("float64", "float32"), ("int32", "float32"), ("float16", "bfloat16"), ("bool", "uint32")],
)
def test_an_array_of_another_dtype_is_refused(rt, library, given, wanted):
    with pytest.raises(ValueError, match=f"x is {given}, but the kernel expects {wanted}"):
        rt._Launch(None).array("x", library.array(np.zeros(8, given)), wanted)
    assert rt._Launch(None).array("x", library.array(np.zeros(0, given)), wanted).nbytes == 0


def test_unfit_arrays_are_refused(rt, library):
    x = floats(library, 12)
    for wrong, message in [
        (x.part(0, 16, contiguous=False), "not contiguous"),
        (x.part(2, 16), "not aligned"),
        (x.part(0, 2**33), "32-bit"),
        (np.zeros(4), "on the GPU"),
        (None, "never checks it for null"),
    ]:
        with pytest.raises(ValueError, match=f"x .*{message}"):
            rt._flat(rt._Launch(None).array("x", wrong), "float32")


def test_a_tested_pointer_may_be_none(rt):
    array = rt._Launch(None).array("x", None, optional=True)
    assert rt._flat(array, "float32").__cuda_array_interface__["shape"] == (0,)


def test_any_cuda_array_will_do_and_imports_nothing(rt, launches):
    def foreign(strides):
        interface = {"data": (4096, False), "typestr": "<f4", "shape": (3, 1, 5), "strides": strides}
        return types.SimpleNamespace(__cuda_array_interface__=interface)

    launch = rt._Launch(None)
    assert launch.array("x", foreign(None)).nbytes == launch.array("x", foreign((20, 999, 4))).nbytes == 60
    with pytest.raises(ValueError, match="not contiguous"):
        launch.array("x", foreign((4, 4, 12)))
    launch.run(None, (1,))
    assert launches == [(0, (1,), 0)]
    assert not {"torch", "cupy"} & set(sys.modules)


def test_overlap_is_refused_but_the_same_array_is_copied(rt, library, gpu):
    x, launch = floats(library, 8), rt._Launch(77)
    whole, head, tail, empty = (
        rt._flat(launch.array("x", part), "float32") for part in (x, x.part(0, 16), x.part(16, 16), x.part(4, 0))
    )
    rt._check_apart(head, tail, empty)
    rt._check_apart(whole, head, starts="shifted")
    rt._check_apart(whole, tail, starts="same")
    assert rt._unaliased(launch, head, tail) is head
    for other, starts in [(whole, "any"), (tail, "any"), (head, "same"), (tail, "shifted")]:
        with pytest.raises(ValueError, match="overlaps"):
            rt._check_apart(whole, other, starts=starts)
    copy = rt._unaliased(launch, whole, whole)
    assert copy.pointer != x.pointer
    assert copy.array.owner.read().tobytes() == x.read().tobytes()
    assert gpu.allocations[-1].stream == 77


@pytest.mark.parametrize(("given", "handle"), [(None, 5), (9, 9), (0, 0), ("object", 9)])
def test_memory_and_kernel_are_on_the_arrays_device_and_the_stream(rt, library, gpu, launches, given, handle):
    with gpu.on(1):
        x = floats(library, 4)
    library.current = 5
    launch = rt._Launch(library.stream(9) if given == "object" else given)
    launch.array("x", x)
    assert rt._scratch(launch, "s", "int64", 10).__cuda_array_interface__["shape"] == (10,)
    assert vars(gpu.allocations[-1]) == {"nbytes": 80, "device": 1, "stream": handle}
    assert rt._gate(launch) is rt._gate(launch)
    assert gpu.allocations[-1].device == 1
    assert rt._resident(launch) == 16
    launch.run(None, (3, 2))
    assert launches == [(handle, (3, 2), 1)]
    assert (gpu.device, library.current) == (0, 5)
    with pytest.raises(ValueError, match="y is on GPU 0"):
        launch.array("y", floats(library, 4))


def test_a_grid_that_cutile_cannot_launch_is_refused(rt, launches):
    for tiles in [(2**24,), (1, 1, 65536)]:
        with pytest.raises(ValueError, match="larger than cuTile allows"):
            rt._Launch(None).run(None, tiles)
    assert not launches


def test_a_kernel_is_compiled_for_its_first_sizes_and_then_for_any(rt, monkeypatch):
    def function(width: ct.Constant[int], tile: ct.Constant[int]):
        pass

    kernel = ct.kernel(rt._recompilable(occupancy=3)(function), occupancy=3)
    monkeypatch.setitem(globals(), "function", kernel)

    def launch(_stream, _grid, chosen, arguments):
        if chosen is kernel and arguments[0] == 2**30:
            raise ct.TileValueError("too large")
        assert type(arguments[0]) is int
        seen.append(chosen)

    seen = []
    monkeypatch.setattr(ct, "launch", launch)
    for width in [2**30, *range(9), 0, 2**30]:
        rt._Sized(rt._Launch(None), 0).run(kernel, (1,), width, 4)
    general = seen[0]
    assert seen == [general, *[kernel] * 7, general, general, kernel, general]
    assert list(general._pyfunc.__annotations__) == ["tile"]
    assert general._compiler_options.occupancy == 3


def test_symbols_come_from_the_device_the_host_or_their_initialiser(rt, library):
    def symbol(value, initial=None, dtype="float32"):
        rt._variable.cache_clear()
        return rt._symbol(rt._Launch(None), "c", value, dtype, 8, initial).owner

    on_device, expected = floats(library, 2), np.array([1, 0], np.float32)
    assert symbol(on_device) is on_device
    for value in [[1, 0], ([1.0], [0.0]), expected, np.array([1.0, 0.0]), expected.view(np.uint8), expected.tobytes()]:
        assert symbol(value).read(np.float32).tolist() == [1, 0]
    assert symbol(None, "0000803f").read(np.float32).tolist() == [1, 0]
    assert symbol(-3, dtype="int64").read(np.int64).tolist() == [-3]
    for wrong, message in [(None, "must pass it"), ([1], "needs 8 bytes"), (floats(library, 1), "needs 8 bytes")]:
        with pytest.raises(ValueError, match=f"c.*{message}"):
            symbol(wrong)


def test_each_gpu_has_its_own_variable_which_is_set_up_once(rt, library, gpu):
    def held():
        return rt._symbol(rt._Launch(None), "c", None, "int32", 4, "07").owner

    with pytest.raises(ValueError, match="no launch has used c"):
        rt.get_symbol("c")
    first = held()
    assert held() is rt.get_symbol("c") is first
    assert gpu.waits == [0]
    with gpu.on(1):
        second = held()
    assert (second.index, second.read().tolist()) == (1, [7])
    assert (rt.get_symbol("c", 0), rt.get_symbol("c", 1)) == (first, second)
    with pytest.raises(ValueError, match="several GPUs"):
        rt.get_symbol("c")


def test_results_are_copied_back_after_a_peeled_tile_too(rt, launches):
    launch, seen = rt._Launch(None), []
    launch.afterwards = (lambda _launch: seen.append(len(launches)),)
    view = rt._View(None, 0, ("<f4", (2**22 + 1,), (4,)))
    rt._run_peeled(launch, (view,), None, (4097,), view)
    assert seen[-1] == len(launches) == 2


def test_a_value_from_the_host_goes_where_a_graph_expects_it(rt, library, gpu, monkeypatch):
    def set_to(value):
        return rt._symbol(rt._Launch(None), "c", value, "int32", 4).owner

    modes = []
    driver = types.SimpleNamespace(cuThreadExchangeStreamCaptureMode=modes.append)
    monkeypatch.setattr(rt.ctypes, "CDLL", lambda _name: driver)
    gpu.is_capturing = True
    captured = set_to(1)
    assert {allocation.stream for allocation in gpu.allocations} == set(gpu.waits) == {BESIDE}
    assert len(modes) == 2 * len(gpu.allocations)
    gpu.is_capturing = False
    assert set_to(2) is captured
    assert captured.read().tolist() == [2]


def test_no_private_attribute_of_cutile_is_used():
    attributes = set(re.findall(r"\.(_[a-z]\w*)", RUNTIME.read_text(), re.IGNORECASE))
    assert attributes == {"_C"}  # This one is PyTorch's.
