"""What ported host code needs of C++, the CUDA runtime and ATen.

A package's `_runtime.py` gets the definitions that it uses, after those of runtime.py. The rules of that file apply.
"""

import contextlib
import ctypes
import dataclasses
import functools
import inspect
import keyword
import math
import os
import pickle
import struct
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from resources.launcher.runtime import (
    _allocate,
    _current_device,
    _dim3,
    _dtype_name,
    _float_bits,
    _holds,
    _Launch,
    _library,
    _on_device,
    _on_stream,
    _template_argument,
    _uploaded,
    _variable,
)


def wrapped(value: int, bits: int, signed: bool = True) -> int:
    """The value after a conversion to an integer type of C++."""
    low = -(1 << bits - 1) if signed else 0
    return value if low <= value < low + (1 << bits) else (value - low) % (1 << bits) + low


def int32(value: int) -> int:
    return wrapped(value, 32)


def int64(value: int) -> int:
    return wrapped(value, 64)


def uint32(value: int) -> int:
    return wrapped(value, 32, signed=False)


def uint64(value: int) -> int:
    return wrapped(value, 64, signed=False)


def float32(value: float) -> float:
    return ctypes.c_float(value).value


def narrow_float(value: float, dtype: Any) -> float:
    """The nearest float16 or bfloat16."""
    name = str(dtype).removeprefix("torch.")
    bits = _float_bits("value", float32(value), name).to_bytes(2, "little")
    return float((struct.unpack("<e", bits) if name == "float16" else struct.unpack("<f", bytes(2) + bits))[0])


def c_div(dividend: int, divisor: int) -> int:
    """Divides towards zero, where Python rounds down."""
    return dividend // divisor if (dividend < 0) == (divisor < 0) else -(-dividend // divisor)


def c_mod(dividend: int, divisor: int) -> int:
    return dividend - c_div(dividend, divisor) * divisor


def real_div(dividend: float, divisor: float) -> float:
    """Gives an infinity or NaN where Python raises ZeroDivisionError."""
    return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)


def c_round(value: float) -> float:
    """Rounds a half away from zero."""
    fraction, whole = math.modf(value)
    return whole + math.copysign(1, value) if abs(fraction) >= 0.5 else whole


def atoi(text: str) -> int:
    text = text.lstrip()
    digits = text[1:] if text.startswith(("+", "-")) else text
    number = int(digits[: len(digits) - len(digits.lstrip("0123456789"))] or 0)
    return -number if text.startswith("-") else number


def character(text: Any, index: int) -> int:
    """An element of a C string, or of other memory that a `char*` points to."""
    return wrapped((text.encode() + b"\0")[index] if isinstance(text, str) else text[index], 8)


def joined(*parts: Any) -> str:
    return "".join(map(str, parts))


def check(condition: Any, *message: Any) -> None:
    if not condition:
        raise RuntimeError(joined(*message))


def value_of(optional: Any) -> Any:
    if optional is None:
        raise RuntimeError("bad optional access")
    return optional


def copy_of(value: Any) -> Any:
    """C++ copies a struct or a vector where Python would share it. Tensors and pointers are handles in both."""
    if isinstance(value, list):
        return [copy_of(item) for item in value]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return type(value)(**{name: copy_of(member) for name, member in vars(value).items()})
    return value


def assign(target: Any, value: Any) -> None:
    """Overwrites a struct or a vector in place, so that references to it see the change."""
    if isinstance(target, list):
        target[:] = copy_of(list(value))
    else:
        vars(target).update(vars(copy_of(value)))


def resize(items: list[Any], count: int, filler: Any) -> None:
    items[count:] = [copy_of(filler) for _ in range(count - len(items))]


def constructed(zero: Any, constructor: Callable[..., None], *arguments: Any) -> Any:
    constructor(zero, *arguments)
    return zero


CURRENT_STREAM = None  # A launcher then takes the current stream of its arrays' GPU.


@dataclasses.dataclass
class Dim3:
    x: int = 1
    y: int = 1
    z: int = 1


def dim3_of(shape: Any) -> Dim3:
    return shape if isinstance(shape, Dim3) else Dim3(*_dim3(shape))


