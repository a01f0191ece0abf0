"""Stand-ins for PyTorch and CuPy that keep their arrays in host memory, and note where each was allocated."""

import contextlib
import types

import numpy as np

BASE = 0x10000


class Gpu:
    """The memory and the current device that both libraries share."""

    def __init__(self, size=1 << 26):
        self.memory = np.zeros(size, np.uint8)
        self.mapped = np.zeros(size, bool)
        self.end = BASE
        self.device = 0
        self.allocations = []

    def allocate(self, data, stream):
        data = np.frombuffer(bytes(data), np.uint8)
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
    def __init__(self, gpu, pointer, nbytes, device, contiguous=True):
        self.gpu, self.pointer, self.nbytes, self.index, self.contiguous = gpu, pointer, nbytes, device, contiguous

    def read(self, dtype=np.uint8):
        return self.gpu.memory[self.pointer : self.pointer + self.nbytes].view(dtype).copy()

    def part(self, start, nbytes, contiguous=True):
        return type(self)(self.gpu, self.pointer + start, nbytes, self.index, contiguous)


def _library(name, gpu, array_type):
    """`library.array(values)` and `library.current` are for tests; the real libraries spell them otherwise."""
    library = types.ModuleType(name)
    library.current, library.uint8 = 0, np.uint8

    def array(values):
        data = np.asarray(values).tobytes()
        return array_type(gpu, gpu.allocate(data, library.current), len(data), gpu.device)

    library.array = array
    return library


def fake_torch(gpu):
    class Tensor(Memory):
        is_cuda = True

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

    def upload(values, device):
        with gpu.on(device):
            return torch.array(values)

    def stream(handle, _device=None):
        return types.SimpleNamespace(cuda_stream=handle)

    torch = _library("torch", gpu, Tensor)
    torch.Tensor, torch._C, torch.stream = Tensor, types.SimpleNamespace(), stream
    torch.empty = lambda count, dtype, device: upload(np.full(count, 0x71, dtype), device)
    torch.frombuffer = lambda data, dtype: types.SimpleNamespace(
        to=lambda device, non_blocking: upload(np.frombuffer(data, dtype), device)
    )
    torch.cuda = types.SimpleNamespace(
        current_device=lambda: gpu.device,
        device=gpu.on,
        current_stream=lambda _device: stream(torch.current),
        default_stream=lambda _device: stream(0),
        ExternalStream=stream,
        stream=use,
        get_device_properties=lambda _device: types.SimpleNamespace(multi_processor_count=1),
    )
    return torch


def fake_cupy(gpu):
    class ndarray(Memory):
        @property
        def data(self):
            return types.SimpleNamespace(ptr=self.pointer, device_id=self.index)

        @property
        def flags(self):
            return types.SimpleNamespace(c_contiguous=self.contiguous)

        def copy(self):
            return cupy.array(self.read())

    class Stream:
        def __init__(self, ptr):
            self.ptr = ptr

        def __enter__(self):
            self.before, cupy.current = cupy.current, self.ptr

        def __exit__(self, *_):
            cupy.current = self.before

    def device(index):
        context = gpu.on(index)
        context.attributes = {"MultiProcessorCount": 1}
        return context

    cupy = _library("cupy", gpu, ndarray)
    cupy.ndarray, cupy.stream = ndarray, Stream
    cupy.empty = lambda count, dtype: cupy.array(np.full(count, 0x71, dtype))
    cupy.frombuffer = lambda data, dtype: cupy.array(np.frombuffer(data, dtype))
    cupy.cuda = types.SimpleNamespace(
        runtime=types.SimpleNamespace(getDevice=lambda: gpu.device),
        Device=device,
        get_current_stream=lambda _device: Stream(cupy.current),
        ExternalStream=Stream,
    )
    return cupy
