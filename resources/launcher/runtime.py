"""The helpers that emitted modules end with.

A module gets only the definitions that it uses, and the imports that those use. Two blank lines separate
definitions, and each comes after those that it uses.
"""

import contextlib
import ctypes
import functools
import importlib.util
import math
import operator
import struct
import sys
import types
from collections.abc import Iterator
from typing import Any

import cuda.tile as ct


def sync(gate: Any) -> None:
    """A barrier that cuTile's compiler cannot remove. The mask is never true, so nothing is written."""
    gate.get_raw_memory().atomic_add_offset(0, 0, mask=ct.bid(0) < 0, memory_scope=ct.MemoryScope.BLOCK)


def fma(a: Any, b: Any, c: Any) -> Any:
    """Rounds once. cuTile fuses only a non-constant product with the shape of its sum; `where` ensures both."""
    return ct.where(True, a, c) * b + c


def rounded(product: Any) -> Any:
    """Keeps cuTile from fusing a product into the sum that uses it."""
    return ct.where(True, product, product)


def read_once(tile: Any, threads: int = 256) -> Any:
    """cuTile may load a small tile again after it was overwritten, unless it has passed through a reduction."""
    if ct.static_eval(math.prod(tile.shape) >= threads):
        return tile
    bits = ct.bitcast(tile, ct.static_eval(getattr(ct, f"int{tile.dtype.bitwidth}")))
    return ct.bitcast(ct.max(ct.expand_dims(bits, 0), axis=0), tile.dtype)


def view_of(array: Any, start: Any, shape: Any, strides: Any) -> Any:
    """A strided view of a flat array, counted in elements. Only what is loaded or stored must lie within the array."""
    if array.ndim == 2:  # Elements precede the array; see _flat.
        rest = array.slice(1, array.shape[0] + start, array.shape[1])
    else:
        rest = array.slice(0, start, array.shape[0])
    return ct.Array.from_foreign(rest.foreign_pointer, shape, strides)


def _runtime(constant: Any) -> Any:
    """Hides a constant from cuTile, which would compute with it by Python's rules, not the GPU's."""
    return ct.where(True, constant, constant)


@functools.cache
def _kept_functions() -> list[Any]:
    return []


def _recompilable(**hints: int) -> Any:
    """Keeps a kernel's function and hints, from which its launcher may compile another version."""

    def keep(function: Any) -> Any:
        _kept_functions().append((function, hints))
        return function

    return keep


def _dim3(shape: Any) -> tuple[int, ...]:
    if type(shape) is int and shape < 2**31:
        return shape, 1, 1
    extents = (*shape, 1, 1, 1) if hasattr(shape, "__len__") else (shape, 1, 1, 1)
    if not 3 < len(extents) < 7 or extents[0] >= 2**31 or extents[1] > 65535 or extents[2] > 65535:
        raise ValueError(f"CUDA cannot launch a grid or block of {shape}")
    return operator.index(extents[0]), operator.index(extents[1]), operator.index(extents[2])


def _tile_for(extent: int, most: int) -> int:
    """The smallest power of two that is at least `extent`, capped at `most`."""
    return min(1 << max(extent - 1, 0).bit_length(), most)


def _alignment(size: int) -> int:
    """What cuTile may assume to divide a size. It needs that to vectorise an access that the size bounds."""
    return math.gcd(size, 16)


_ELEMENTS = {
    "int8": ("|i1", 1), "int16": ("<i2", 2), "int32": ("<i4", 4), "int64": ("<i8", 8),
    "uint8": ("|u1", 1), "uint16": ("<u2", 2), "uint32": ("<u4", 4), "uint64": ("<u8", 8),
    "float16": ("<f2", 2), "bfloat16": ("<V2", 2), "float32": ("<f4", 4), "float64": ("<f8", 8),
}  # fmt: skip


def _member(path: str, whole: Any, *places: tuple[int, int], accessor: tuple[int, str] | None = None) -> Any:
    """A member of a struct, such as "p.size.x". `places` has (position, member count) for each step of the path."""
    name, *keys = path.split(".")
    value = whole
    for key, (position, count) in zip(keys, places, strict=True):
        if isinstance(value, dict) and (key in value or position in value):
            value = value[key if key in value else position]
        elif key in ("tensor", "sizes") and getattr(value, "shape", None) and hasattr(value, "itemsize"):
            if accessor and (len(value.shape), value.itemsize) != (accessor[0], _ELEMENTS.get(accessor[1], ("", 1))[1]):
                given = f"{len(value.shape)} of {value.dtype}"
                raise ValueError(f"{name} must have {accessor[0]} dimensions of {accessor[1]}, not {given}")
            value = value if key == "tensor" else tuple(value.shape)
        elif hasattr(value, key) and type(value).__module__ not in ("builtins", "numpy"):
            value = getattr(value, key)
        elif not isinstance(value, dict) and hasattr(value, "__len__") and position < len(value):
            if len(value) > count:
                raise ValueError(f"{name} has {count} members, not {len(value)}")
            value = value[position]
        else:
            raise ValueError(f"{path} is missing: pass a struct as a dict of its members, or as a tuple in order")
        name += f".{key}"
    return value


def _number(name: str, value: Any) -> Any:
    if isinstance(value, (int, float)) or (type(value).__module__ == "numpy" and value.ndim == 0):
        return value
    raise ValueError(f"{name} must be a number, not {type(value).__name__}")