class _Call(threading.local):
    """What is known of the call that this thread is in."""

    is_fake = False  # Only shapes are wanted, so nothing is launched or copied.
    library: Any = None  # PyTorch or CuPy: whichever the last array belonged to.


_call = _Call()


_FORMATS = {
    "bool": "?", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I", "int64": "q",
    "uint64": "Q", "float16": "e", "float32": "f", "float64": "d",
}  # fmt: skip


def _library_of(array: Any) -> Any:
    for name, kind in ("torch", "Tensor"), ("cupy", "ndarray"):
        if name in sys.modules and isinstance(array, getattr(sys.modules[name], kind)):
            return sys.modules[name]
    return None


def _columns(tensor: Any) -> tuple[int, int]:
    """The pitch and the width, in bytes, of the shortest rows that hold a tensor's elements with gaps between them."""
    width, steps = 1, sorted((step, size) for size, step in zip(tensor.shape, tensor.stride(), strict=True) if size > 1)
    for at, (stride, extent) in enumerate(steps):
        if stride > width and all(later % stride == 0 for later, _ in steps[at:]):
            return stride * tensor.element_size(), width * tensor.element_size()
        width += (extent - 1) * stride
    return 0, 0


def _interleave(a: Any, b: Any) -> bool:
    """Whether two tensors are different columns of the same rows, as a query and a key often are."""
    (pitch, width), (other_pitch, other_width) = _columns(a), (0, 0) if b is None else _columns(b)
    return 0 < pitch == other_pitch and width <= (b.data_ptr() - a.data_ptr()) % pitch <= pitch - other_width


@functools.cache
def _element_of(dtype: Any) -> Any:
    return dtype if isinstance(dtype, int) else str(dtype).removeprefix("torch.")


class Pointer:
    """A C pointer, `offset` bytes into a tensor, a CuPy array or a host buffer. A null pointer is None.

    `element` is a dtype, or the size of a struct.
    """

    __slots__ = ("element", "offset", "owner")

    def __init__(self, owner: Any, element: Any, offset: int = 0) -> None:
        self.owner, self.offset = owner, offset
        self.element = _element_of(element)

    @property
    def itemsize(self) -> int:
        if isinstance(self.element, int):
            return self.element
        if self.element in _FORMATS:
            return struct.calcsize(_FORMATS[self.element])
        return {"bfloat16": 2, "complex32": 4, "complex64": 8, "complex128": 16}.get(self.element, 1)

    def __add__(self, count: int) -> "Pointer":
        return type(self)(self.owner, self.element, self.offset + count * self.itemsize)

    def __getitem__(self, index: int) -> Any:
        return struct.unpack(_FORMATS[str(self.element)], (self + index).host_bytes(self.itemsize))[0]

    def __setitem__(self, index: int, value: Any) -> None:
        (self + index).host_bytes(self.itemsize)[:] = struct.pack(_FORMATS[str(self.element)], value)

    def is_on_device(self) -> bool:
        return bool(self.owner.is_cuda) if hasattr(self.owner, "is_cuda") else _library_of(self.owner) is not None

    def address(self) -> int:
        if _call.is_fake:  # An allocation is aligned to 256 bytes.
            return int(256 + self.owner.storage_offset() * self.owner.element_size() + self.offset)
        return int(self.owner.data_ptr() if hasattr(self.owner, "data_ptr") else self.owner.data.ptr) + self.offset

    def rest(self) -> Any:
        """The bytes from here to the owner's last element, as a flat array of the owner's kind."""
        owner, library = self.owner, _library_of(self.owner)
        if library is None:
            return memoryview(owner).cast("B")[self.offset :]
        if library.__name__ != "torch":
            return owner.reshape(-1).view(library.uint8)[self.offset :]
        span = 1 + sum((extent - 1) * stride for extent, stride in zip(owner.shape, owner.stride(), strict=True))
        start, size = owner.storage_offset() * owner.element_size(), span * owner.element_size()
        empty = owner.new_empty(0, dtype=library.uint8)
        return empty.set_(owner.untyped_storage(), start + self.offset, (max(size - self.offset, 0),))

    def first(self, nbytes: int) -> Any:
        if self.offset < 0 or nbytes > len(rest := self.rest()):
            raise IndexError(f"{nbytes} bytes at offset {self.offset} are not within the array")
        return rest[:nbytes]

    def host_bytes(self, nbytes: int) -> Any:
        if _call.is_fake or self.is_on_device():
            raise RuntimeError("host code can only read and write real memory on the CPU")
        part = self.first(nbytes)
        if isinstance(part, memoryview):
            return part
        return memoryview((ctypes.c_char * nbytes).from_address(part.data_ptr())).cast("B")

    def read(self, nbytes: int) -> bytes:
        if not self.is_on_device():
            return bytes(self.host_bytes(nbytes))
        part = self.first(nbytes)
        return bytes((part.cpu().numpy() if hasattr(part, "cpu") else part.get()).tobytes())

    def write(self, data: bytes) -> None:
        if self.is_on_device():
            on = _Launch(None)
            on.array("the target", target := self.first(len(data)))
            target[...] = _uploaded(on, data, "uint8", wait=True)
        else:
            self.host_bytes(len(data))[:] = data

    def argument(self) -> Any:
        """The array that a launcher takes for it."""
        owner = self.owner
        if not self.is_on_device():
            raise ValueError("a kernel was given a pointer to memory on the CPU")
        is_dense = not hasattr(owner, "is_contiguous") or owner.is_contiguous()
        is_whole = self.offset == 0 and is_dense and self.element == _element_of(owner.dtype)
        if is_whole:
            return owner
        rest = self.rest()
        if not is_dense and self.offset == 0:
            rest.whole, rest.interleaves = owner, lambda other: _interleave(owner, getattr(other, "whole", None))
        return rest


