"""Stand-ins for PyTorch and CuPy that keep their arrays in host memory, and note where each was allocated."""

import contextlib
import dataclasses
import math
import types

import numpy as np

BASE = 0x10000
BESIDE = 0x51DE  # The handle of a stream that the launcher makes.


class Gpu:
    """The memory and the current device that both libraries share."""

    def __init__(self, size=1 << 26):
        self.memory = np.zeros(size, np.uint8)
        self.mapped = np.zeros(size, bool)
        self.end = BASE
        self.device = 0
        self.capability = (9, 0)
        self.is_capturing = False
        self.allocations = []
        self.waits = []  # The streams that the host has waited for.

    def allocate(self, data, stream):
        data = np.frombuffer(bytes(data), np.uint8)
        if self.end + data.size > self.memory.size:
            raise MemoryError
        self.allocations.append(types.SimpleNamespace(nbytes=data.size, device=self.device, stream=stream))
        pointer = self.end
        self.memory[pointer : pointer + data.size] = data
        self.mapped[pointer : pointer + data.size] = True
        self.end = (pointer + data.size + 511) // 256 * 256
        return pointer if data.size else 0

    @contextlib.contextmanager
    def on(self, device):
        before, self.device = self.device, device
        try:
            yield
        finally:
            self.device = before


class Memory:
    def __init__(self, gpu, pointer, shape, dtype, device, contiguous=True, base=None):
        self.gpu, self.pointer, self.index, self.contiguous, self.base = gpu, pointer, device, contiguous, base
        self.shape, self.kind, self.itemsize = shape, np.dtype(dtype), np.dtype(dtype).itemsize
        self.nbytes = math.prod(shape) * self.itemsize

    def read(self, dtype=None):
        return self.gpu.memory[self.pointer : self.pointer + self.nbytes].view(dtype or self.kind).copy()

    def part(self, start, nbytes, contiguous=True, dtype=np.uint8):
        shape = (nbytes // np.dtype(dtype).itemsize,)
        return type(self)(self.gpu, self.pointer + start, shape, dtype, self.index, contiguous, self.base or self)

    def any(self):
        return self.read().any()

    def __setitem__(self, place, value):
        self.gpu.memory[self.pointer : self.pointer + self.nbytes].view(self.kind)[place] = (
            value.read(self.kind) if isinstance(value, Memory) else value
        )

    def __getitem__(self, place):
        start, stop, _ = place.indices(self.nbytes // self.itemsize)
        return self.part(start * self.itemsize, (stop - start) * self.itemsize, dtype=self.kind)


def _foreign(gpu, array_type, value):
    interface = value.__cuda_array_interface__
    return array_type(gpu, interface["data"][0], interface["shape"], interface["typestr"], gpu.device)


def _library(name, gpu, array_type):
    """`library.array(values)` and `library.current` are for tests; the real libraries spell them otherwise."""
    library = types.ModuleType(name)
    library.current = 0
    vars(library).update({kind: getattr(np, kind) for kind in ("uint8", "int32", "int64", "float32", "float64")})

    def array(values):
        values = np.asarray(values)
        pointer = gpu.allocate(values.tobytes(), library.current)
        return array_type(gpu, pointer, values.shape, values.dtype, gpu.device)

    library.array = array
    return library


@dataclasses.dataclass(frozen=True)
class TorchDtype:
    name: str

    def __str__(self):
        return f"torch.{self.name}"


def fake_torch(gpu):
    class Tensor(Memory):
        is_cuda = True
        _version = 0

        @property
        def dtype(self):
            return TorchDtype(self.kind.name)

        def untyped_storage(self):
            whole = self.base or self
            return types.SimpleNamespace(data_ptr=whole.data_ptr, nbytes=lambda: whole.nbytes)

        def get_device(self):
            return self.index

        def data_ptr(self):
            return self.pointer

        def is_contiguous(self):
            return self.contiguous

        def clone(self):
            return torch.array(self.read())

    @contextlib.contextmanager
    def use(stream):
        before, torch.current = torch.current, stream.cuda_stream
        yield
        torch.current = before

    def upload(values, device, non_blocking=True):
        gpu.waits += [] if non_blocking else [torch.current]
        with gpu.on(device):
            return torch.array(values)

    def increment_version(tensor):
        tensor._version += 1

    def stream(handle, _device=None):
        return types.SimpleNamespace(cuda_stream=handle)

    torch = _library("torch", gpu, Tensor)
    torch.Tensor, torch._C, torch.stream = Tensor, types.SimpleNamespace(), stream
    torch.as_tensor = lambda value: _foreign(gpu, Tensor, value)
    torch.empty = lambda count, dtype, device: upload(np.full(count, 0x71, dtype), device)
    torch.zeros = lambda count, dtype, device: upload(np.zeros(count, dtype), device)
    torch.frombuffer = lambda data, dtype: types.SimpleNamespace(
        to=lambda device, non_blocking: upload(np.frombuffer(data, dtype), device, non_blocking)
    )
    torch.compiler = types.SimpleNamespace(is_compiling=lambda: False)
    torch.autograd = types.SimpleNamespace(graph=types.SimpleNamespace(increment_version=increment_version))
    torch.cuda = types.SimpleNamespace(
        is_current_stream_capturing=lambda: gpu.is_capturing and torch.current != BESIDE,
        Stream=lambda: stream(BESIDE),
        current_device=lambda: gpu.device,
        device=gpu.on,
        current_stream=lambda _device: stream(torch.current),
        default_stream=lambda _device: stream(0),
        ExternalStream=stream,
        stream=use,
        get_device_capability=lambda _device: gpu.capability,
        get_device_properties=lambda _device: types.SimpleNamespace(multi_processor_count=1),
    )
    return torch


def fake_cupy(gpu):
    class ndarray(Memory):
        @property
        def data(self):
            whole = self.base or self
            allocation = types.SimpleNamespace(ptr=whole.pointer, size=-(-whole.nbytes // 256) * 256)
            return types.SimpleNamespace(ptr=self.pointer, device_id=self.index, mem=allocation)

        @property
        def dtype(self):
            return self.kind

        @property
        def flags(self):
            return types.SimpleNamespace(c_contiguous=self.contiguous)

        def copy(self):
            return cupy.array(self.read())

    class Stream:
        def __init__(self, ptr):
            self.ptr = ptr

        def synchronize(self):
            gpu.waits.append(self.ptr)

        def __enter__(self):
            self.before, cupy.current = cupy.current, self.ptr

        def __exit__(self, *_):
            cupy.current = self.before

    def device(index):
        context = gpu.on(index)
        context.compute_capability = "{}{}".format(*gpu.capability)
        context.attributes = {"MultiProcessorCount": 1}
        return context

    cupy = _library("cupy", gpu, ndarray)
    cupy.ndarray, cupy.stream = ndarray, Stream
    cupy.asarray = lambda value: _foreign(gpu, ndarray, value)
    cupy.empty = lambda count, dtype: cupy.array(np.full(count, 0x71, dtype))
    cupy.zeros = lambda count, dtype: cupy.array(np.zeros(count, dtype))
    cupy.frombuffer = lambda data, dtype: cupy.array(np.frombuffer(data, dtype))
    cupy.cuda = types.SimpleNamespace(
        runtime=types.SimpleNamespace(
            getDevice=lambda: gpu.device, streamIsCapturing=lambda stream: gpu.is_capturing and stream != BESIDE
        ),
        Stream=lambda non_blocking: Stream(BESIDE),
        Device=device,
        get_current_stream=lambda _device: Stream(cupy.current),
        ExternalStream=Stream,
    )
    return cupy