def _integer(name: str, value: Any, bits: int = 32, signed: bool = True) -> int:
    if type(value) is int and 0 <= value < 1 << bits - 1:
        return value
    low = -(1 << bits - 1) if signed else 0
    if not math.isfinite(_number(name, value)) or not low <= int(value) < low + (1 << bits):
        raise ValueError(f"{name} = {value} does not fit in {'' if signed else 'u'}int{bits}")
    return int(value)


def _local_bytes(name: str, size: Any, shared_bytes: int) -> int:
    """Every argument in local or threadgroup memory gets the size of the largest."""
    if size is None and not shared_bytes:
        raise ValueError(f"{name} must be a size in bytes, unless shared_bytes is given")
    return shared_bytes if size is None else max(shared_bytes, _integer(name, size, signed=False))


def _boolean(name: str, value: Any) -> int:
    return int(_number(name, value) != 0)


def _signed(value: int, bits: int) -> int:
    """cuTile takes signed integers only, so an unsigned one is passed as its bits."""
    return value - (value >> bits - 1 << bits)


def _double_bits(name: str, value: Any) -> int:
    """cuTile rounds a Python float to float32, so a double is passed as its bits."""
    return int.from_bytes(struct.pack("<d", float(_number(name, value))), "little", signed=True)


def _float_bits(name: str, value: Any, dtype: str) -> int:
    """The bits of the nearest value of a narrow float type. The 8-bit types saturate, as in CUDA."""
    exponent_bits, fraction_bits, largest = {
        "float32": (8, 23, 0x7F800000),
        "float16": (5, 10, 0x7C00),
        "bfloat16": (8, 7, 0x7F80),
        "float8_e4m3fn": (4, 3, 0x7E),
        "float8_e5m2": (5, 2, 0x7B),
    }[dtype]
    number, sign, bias = float(_number(name, value)), 1 << exponent_bits + fraction_bits, (1 << exponent_bits - 1) - 1
    if math.isnan(number):
        return sign - 1
    magnitude = largest if number else 0
    if number and math.isfinite(number):
        exponent = max(math.frexp(number)[1] - 1, 1 - bias)
        steps = round(math.ldexp(abs(number), fraction_bits - exponent))
        magnitude = min(largest, (exponent + bias - 1 << fraction_bits) + steps)
    return magnitude | sign if math.copysign(1, number) < 0 else magnitude


class _View:
    """An array as cuTile takes it: a typestr, a shape and strides. The kernel is assumed to access only `used`."""

    def __init__(self, array: Any, pointer: int, layout: tuple[Any, ...], used: range = range(0)) -> None:
        self.array, self.pointer, self.layout, self.used = array, pointer, layout, used
        self.__cuda_array_interface__ = {
            "version": 3, "data": (pointer, False), "typestr": layout[0], "shape": layout[1], "strides": layout[2],
        }  # fmt: skip


def _dtype_name(dtype: Any) -> str:
    """The name of a PyTorch dtype or an array-interface typestr. It is empty for a struct."""
    kinds = {"i": "int", "u": "uint", "f": "float", "c": "complex", "b": "bool"}
    if not isinstance(dtype, str):
        return str(dtype).removeprefix("torch.")
    return f"{kinds[dtype[1]]}{8 * int(dtype[2:])}".replace("bool8", "bool") if dtype[1] in kinds else ""


@functools.cache
def _holds(dtype: Any, wanted: str) -> bool:
    """Signedness is ignored, and bytes and structs match any type. CuPy stores bfloat16 as 16-bit integers."""
    given = _dtype_name(dtype).lstrip("u")
    given = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}.get(given, given)
    return given in ("", "int8", wanted.lstrip("u").rstrip("_")) or (given, wanted) == ("int16", "bfloat16")


class _Array:
    """The bytes of a PyTorch tensor, a CuPy array or anything else with a `__cuda_array_interface__`."""

    library: Any = None
    device = pointer = nbytes = 0

    def __init__(self, name: str, owner: Any, dtype: str = "") -> None:
        self.name, self.owner = name, owner
        if getattr(owner, "is_cuda", False):
            self.library, self.device, self.pointer = sys.modules["torch"], owner.get_device(), owner.data_ptr()
            self.nbytes, contiguous, given = owner.nbytes, owner.is_contiguous(), owner.dtype
        elif "cupy" in sys.modules and isinstance(owner, sys.modules["cupy"].ndarray):
            self.library, self.device, self.pointer = sys.modules["cupy"], owner.data.device_id, owner.data.ptr
            self.nbytes, contiguous, given = owner.nbytes, owner.flags.c_contiguous, owner.dtype.str
        elif interface := getattr(owner, "__cuda_array_interface__", None):
            given, strides = interface["typestr"], interface.get("strides")
            self.pointer, self.nbytes, contiguous = interface["data"][0], int(given[2:]), True
            for axis, extent in reversed(list(enumerate(interface["shape"]))):
                contiguous &= extent <= 1 or not strides or strides[axis] == self.nbytes
                self.nbytes *= extent
        elif owner is not None:
            raise ValueError(f"{name} must be a PyTorch tensor or CuPy array on the GPU")
        if self.nbytes and not contiguous:
            raise ValueError(f"{name} is not contiguous")
        if self.nbytes and dtype and not _holds(given, dtype):
            raise ValueError(f"{name} is {_dtype_name(given)}, but the kernel expects {dtype}: cast or .view() it")

    def allocation(self) -> range:
        """The addresses that a pointer to it can reach."""
        start, nbytes = self.pointer, self.nbytes
        if nbytes and hasattr(self.owner, "untyped_storage"):
            start, nbytes = self.owner.untyped_storage().data_ptr(), self.owner.untyped_storage().nbytes()
        elif nbytes and self.library:
            memory, whole = self.owner.data.mem, self.owner if self.owner.base is None else self.owner.base
            start, nbytes = memory.ptr, whole.nbytes if whole.data.ptr == memory.ptr else memory.size
        return range(min(start, self.pointer), max(start + nbytes, self.pointer + self.nbytes))