class ListPointer(Pointer):
    """A pointer into a list, which stands for an array, a vector or a variable whose address is taken."""

    __slots__ = ()

    def index(self, count: int = 1) -> int:
        if not 0 <= self.offset // self.itemsize <= len(self.owner) - count:
            raise IndexError(f"offset {self.offset} is not within the array")
        return self.offset // self.itemsize

    def __getitem__(self, index: int) -> Any:
        return self.owner[ListPointer.index(self + index)]  # type: ignore[arg-type]

    def __setitem__(self, index: int, value: Any) -> None:
        self.owner[ListPointer.index(self + index)] = value  # type: ignore[arg-type]

    def read(self, nbytes: int) -> bytes:
        count = nbytes // self.itemsize
        return struct.pack(f"{count}{_FORMATS[str(self.element)]}", *self.owner[self.index(count) :][:count])

    def write(self, data: bytes) -> None:
        count = len(data) // self.itemsize
        start = self.index(count)
        self.owner[start : start + count] = struct.unpack(f"{count}{_FORMATS[str(self.element)]}", data)


def data_ptr(tensor: Any, dtype: Any = None) -> Pointer | None:
    """As in ATen, the dtype must be the tensor's, and an empty tensor gives a null pointer."""
    if dtype is not None and tensor.dtype != dtype:
        raise RuntimeError(f"expected scalar type {dtype} but found {tensor.dtype}")
    _call.library = sys.modules["torch"]
    return Pointer(tensor, dtype or 1) if tensor.numel() else None


def pointer_to(name: str, array: Any, element: Any) -> Pointer | None:
    """The pointer that a tensor, a CuPy array or a NumPy array is passed for."""
    if array is None:
        return None
    if not hasattr(array, "dtype"):
        raise TypeError(f"{name} must be a PyTorch tensor, a CuPy array or a NumPy array")
    pointer, given = Pointer(array, element), getattr(array.dtype, "str", array.dtype)
    if not (array.is_contiguous() if hasattr(array, "is_contiguous") else array.flags.c_contiguous):
        raise ValueError(f"{name} is not contiguous")
    if pointer.itemsize > 1 and isinstance(pointer.element, str) and not _holds(given, pointer.element):
        raise ValueError(
            f"{name} is {_dtype_name(given)}, but the function expects {pointer.element}: cast or .view() it"
        )
    _call.library = _library_of(array) or _call.library
    return pointer


def pointer_cast(pointer: Any, element: Any) -> Any:
    if pointer is None or type(pointer) is Pointer:
        return pointer and Pointer(pointer.owner, element, pointer.offset)
    raise NotImplementedError("a pointer to a variable of the host code cannot be cast to another type")


def address_of(pointer: Pointer | None) -> int:
    return 0 if pointer is None else pointer.address()


def accessor(tensor: Any, dtype: Any, rank: int) -> Any:
    data_ptr(tensor, dtype)
    check(tensor.dim() == rank, "TensorAccessor expected ", rank, " dims but tensor has ", tensor.dim())
    return tensor


class HostAccessor:
    """A `TensorAccessor`, whose elements are Python's numbers."""

    def __init__(self, pointer: Any, sizes: Any, strides: Any) -> None:
        self.pointer, self.sizes, self.strides = pointer, sizes, strides

    def size(self, dim: int) -> int:
        return int(self.sizes[dim])

    def stride(self, dim: int) -> int:
        return int(self.strides[dim])

    def __getitem__(self, index: int) -> Any:
        inner = self.pointer + index * self.strides[0]
        return inner[0] if len(self.sizes) == 1 else HostAccessor(inner, self.sizes[1:], self.strides[1:])

    def __setitem__(self, index: int, value: Any) -> None:
        self.pointer[index * self.strides[0]] = value


def host_accessor(tensor: Any, dtype: Any, rank: int) -> HostAccessor:
    return HostAccessor(data_ptr(accessor(tensor, dtype, rank), dtype), tensor.shape, tensor.stride())


def pointees(addresses: list[Any]) -> list[Any]:
    """The arguments of `cudaLaunchKernel`. A struct stands for its own address."""
    return [address[0] if isinstance(address, Pointer) else address for address in addresses]