def _flat(array: _Array, dtype: str, backwards: bool = False, wide: bool = False) -> _View:
    """An array and the rest of its allocation. If n elements precede it, the shape is (n, all): see _rebased."""
    (typestr, size), most, reach = _ELEMENTS[dtype], 2**63 - 1 if wide else 2**31 - 1, array.allocation()
    if array.nbytes // size > most or (array.nbytes and array.pointer % size):
        raise ValueError(f"{array.name} is not aligned for {dtype}, or is too large for 32-bit indices")
    before = min((array.pointer - reach.start) // size, most - array.nbytes // size) if backwards else 0
    count = min(before + (reach.stop - array.pointer) // size, most)
    layout = (typestr, (before, count), (0, size)) if before else (typestr, (count,), (size,))
    return _View(array, array.pointer - before * size, layout, range(array.pointer, array.pointer + array.nbytes))


def _view(array: _Array, dtype: str, shape: Any, strides: Any, offset: int = 0, wide: bool = False) -> _View:
    """A strided view of an array, counted in elements. A negative extent counts as zero."""
    (typestr, size), span, steps, is_unfit = _ELEMENTS[dtype], 1, [*strides], False
    for axis, extent in enumerate(shape):
        if extent <= 0:
            return _View(array, array.pointer, (typestr, tuple(max(each, 0) for each in shape), (size,) * len(shape)))
        span += (extent - 1) * strides[axis]
        steps[axis] *= size
        is_unfit = is_unfit or strides[axis] < 0 or (not wide and (span | extent | strides[axis]) >= 2**31)
    if is_unfit:
        raise ValueError(f"{array.name} needs a negative stride, or is too large for 32-bit indices")
    used = range(array.pointer + offset * size, array.pointer + (offset + span) * size)
    if array.pointer % size:
        raise ValueError(f"{array.name} is not aligned for {dtype}")
    reach = used if offset >= 0 and (offset + span) * size <= array.nbytes else array.allocation()
    if used.start < reach.start or used.stop > reach.stop:
        has = "is None" if array.owner is None else f"has {array.nbytes // size} elements"
        raise ValueError(f"{array.name} {has}, but the kernel accesses elements {offset} to {offset + span - 1}")
    return _View(array, used.start, (typestr, shape, tuple(steps)), used)


def _overlap(a: _View, b: _View, starts: str) -> bool:
    """`starts` is "any", "same" or "shifted": an overlap counts only if the arrays' start addresses are so."""
    if a.used.start >= b.used.stop or b.used.start >= a.used.stop or not a.used or not b.used:
        return False
    interleaves = hasattr(a.array.owner, "interleaves") and a.array.owner.interleaves(b.array.owner)
    return starts in ("any", "same" if a.array.pointer == b.array.pointer else "shifted") and not interleaves


def _check_apart(written: _View, *others: _View, starts: str = "any") -> None:
    for other in others:
        if _overlap(written, other, starts):
            raise ValueError(f"{written.array.name} overlaps {other.array.name}, but the kernel writes to one of them")


def _check_aligned(array: _Array, alignment: int) -> None:
    if array.pointer % alignment:
        raise ValueError(f"{array.name} must be aligned to {alignment} bytes, because the kernel tests its address")


def _current_device(library: Any) -> Any:
    return library.cuda.current_device() if library.__name__ == "torch" else library.cuda.runtime.getDevice()


def _on_device(library: Any, device: int) -> Any:
    return library.cuda.device(device) if library.__name__ == "torch" else library.cuda.Device(device)


def _current_stream(library: Any, device: int) -> Any:
    if library.__name__ != "torch":
        return library.cuda.get_current_stream(device).ptr
    raw = getattr(library._C, "_cuda_getCurrentRawStream", None)  # Microseconds faster than the public API.
    return raw(device) if raw else library.cuda.current_stream(device).cuda_stream


class _Launch:
    """One launch. Its library and device are those of its first array."""

    library: Any = None
    device = 0
    afterwards: tuple[Any, ...] = ()

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def array(self, name: str, value: Any, dtype: str = "", optional: bool = False, written: bool = False) -> _Array:
        if value is None and not optional:
            raise ValueError(f"{name} is None, but the kernel never checks it for null")
        array = _Array(name, value, dtype)
        if self.library is None:
            self.library, self.device = array.library, array.device
        elif array.device != self.device and array.library and array.nbytes:
            raise ValueError(f"{name} is on GPU {array.device}, but the arrays before it are on GPU {self.device}")
        if written and hasattr(array.library, "autograd"):
            array.library.autograd.graph.increment_version(value)
        return array

    def stream_handle(self) -> Any:
        if self.stream is None:
            return _current_stream(self.library, self.device) if self.library else 0
        return operator.index(getattr(self.stream, "cuda_stream", getattr(self.stream, "ptr", self.stream)))

    def run(self, kernel: Any, tiles: tuple[int, ...], *arguments: Any, is_last: bool = True) -> None:
        if tiles[0] >= 2**24 or (len(tiles) > 1 and max(tiles[1:]) > 65535):
            raise ValueError(f"the grid of {tiles} tile blocks is larger than cuTile allows")
        if self.library and _current_device(self.library) != self.device:
            with _on_device(self.library, self.device):
                ct.launch(self.stream_handle(), tiles, kernel, arguments)
        else:
            ct.launch(self.stream_handle(), tiles, kernel, arguments)
        for step in self.afterwards if is_last else ():
            step(self)


def _library(launch: _Launch) -> Any:
    """The library that allocates for a launch. Without a PyTorch or CuPy argument, it is whichever is installed."""
    if launch.library is None:
        names = [name for name in ("cupy", "torch") if name in sys.modules]
        names = names or [name for name in ("cupy", "torch") if importlib.util.find_spec(name)]
        if not names:
            raise ValueError("this kernel needs PyTorch or CuPy to allocate memory")
        library = importlib.import_module(names[0])
        launch.library, launch.device = library, _current_device(library)
    return launch.library


@functools.cache
def _twin(kernel: Any, module: Any = None, plain: tuple[int, ...] = (), **hints: Any) -> Any:
    """A recompilable kernel with other hints, another module for `ct`, or plain integers at the `plain` positions."""
    function, own = getattr(kernel, "source", None) or next(
        source for source in _kept_functions() if source[0].__globals__[source[0].__name__] is kernel
    )
    copy = types.FunctionType(function.__code__, function.__globals__ | ({"ct": module} if module else {}))
    names = [function.__code__.co_varnames[at] for at in plain]
    copy.__annotations__ = {name: kind for name, kind in function.__annotations__.items() if name not in names}
    twin = ct.kernel(copy, **own | hints)
    twin.source = copy, own | hints
    return twin


@functools.cache
def _rebasing_module() -> Any:
    def rebased(access: Any) -> Any:
        def access_from_start(array: Any, index: Any, *operands: Any, **options: Any) -> Any:
            return access(array, (0, index + array.shape[0]) if array.ndim == 2 else index, *operands, **options)

        return access_from_start

    module = types.ModuleType("ct")
    for name, value in vars(ct).items():
        setattr(module, name, rebased(value) if name.startswith(("gather", "scatter", "atomic_")) else value)
    return module


def _rebased(kernel: Any, *views: _View) -> Any:
    """cuTile skips negative indices. If elements precede an array, a copy of the kernel offsets each index."""
    for view in views:
        if len(view.layout[1]) == 2:
            return _twin(kernel, _rebasing_module())
    return kernel


@functools.cache
def _compiled_sizes(_kernel: Any) -> dict[tuple[int, ...], bool]:
    return {}


class _Sized:
    """The arguments at `positions` are faster as constants, but each set takes a second to compile, so only 8 are."""

    def __init__(self, launch: _Launch, *positions: int) -> None:
        self.launch, self.positions = launch, positions

    def run(self, kernel: Any, tiles: tuple[int, ...], *arguments: Any) -> None:
        sizes, compiled = operator.itemgetter(*self.positions)(arguments), _compiled_sizes(kernel)
        if compiled.get(sizes, len(compiled) < 8):
            compiled[sizes] = True
            try:
                return self.launch.run(kernel, tiles, *arguments)
            except ct.TileError:  # For example, a product of sizes may overflow int32.
                compiled[sizes] = False
        return self.launch.run(_twin(kernel, plain=self.positions), tiles, *arguments)


def _run_peeled(launch: Any, views: tuple[_View, ...], kernel: Any, tiles: tuple[int, ...], *arguments: Any) -> Any:
    """cuTile vectorises only if 16 divides a view's length, so the last tile of a long view is launched by itself."""
    (length,) = views[0].layout[1]
    if length % 16 == 0 or length < 2**22:
        return launch.run(kernel, tiles, *arguments)
    cut = (tiles[0] - 1) * _tile_for(ct.cdiv(length, tiles[0]), length)
    for start, count, blocks in (0, cut, tiles[0] - 1), (cut, length - cut, 1):
        parts = {v: _View(v, v.pointer + start * v.layout[2][0], (v.layout[0], (count,), v.layout[2])) for v in views}
        launch.run(kernel, (blocks, *tiles[1:]), *(parts.get(given, given) for given in arguments))
    return None


def _compilable(launcher: Any, *written: str) -> Any:
    """torch.compile cannot trace a launch, so it sees an operator that writes to these arguments."""

    def define(kinds: dict[str, str]) -> str:
        name: str = launcher.__name__ + "_" + str(hash((launcher, *kinds.items())) % 2**63)
        places = [f"{kind.replace('!', f'(a{at}!)')} a{at}" for at, kind in enumerate(kinds.values())]
        sys.modules["torch"].library.custom_op(
            f"tilescope::{name}",
            lambda *values: launcher(**dict(zip(kinds, values, strict=True))),
            mutates_args=[place.split()[1] for place in places if "!" in place],
            schema=f"({', '.join(places)}) -> ()",
        )
        return name

    @functools.wraps(launcher)
    def call(*arguments: Any, **options: Any) -> Any:
        if "torch" not in sys.modules or not sys.modules["torch"].compiler.is_compiling():
            return launcher(*arguments, **options)
        torch, given, kinds = sys.modules["torch"], {**dict(zip(names, arguments, strict=False)), **options}, {}
        for name, value in given.items():
            other = "Scalar[]" if isinstance(value, (tuple, list)) else "str" if isinstance(value, str) else "Scalar?"
            kinds[name] = other if not isinstance(value, torch.Tensor) else "Tensor!" if name in written else "Tensor"
        return getattr(torch.ops.tilescope, define(kinds))(*given.values())

    names = launcher.__code__.co_varnames[: launcher.__code__.co_argcount]
    vars(define)["_dynamo_marked_constant"] = True  # As assume_constant_result does, without importing PyTorch.
    return call


def _template_argument(value: Any) -> Any:
    if value is None or isinstance(value, (int, str)):
        return value
    if hasattr(value, "dtype") or not hasattr(value, "__cuda_array_interface__"):
        dtype = value.__name__ if isinstance(value, type) else getattr(value, "dtype", value)
        return str(dtype).removeprefix("torch.")
    return _dtype_name(value.__cuda_array_interface__["typestr"])


def _itemsize(dtype: str) -> int:
    return _ELEMENTS[dtype][1]


def _instantiation(template: str, known: Any, /, **given: Any) -> Any:
    """A template's arguments. A dtype may be given by an array of it, and None stands for the only one that fits."""
    wanted = tuple(map(_template_argument, given.values()))
    if wanted in known:
        return wanted
    fitting = [one for one in known if all(want in (None, value) for want, value in zip(wanted, one, strict=True))]
    if len(fitting) != 1:
        raise ValueError(f"{template} was converted for ({', '.join(given)}) in {sorted(known)}, and not for {wanted}")
    return fitting[0]


@contextlib.contextmanager
def _on_stream(launch: _Launch, library: Any) -> Iterator[None]:
    """Allocates on the launch's stream, so that the memory is not reused before the kernel has run."""
    handle, device, cuda = launch.stream_handle(), launch.device, library.cuda
    if _current_device(library) == device and _current_stream(library, device) == handle:
        yield
        return
    with _on_device(library, device):
        if library.__name__ == "torch":
            stream = cuda.stream(cuda.ExternalStream(handle, device) if handle else cuda.default_stream(device))
        else:
            stream = launch.stream if hasattr(launch.stream, "ptr") else cuda.ExternalStream(handle)
        with stream:
            yield


def _copy_of(launch: _Launch, view: _View) -> _View:
    library, (typestr, shape, strides) = view.array.library or _library(launch), view.layout
    nbytes = int(typestr[2:])
    for extent, stride in zip(shape, strides, strict=True):
        nbytes += (extent - 1) * stride
    memory = _View(view, view.pointer, ("|u1", (nbytes,), (1,)))
    with _on_stream(launch, library):
        copy = library.as_tensor(memory).clone() if library.__name__ == "torch" else library.asarray(memory).copy()
    array = _Array(view.array.name, copy)
    return _View(array, array.pointer, view.layout)


def _unaliased(launch: _Launch, view: _View, *written: _View, starts: str = "any", in_place: bool = False) -> _View:
    """cuTile does not order accesses to different arrays, so an input that overlaps an output is copied first.

    With `in_place`, the one thread that reads an element also overwrites it, so the very same view needs no copy.
    """
    for output in written:
        is_safe = in_place and view.pointer == output.pointer and view.layout == output.layout
        if not is_safe and _overlap(view, output, starts):
            return _copy_of(launch, view)
    return view


def _accessor(launch: _Launch, name: str, tensor: Any, dtype: str = "", written: bool = False) -> _Array:
    """The kernel takes an accessor's strides from its sizes, so a tensor with other strides is copied in and out."""
    if not getattr(tensor, "is_cuda", False) or tensor.is_contiguous():
        return launch.array(name, tensor, dtype, written=written)
    given = tensor.detach()
    torch = launch.array(name, given.new_empty(0)).library
    with _on_stream(launch, torch):
        copy = given.contiguous()

    def copy_back(done: _Launch) -> None:
        with _on_stream(done, torch):
            given.copy_(copy)

    launch.afterwards += (copy_back,) if written else ()
    return launch.array(name, copy, dtype)


def _allocate(library: Any, device: int, nbytes: int, zeroed: bool = False) -> tuple[Any, int]:
    make = library.zeros if zeroed else library.empty
    if library.__name__ == "torch":
        tensor = make(nbytes, dtype=library.uint8, device=device)
        return tensor, tensor.data_ptr()
    array = make(nbytes, dtype=library.uint8)
    return array, array.data.ptr


def _scratch(launch: _Launch, name: str, dtype: str, count: int) -> _View:
    if count >= 2**31:
        raise ValueError(f"the scratch array {name} would need 2**31 elements or more")
    library, (typestr, size), count = _library(launch), _ELEMENTS[dtype], max(count, 0)
    with _on_stream(launch, library):
        return _View(*_allocate(library, launch.device, count * size), (typestr, (count,), (size,)))


def _is_capturing(launch: _Launch) -> bool:
    library = _library(launch)
    if library.__name__ != "torch":
        return bool(library.cuda.runtime.streamIsCapturing(launch.stream_handle()))
    with _on_stream(launch, library):
        return bool(library.cuda.is_current_stream_capturing())


def _spare(launch: _Launch, nbytes: int, zeroed: bool = False) -> tuple[Any, int] | None:
    """Scratch memory that only makes a launch faster, or None if it cannot be had."""
    with contextlib.suppress(Exception):  # There may be no library, or no memory.
        library = _library(launch)
        # CuPy would reuse the memory while a graph still points to it.
        if library.__name__ == "torch" or not library.cuda.runtime.streamIsCapturing(launch.stream_handle()):
            with _on_stream(launch, library):
                return _allocate(library, launch.device, nbytes, zeroed)
    return None


class _Rows:
    """Copies of a window of up to three dimensions, as 16-bit elements in rows that are aligned for TMA."""

    def __init__(self, launch: _Launch, window: _View, count: int) -> None:
        self.launch, self.window, self.count, self.shape = launch, window, count, window.layout[1]
        self.given = window.layout[2]
        self.axes = sorted(range(len(self.shape)), key=lambda axis: -self.given[axis])
        self.strides, self.nbytes = [0] * len(self.shape), 2
        for axis in reversed(self.axes):
            self.strides[axis], self.nbytes = self.nbytes, ct.cdiv(self.nbytes * self.shape[axis], 128) * 128
        self.memory = _spare(launch, count * self.nbytes) if self.nbytes < 2**32 and min(self.given) > 0 else None

    def fill(self, kernel: Any, typestr: str, *more: Any) -> list[_View]:
        """Runs a kernel on the window and the copies, all in three dimensions with the contiguous one last."""
        assert self.memory

        def ordered(sizes: Any, outer: int) -> tuple[int, ...]:
            return (outer,) * (3 - len(self.axes)) + tuple(sizes[axis] for axis in self.axes)

        (owner, first), shape = self.memory, ordered(self.shape, 1)
        starts, width = range(first, first + self.count * self.nbytes, self.nbytes), _tile_for(shape[2], 2048)
        source = _View(None, self.window.pointer, (self.window.layout[0], shape, ordered(self.given, 128)))
        copies = [_View(None, start, (typestr, shape, ordered(self.strides, 128))) for start in starts]
        tiles = (shape[0] * ct.cdiv(shape[1], 2048 // width) * ct.cdiv(shape[2], width),)
        self.launch.run(kernel, tiles, source, *copies, *more, width, is_last=False)
        return [_View(owner, start, (typestr, self.shape, tuple(self.strides))) for start in starts]


def _load_rows(source: Any, width: Any) -> Any:
    """This block's tile of a `_Rows` kernel, and its index."""
    rows, columns = ct.cdiv(source.shape[1], 2048 // width), ct.cdiv(source.shape[2], width)
    index = (ct.bid(0) // columns // rows, ct.bid(0) // columns % rows, ct.bid(0) % columns)
    return ct.load(source, index, (1, 2048 // width, width), padding_mode=ct.PaddingMode.ZERO, allow_tma=False), index


@ct.kernel
def _copy_rows(source: Any, copy: Any, width: ct.Constant[int]) -> None:
    tile, index = _load_rows(source, width)
    ct.store(copy, index, tile, allow_tma=False)


def _aligned(launch: _Launch, window: _View, work: int) -> _View:
    """An operand of `work` multiply-adds, or a copy of it if that lets a large product use TMA."""
    typestr, shape, strides = window.layout
    is_aligned = window.pointer % 16 == 0 and all(stride == 2 or stride % 16 == 0 for stride in strides)
    if is_aligned or work < max(2**28, 128 * math.prod(shape)):
        return window
    rows = _Rows(launch, window, 1)
    return rows.fill(_copy_rows, typestr)[0] if rows.memory else window


@ct.kernel
def _split_rows(source: Any, high: Any, mid: Any, low: Any, inexact: Any, width: ct.Constant[int]) -> None:
    rest, index = _load_rows(source, width)
    size = ct.abs(rest)
    # In this range the three parts are exact, and no product of parts overflows or loses bits to underflow.
    if ct.min(((size == 0) | ((size > 2.0**-50) & (size < 2.0**50))).astype(ct.int32)) == 0:
        ct.scatter(inexact, 0, 1)
    for plane in ct.static_iter((high, mid, low)):
        part = rest.astype(ct.bfloat16)
        ct.store(plane, index, ct.bitcast(part, ct.int16), allow_tma=False)
        rest -= part.astype(ct.float32)


@functools.cache
def _has_fast_tensor_cores(library: Any, device: int) -> bool:
    """On other GPUs, six bfloat16 products take longer than one float32 product."""
    if library.__name__ == "torch":
        major, minor = library.cuda.get_device_capability(device)
    else:
        major, minor = divmod(int(library.cuda.Device(device).compute_capability), 10)
    return (major, minor) in ((8, 0), (9, 0), (10, 0), (10, 3))


def _split(launch: _Launch, work: int, *operands: _View) -> list[_View]:
    """Three bfloat16 planes of each float32 operand, and a flag. Nothing if `work` multiply-adds do not repay them."""
    flag: tuple[Any, int] | None = None
    if work >= 96 * math.fsum(math.prod(each.layout[1]) for each in operands):
        with contextlib.suppress(Exception):  # There may be no library.
            if _has_fast_tensor_cores(_library(launch), launch.device):
                flag = _spare(launch, 4, zeroed=True)
    if not flag:
        return []
    inexact, planes = _View(*flag, ("<i4", (1,), (4,))), [_Rows(launch, operand, 3) for operand in operands]
    if not all(rows.memory for rows in planes):
        return []
    return [plane for rows in planes for plane in rows.fill(_split_rows, "<i2", inexact)] + [inexact]


@functools.cache
def _hinted(kernel: Any, **hints: Any) -> Any:
    return kernel.replace_hints(**hints)


@ct.kernel
def _add_copies(copies: Any, bins: Any) -> None:
    tile = ct.load(copies, (ct.bid(1), ct.bid(0)), (64, 32), padding_mode=ct.PaddingMode.ZERO, allow_tma=False)
    total, index = ct.sum(tile, axis=0), ct.bid(0) * 32 + ct.arange(32, dtype=ct.int32)
    ct.atomic_add(bins, ct.where(total != 0, index, -1), total, memory_order=ct.MemoryOrder.RELAXED)


def _replicated(launch: _Launch, bins: _View, additions: int) -> tuple[_View, int]:
    """Atomics on few addresses wait for each other, so they go to zeroed copies of the bins, which are summed later."""
    typestr, shape = bins.layout[:2]
    if len(shape) > 1 or not 0 < shape[0] <= 8192 or additions < max(2**18, 256 * shape[0]):
        return bins, 1
    width = ct.cdiv(shape[0], 32) * 32
    count, size = min(2**18 // width, 2048), int(typestr[2:])
    memory = _spare(launch, count * width * size, zeroed=True)
    if not memory:
        return bins, 1
    tiles, copies = (width // 32, ct.cdiv(count, 64)), _View(*memory, (typestr, (count, width), (width * size, size)))
    launch.afterwards = (lambda done: done.run(_add_copies, tiles, copies, bins, is_last=False), *launch.afterwards)
    return _View(_Array(bins.array.name, memory[0]), memory[1], (typestr, (count * width,), (size,))), count


@functools.cache
def _gate_of(library: Any, device: int) -> _View:
    with _on_device(library, device):
        return _View(*_allocate(library, device, 4), ("<i4", (1,), (4,)))


def _gate(launch: _Launch) -> _View:
    """The dummy array for `sync`. It is never accessed, so all launches on a GPU share one."""
    return _gate_of(_library(launch), launch.device)


@functools.cache
def _multiprocessors(library: Any, device: int) -> int:
    if library.__name__ == "torch":
        return int(library.cuda.get_device_properties(device).multi_processor_count)
    return int(library.cuda.Device(device).attributes["MultiProcessorCount"])


def _resident(launch: _Launch) -> int:
    """How many tile blocks to launch when each needs scratch memory of its own."""
    return 16 * _multiprocessors(_library(launch), launch.device)


def _element_bytes(name: str, value: Any, dtype: str) -> bytes:
    """A number, or nested lists of them, converted as C would."""
    if isinstance(value, (list, tuple)):
        return b"".join(_element_bytes(name, item, dtype) for item in value)
    if dtype == "bool_":
        return bytes([_boolean(name, value)])
    if dtype == "float64":
        return struct.pack("<d", float(_number(name, value)))
    if "float" in dtype:
        size = {"float32": 4, "float16": 2, "bfloat16": 2}.get(dtype, 1)
        return _float_bits(name, value, dtype).to_bytes(size, "little")
    size, signed = _ELEMENTS[dtype][1], dtype[0] == "i"
    return _integer(name, value, 8 * size, signed).to_bytes(size, "little", signed=signed)


def _host_bytes(name: str, value: Any, dtype: str, nbytes: int) -> bytes:
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    if type(value).__module__ == "numpy":
        is_raw = value.dtype.kind == "V" or (value.dtype.name == "uint8" and value.nbytes == nbytes)
        if is_raw or (value.dtype.name == dtype and value.dtype.isnative):
            return bytes(value.tobytes())
        value = value.tolist()
    return _element_bytes(name, value, dtype)


@functools.cache
def _read_by_graphs() -> list[Any]:
    """Arrays that must last as long as a CUDA graph may run."""
    return []


def _uploaded(launch: _Launch, data: bytes, dtype: str, wait: bool = False) -> Any:
    """A graph cannot capture a copy from the host, so during a capture that is made at once, on another stream."""
    library = _library(launch)
    is_torch, element = library.__name__ == "torch", getattr(library, dtype, library.uint8)
    if not _is_capturing(launch):
        with _on_stream(launch, library):
            array = library.frombuffer(bytearray(data), dtype=element)
            if wait and not is_torch:
                library.cuda.get_current_stream(launch.device).synchronize()
            return array.to(launch.device, non_blocking=not wait) if is_torch else array
    mode, driver = ctypes.c_int(2), ctypes.CDLL("nvcuda" if sys.platform == "win32" else "libcuda.so.1")
    driver.cuThreadExchangeStreamCaptureMode(ctypes.byref(mode))  # The relaxed mode allows what is not captured.
    try:
        with _on_device(library, launch.device):
            beside = _Launch(library.cuda.Stream() if is_torch else library.cuda.Stream(non_blocking=True))
        beside.library, beside.device = library, launch.device
        _read_by_graphs().append(_uploaded(beside, data, dtype, wait=True))
    finally:
        driver.cuThreadExchangeStreamCaptureMode(ctypes.byref(mode))
    return _read_by_graphs()[-1]


def _is_on_host(value: Any) -> bool:
    return isinstance(value, (bytes, bytearray, list, tuple, int, float)) or type(value).__module__ == "numpy"


def _table(launch: _Launch, name: str, value: Any, dtype: str, nbytes: int, wait: bool = False) -> _Array:
    """A device array, or else host values, which are uploaded."""
    if _is_on_host(value):
        data = _host_bytes(name, value, dtype, nbytes)
        if len(data) < nbytes:
            raise ValueError(f"{name} needs {nbytes} bytes, not {len(data)}")
        value = _uploaded(launch, data[:nbytes], dtype, wait)
    array = launch.array(name, value, "" if dtype.endswith("int8") else dtype)
    if array.nbytes < nbytes:
        raise ValueError(f"{name} needs {nbytes} bytes, not {array.nbytes}")
    return array


def _address(name: str, given: Any, array: _Array) -> int:
    return array.pointer if given is None else _integer(name, given, bits=64, signed=False)


class _Span(_View):
    """One array that reaches over several, so that an address in any of them is an index into it."""

    def __init__(self, arrays: list[_Array]) -> None:
        self.parts = [range(array.pointer, array.pointer + array.nbytes) for array in arrays]
        start = min(array.allocation().start for array in arrays) // 16 * 16
        super().__init__(arrays, start, ("|u1", (max(array.allocation().stop for array in arrays) - start,), (1,)))


def _targets(launch: _Launch, table: str, name: str, arrays: Any, dtype: str = "") -> Any:
    """The array, or the list of arrays, that the addresses in a table lead into."""
    if arrays is None:
        raise ValueError(f"{table} holds addresses, so pass the list of the arrays that they point into as {name}")
    if not isinstance(arrays, (list, tuple)):
        return arrays
    checked = [launch.array(f"entry {at} of {table}", each, dtype, optional=True) for at, each in enumerate(arrays)]
    checked = [array for array in checked if array.nbytes]
    return _Span(checked) if checked else None


def _pointer_table(
    launch: _Launch, name: str, table: Any, other: str, targets: Any, dtype: str = "", row: int = 1, count: int = 0
) -> tuple[Any, Any]:
    """The addresses of a list of arrays, and their targets. With rows of several addresses it is a list of lists."""
    if targets is not None or not isinstance(table, (list, tuple)):
        return table, _targets(launch, name, other, targets, dtype)
    arrays: list[Any] = []
    for entry in table:
        entries = list(entry) if isinstance(entry, (list, tuple)) else [entry]
        if len(entries) > row or (row > 1 and not isinstance(entry, (list, tuple))):
            raise ValueError(f"{name} must be a list of {'arrays' if row == 1 else f'lists of at most {row} arrays'}")
        arrays += entries + [None] * (row - len(entries))
    if count and len(arrays) > count:
        raise ValueError(f"{name} has room for {count // row} entries, not {len(table)}")
    targets = _targets(launch, name, other, arrays, dtype)
    addresses = [_Array(name, array).pointer for array in arrays] + [0] * (max(count, 1) - len(arrays))
    return _table(launch, name, addresses, "int64", 8 * len(addresses)).owner, targets


def _check_targets_apart(first: _View, *others: _View) -> None:
    for other in others:
        ours, theirs = (getattr(window.array.owner, "parts", [window.used]) for window in (first, other))
        reached = [0, 0]
        for start, stop, side in sorted(
            (part.start, part.stop, side) for side, parts in enumerate((ours, theirs)) for part in parts if part
        ):
            if start < reached[1 - side]:
                raise ValueError(f"{first.array.name} overlaps {other.array.name}, but the kernel writes one of them")
            reached[side] = max(reached[side], stop)


def _extent(name: str, texture: Any, given: Any, axis: int, rank: int, texel_bytes: int) -> Any:
    """A size of a texture: that of its array, whose last dimension may hold the channels."""
    if given is not None:
        return given
    nbytes = _Array(name, texture).nbytes
    shape = getattr(texture, "shape", None) or getattr(texture, "__cuda_array_interface__", {}).get("shape", ())
    if len(shape) < rank or not nbytes or math.prod(shape[:rank]) * texel_bytes != nbytes:
        raise ValueError(f"{name} must have {rank} dimensions of {texel_bytes}-byte texels, and must not be empty")
    return shape[axis]


def _border(name: str, value: Any) -> int:
    """A bit for each axis along which a texture gives zeros past its edge."""
    if type(value) is int:
        return value & 7
    modes = (value,) * 3 if isinstance(value, bool) else value
    if isinstance(modes, (list, tuple)):
        bits = 0
        for axis, mode in enumerate(modes[:3]):
            bits |= _boolean(name, mode) << axis
        return bits
    raise ValueError(
        f"pass {name}: True for cudaAddressModeBorder, False to clamp, or one of those for each of x, y and z."
        " The texture must have point filtering and unnormalised coordinates"
    )


def _carried(launch: _Launch, nbytes: int) -> Any:
    """Memory for what threads keep from one launch to the next."""
    library = _library(launch)
    with _on_stream(launch, library):
        return _allocate(library, launch.device, nbytes, zeroed=True)[0]


def _take_flag(launch: _Launch, flag: Any) -> bool:
    """Waits for the stream, then reads the flag and clears it."""
    with _on_stream(launch, _library(launch)):
        was_set = bool(flag.any())
        flag[...] = 0
    return was_set


@functools.cache
def _variable(_name: str) -> dict[Any, Any]:
    """The array that holds a variable of the source file, on each GPU."""
    return {}


def _symbol(launch: _Launch, name: str, value: Any, dtype: str, nbytes: int, initial: str | None = None) -> _Array:
    """A device variable, which keeps its value between launches. `initial` is its initialiser in hex, if any."""
    held, uploads, is_new = _variable(name), _variable(f"{name}, as uploaded"), False
    if value is None:
        _library(launch)
        if launch.device in held:
            return launch.array(name, held[launch.device])
        if initial is None:
            raise ValueError(f"{name} is set by the host, so you must pass it to the first launch on each GPU")
        value, is_new = bytes.fromhex(initial).ljust(nbytes, b"\0"), True
    array = _table(launch, name, value, dtype, nbytes, wait=is_new)  # Any stream may read an initial value next.
    if _is_on_host(value):  # These all go to one address, which graphs may have captured.
        place = uploads.setdefault(launch.library, {})
        if launch.device not in place:
            place[launch.device] = array.owner if is_new else _table(launch, name, value, dtype, nbytes).owner
        if not is_new:
            with _on_stream(launch, launch.library):
                place[launch.device][...] = array.owner
        array = launch.array(name, place[launch.device])
    held[launch.device] = array.owner
    return array


def get_symbol(name: str, device: int | None = None) -> Any:
    """The device array that holds a `__device__` variable. Pass `device` if it has been used on several GPUs."""
    found = [array for index, array in _variable(name).items() if device in (None, index)]
    if len(found) != 1:
        raise ValueError(f"{name} is on several GPUs: pass device=" if found else f"no launch has used {name} yet")
    return found[0]