def _passed(value: Any) -> Any:
    if type(value) is int or type(value) is float:
        return value
    if isinstance(value, Pointer):
        return value.argument()
    if isinstance(value, (list, tuple)):
        return [_passed(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {
            name[:-1] if keyword.iskeyword(name[:-1]) and name[-1] == "_" else name: _passed(member)
            for name, member in vars(value).items()
        }
    return value


def launch(launcher: Any, grid: Any, block: Any, *arguments: Any, shared_bytes: int = 0, stream: Any = None) -> None:
    """Stands for `kernel<<<grid, block, shared_bytes, stream>>>(*arguments)`."""
    if _call.is_fake:
        return
    grid = (grid.x, grid.y, grid.z) if isinstance(grid, Dim3) else (grid, 1, 1)
    block = (block.x, block.y, block.z) if isinstance(block, Dim3) else (block, 1, 1)
    if min(grid + block) < 0:
        raise ValueError(f"CUDA cannot launch a grid of {grid} with blocks of {block}")
    if 0 not in grid + block:
        launcher(grid, block, *map(_passed, arguments), shared_bytes=shared_bytes, stream=stream)


def any_block(usual: Any, blocks: list[tuple[int, ...]], other: Any, most: int, rank: int = 1) -> Callable[..., None]:
    """`usual` was converted for `blocks`. `other` has `most` threads, and uses as many as the block that it is told."""

    def launcher(grid: Any, block: Any, *arguments: Any, **options: Any) -> None:
        block = _dim3(block)
        if block in blocks:
            usual(grid, block, *arguments, **options)
        elif min(block) > 0 and math.prod(block[:rank]) == math.prod(block) <= most:
            other(grid, most, *arguments, *block[:rank], **options)
        else:
            raise ValueError(f"the kernel takes {rank}-D blocks of up to {most} threads, not {block}")

    return launcher


class Template:
    """`template[torch.float16, 8]` stands for `template<half, 8>`. `names` are those of the arguments in brackets."""

    def __init__(self, launcher: Callable[..., None], *names: str) -> None:
        self.launcher, self.names = launcher, names
        self.instantiations: dict[Any, Callable[..., None]] = {}

    def __getitem__(self, key: Any) -> Callable[..., None]:
        if key not in self.instantiations:
            values = map(_template_argument, key if isinstance(key, tuple) else (key,))
            self.instantiations[key] = functools.partial(self.launcher, **dict(zip(self.names, values, strict=True)))
        return self.instantiations[key]


def unconverted(reason: str) -> Callable[..., None]:
    def launcher(*_arguments: Any, **_options: Any) -> None:
        raise NotImplementedError(reason)

    return launcher


def _gpu_library() -> Any:
    return _call.library or _library(_Launch(None))


def current_device() -> int:
    return 0 if _call.is_fake else int(_current_device(_gpu_library()))


def device_guard(device: Any) -> Any:
    """Makes a GPU the current one. It takes a device, an index or None."""
    index = device if isinstance(device, int) else getattr(device, "index", None)
    if _call.is_fake or index is None or index < 0 or index == _current_device(sys.modules["torch"]):
        return contextlib.nullcontext()
    return _on_device(sys.modules["torch"], index)


def set_device(index: int) -> None:
    if not _call.is_fake and index != current_device():
        cuda = _gpu_library().cuda
        (cuda.set_device if hasattr(cuda, "set_device") else cuda.runtime.setDevice)(index)


def synchronize() -> None:
    if not _call.is_fake:
        cuda = _gpu_library().cuda
        (cuda.synchronize if hasattr(cuda, "synchronize") else cuda.runtime.deviceSynchronize)()


@functools.cache
def _property_of(library: Any, device: int, name: str) -> Any:
    if library.__name__ != "torch":
        return library.cuda.runtime.getDeviceProperties(device)[name]
    in_torch = {
        "multiProcessorCount": "multi_processor_count",
        "maxThreadsPerMultiProcessor": "max_threads_per_multi_processor",
        "sharedMemPerBlockOptin": "shared_memory_per_block_optin",
        "sharedMemPerMultiprocessor": "shared_memory_per_multiprocessor",
        "regsPerMultiprocessor": "regs_per_multiprocessor",
        "totalGlobalMem": "total_memory",
        "l2CacheSize": "L2_cache_size",
    }
    return getattr(library.cuda.get_device_properties(device), in_torch.get(name, name))


class DeviceProperties:
    """The members of `cudaDeviceProp`, which are only asked of the GPU if they differ between GPUs."""

    maxGridSize, maxThreadsDim = (2**31 - 1, 65535, 65535), (1024, 1024, 64)
    maxThreadsPerBlock, warpSize, sharedMemPerBlock, regsPerBlock = 1024, 32, 49152, 65536

    def __init__(self, device: int | None = None) -> None:
        self.device = device

    def __getattr__(self, name: str) -> Any:
        library, device = _gpu_library(), current_device() if self.device is None else self.device
        return _property_of(library, device, name)


def cuda_malloc(nbytes: int, element: Any) -> Pointer | None:
    """The memory is freed with the last pointer to it."""
    return Pointer(_allocate(_gpu_library(), current_device(), nbytes)[0], element) if nbytes else None


def malloc(nbytes: int, element: Any = 1) -> Pointer:
    return Pointer(bytearray(nbytes), element)


def _in_order(stream: Any) -> Any:
    """Makes a stream the current one."""
    if stream is None or _call.is_fake:
        return contextlib.nullcontext()
    on = _Launch(stream)
    on.device = current_device()
    return _on_stream(on, _gpu_library())


def memcpy(target: Pointer, source: Pointer, nbytes: int, stream: Any = None) -> None:
    if not nbytes or (_call.is_fake and target.is_on_device()):
        return
    if stream is not None:
        with _in_order(stream):
            memcpy(target, source, nbytes)
    elif target.is_on_device() and _library_of(source.owner) is _library_of(target.owner):
        target.first(nbytes)[...] = source.first(nbytes)
    elif _call.is_fake and source.is_on_device():
        raise RuntimeError("this function reads data from the GPU, so its results do not follow from shapes alone")
    else:
        target.write(source.read(nbytes))


def memset(target: Pointer, byte: int, nbytes: int, stream: Any = None) -> None:
    if nbytes and not target.is_on_device():
        target.write(bytes([byte & 255]) * nbytes)
    elif nbytes and not _call.is_fake:
        with _in_order(stream):
            target.first(nbytes)[...] = byte & 255


def device_symbol(name: str, nbytes: int, initial: str = "") -> Pointer:
    """The memory of a `__constant__` or `__device__` variable. `initial` is its initialiser in hex."""
    device, held = current_device(), {} if _call.is_fake else _variable(name)
    if device not in held:
        held[device] = _allocate(_gpu_library(), device, nbytes, zeroed=True)[0]
        memcpy(Pointer(held[device], 1), Pointer(bytes.fromhex(initial), 1), len(initial) // 2)
    return Pointer(held[device], 1)


def options_of(tensor: Any) -> dict[str, Any]:
    return {"dtype": tensor.dtype, "device": tensor.device}


def memory_format_of(tensor: Any) -> Any:
    """ATen's `suggest_memory_format`."""
    return torch._prims_common.suggest_memory_format(tensor)


def aten(name: str, *arguments: Any, **options: Any) -> Any:
    """An operator that Python spells otherwise or not at all, by its name in C++."""
    if not hasattr(torch.ops.aten, name):
        raise NotImplementedError(f"ATen has no operator '{name}' that Python can call")
    result = getattr(torch.ops.aten, name)(*arguments, **options)
    if not isinstance(result, bool if name.startswith("is_") else torch.Tensor):
        raise NotImplementedError(
            f"the operator '{name}' gives a {type(result).__name__}, which the port did not expect"
        )
    return result


def call_dispatcher(name: str, overload: str, stack: ListPointer) -> None:
    """The stable ABI's call of an operator, which replaces the arguments on the stack by the results."""
    library, _, stem = name.partition("::")
    operator = getattr(getattr(getattr(torch.ops, library), stem), overload or "default")
    given = [(parameter, stack[at]) for at, parameter in enumerate(operator._schema.arguments)]
    result = operator(
        *(value for parameter, value in given if not parameter.kwarg_only),
        **{parameter.name: value for parameter, value in given if parameter.kwarg_only},
    )
    for at, value in enumerate(result if len(operator._schema.returns) > 1 else [result]):
        stack[at] = value


def check_same(caller: str, arguments: Any, what: str) -> None:
    """`checkAllSameType` and its kin. Each argument is a `TensorArg`: a tensor, its name and its position."""
    given = [(getattr(tensor, what), name) for tensor, name, _ in arguments if tensor is not None]
    for value, name in given[1:]:
        check(value == given[0][0], f"{caller} expects {given[0][1]} and {name} to have the same {what}")


def check_each(caller: str, arguments: Any, what: str, expected: Any = True) -> None:
    for tensor, name, _ in arguments:
        value = expected if tensor is None else getattr(tensor, what)
        check((value() if callable(value) else value) == expected, f"{caller} expects {name}.{what} to be {expected}")


def device_of(tensor: Any) -> Any:
    return None if tensor is None else tensor.device


def device_from(kind: str, index: int) -> Any:
    return torch.device(kind, None if index < 0 else index)


def index_of(device: Any) -> int:
    return -1 if device.index is None else int(device.index)


def wrap_dim(dim: int, rank: int) -> int:
    if not -max(rank, 1) <= dim < max(rank, 1):
        raise IndexError(f"dimension {dim} is out of range for {rank} dimensions")
    return dim % max(rank, 1)


def alert_not_deterministic(caller: str) -> None:
    if torch.are_deterministic_algorithms_enabled() and not _call.is_fake:
        message = f"{caller} does not have a deterministic implementation"
        if not torch.is_deterministic_algorithms_warn_only_enabled():
            raise RuntimeError(message)
        print(f"Warning: {message}", file=sys.stderr)


def recorded(function: Callable[..., Any]) -> Callable[..., Any]:
    """With TILESCOPE_RECORD=1, saves the arguments of the first few calls of each shape for the package's tests."""
    if not os.environ.get("TILESCOPE_RECORD"):
        return function
    folder, signature = Path(__file__).parent / "tests" / "calls", inspect.signature(function)
    seen: set[str] = set()

    @functools.wraps(function)
    def record(*arguments: Any, **options: Any) -> Any:
        call = signature.bind(*arguments, **options)
        call.apply_defaults()
        values = list(call.arguments.values())
        kind = str([(value.shape, value.dtype) if hasattr(value, "shape") else value for value in values])
        if not _call.is_fake and kind not in seen and len(seen) < 8:
            seen.add(kind)
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / f"{function.__name__}-{len(seen)}.pickle").open("wb") as file:
                # Only PyTorch's own format keeps views of one tensor together.
                save = sys.modules["torch"].save if "torch" in sys.modules else pickle.dump
                save((call.args, call.kwargs), file)
        return function(*arguments, **options)

    return record


def _positional(signature: inspect.Signature, function: Callable[..., Any]) -> Callable[..., Any]:
    """The dispatcher leaves out arguments that have their defaults, but a function from C++ takes them all."""

    def kernel(*arguments: Any, **options: Any) -> Any:
        call = signature.bind(*arguments, **options)
        call.apply_defaults()
        return function(*call.arguments.values())

    return kernel


def _fake_of(function: Callable[..., Any], others: dict[str, Callable[..., Any]], schema: str) -> Callable[..., Any]:
    """Unless the source has a function for fake tensors, the shapes come from running it with no launches."""

    def fake(*arguments: Any, **options: Any) -> Any:
        if schema.endswith("()"):
            return None
        devices = {value.device.type for value in arguments if isinstance(value, torch.Tensor)}
        before, _call.is_fake = _call.is_fake, True
        try:
            return (others.get("cpu", function) if devices == {"cpu"} else function)(*arguments, **options)
        finally:
            _call.is_fake = before

    return others.get("fake", fake)


def _calling(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A function with the same signature that goes through the dispatcher."""
    library, _, stem = name.partition("::")
    stem, _, overload = stem.partition(".")
    operator = getattr(getattr(getattr(torch.ops, library), stem), overload or "default")

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        return operator(*arguments, **options)

    return call


_registered: list[Any] = []  # An operator lasts only as long as the object that defined it.


def custom_op(
    name: str, schema: str, *, mutates: tuple[str, ...] = (), device: str | None = "cuda", **others: Any
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Registers a function as an operator, and replaces it by a call of that. It takes `cpu=` and `fake=` functions."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        kernels = {kind: _positional(inspect.signature(function), other) for kind, other in others.items()}
        operator = torch.library.custom_op(
            name, recorded(function), mutates_args=mutates, device_types=device, schema=schema
        )
        if "cpu" in kernels:
            operator.register_kernel("cpu", kernels["cpu"])
        operator.register_fake(_fake_of(function, kernels, schema))
        _registered.append(operator)
        return _calling(name, function)

    return register


def library_op(name: str, schema: str, *, key: str = "CUDA", **others: Any) -> Callable[[Callable[..., Any]], Any]:
    """The same for what `torch.library.custom_op` cannot take: overloads, views and operators made of others."""

    def register(function: Callable[..., Any]) -> Any:
        kernels = {kind: _positional(inspect.signature(function), other) for kind, other in others.items()}
        namespace, _, stem = name.partition("::")
        library = torch.library.Library(namespace, "FRAGMENT")
        library.define(stem + schema)
        library.impl(stem, recorded(function), key)
        if "cpu" in kernels:
            library.impl(stem, kernels["cpu"], "CPU")
        if key != "CompositeImplicitAutograd":
            torch.library.register_fake(name, _fake_of(function, kernels, schema), lib=library)
        _registered.append(library)
        return _calling(name, function)

    return register


def compilable(name: str, schema: str, *, mutates: tuple[str, ...] = ()) -> Callable[[Callable[..., Any]], Any]:
    """A function that is called directly, as through pybind11, but that `torch.compile` sees as one operator."""

    def register(function: Callable[..., Any]) -> Any:
        library = "".join(letter if letter.isalnum() else "_" for letter in __package__)
        operator = custom_op(f"ported_{library}::{name}", schema, mutates=mutates, device=None)(function)
        direct = recorded(function)

        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            return (operator if torch.compiler.is_compiling() else direct)(*arguments, **options)

        return call

    return register
