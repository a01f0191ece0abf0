"""All that needs a GPU: the two array libraries, the original kernel, streams and the clock."""

import fcntl
import importlib.metadata
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cuda.tile as ct
import cupy
import numpy as np
import torch

from .job import Job
from .launcher import Arguments
from .memory import Bytes, Memory, Place, encode, storage
from .source import compile_kernel

runtime = cupy.cuda.runtime

_FLUSH_BYTES = 1 << 30
_WARM_UPS = 3
_REPEATS = 15


class Torch:
    name = "torch"

    def upload(self, data: Bytes) -> Any:
        return torch.from_numpy(data).cuda()

    def download(self, array: Any) -> Bytes:
        runtime.deviceSynchronize()
        return np.asarray(array.cpu().numpy())

    def view(self, array: Any, place: Place) -> Any:
        return array[place.start : place.end].view(getattr(torch, place.dtype))

    def pointer(self, array: Any) -> int:
        return int(array.data_ptr())

    def new_stream(self) -> tuple[Any, int, Any]:
        """A stream that does not wait for the default one, its handle, and a context that makes it current."""
        stream = torch.cuda.Stream()
        return stream, stream.cuda_stream, torch.cuda.stream(stream)


class Cupy:
    name = "cupy"

    def upload(self, data: Bytes) -> Any:
        array = cupy.empty(data.size, np.uint8)
        array.set(data)
        return array

    def download(self, array: Any) -> Bytes:
        runtime.deviceSynchronize()
        return np.asarray(array.get())

    def view(self, array: Any, place: Place) -> Any:
        return array[place.start : place.end].view(storage(place.dtype))

    def pointer(self, array: Any) -> int:
        return int(array.data.ptr)

    def new_stream(self) -> tuple[Any, int, Any]:
        stream = cupy.cuda.Stream(non_blocking=True)
        return stream, stream.ptr, stream


def describe() -> dict[str, str]:
    def output(*words: str) -> list[str]:
        return subprocess.run(words, capture_output=True, text=True, check=False).stdout.splitlines()

    return {
        "card": torch.cuda.get_device_name(),
        "driver": "".join(output("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader")[:1]),
        "nvcc": "".join(line for line in output("nvcc", "--version") if "release" in line),
        "tileiras": _tileiras_version()
        or "".join(line for line in output("tileiras", "--version") if "release" in line),
        "cuda-tile": ct.__version__,
        "torch": str(torch.__version__),
        "cupy": cupy.__version__,
        "python": sys.version.split()[0],
    }


def _tileiras_version() -> str:
    """Of the package, which cuTile prefers to a program on the path."""
    return "".join(package.version for package in importlib.metadata.distributions(name="nvidia-cuda-tileiras"))


def is_healthy() -> bool:
    """A fault in a kernel spoils the context for the rest of the process."""
    try:
        runtime.deviceSynchronize()
    except runtime.CUDARuntimeError:
        return False
    return True


class Original:
    """The source kernel as nvcc builds it, on its own copy of a job's memory."""

    def __init__(self, job: Job, folder: Path, memory: Memory) -> None:
        cubin, symbol = folder / "kernel.cubin", folder / "symbol.txt"
        with (folder / "job.json").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # The job's other form may be here too.
            if not symbol.exists():
                architecture = f"sm_{cupy.cuda.Device().compute_capability}"
                code, name = compile_kernel((folder / "kernel.cu").read_text(), job.kernel, architecture)
                cubin.write_bytes(code)
                symbol.write_text(name)
        self.job, self.module = job, cupy.RawModule(path=str(cubin))
        self.kernel = self.module.get_function(symbol.read_text())
        if job.shared_bytes:
            self.kernel.max_dynamic_shared_size_bytes = job.shared_bytes
        self.arguments = Arguments(job, memory, Cupy())
        self.passed: list[Any] = []
        self.symbols: list[tuple[int, int, int]] = []  # In the module, in our copy, and the size.
        for parameter in job.parameters:
            value, place = self.arguments.values[parameter.name], memory.places.get(parameter.name)
            pointer = Cupy().pointer(self.arguments.allocations[place.allocation]) + place.start if place else 0
            if parameter.kind == "scalar":
                self.passed.append(encode(value, parameter.dtype)[0])
            elif parameter.kind == "pointer":
                self.passed.append(np.uint64(pointer))
            elif place:
                self.symbols.append((self.module.get_global(parameter.name).ptr, pointer, place.end - place.start))

    def launch(self) -> None:
        self.kernel(tuple(self.job.grid), tuple(self.job.block), tuple(self.passed), shared_mem=self.job.shared_bytes)

    def result(self) -> dict[str, Bytes]:
        for theirs, ours, size in self.symbols:
            runtime.memcpy(theirs, ours, size, runtime.memcpyDeviceToDevice)
        self.launch()
        for theirs, ours, size in self.symbols:
            runtime.memcpy(ours, theirs, size, runtime.memcpyDeviceToDevice)
        return self.arguments.download()


def launch_on_stream(launcher: Callable[..., None], job: Job, memory: Memory, library: Torch | Cupy) -> Arguments:
    """The inputs arrive late on a stream of their own, so a kernel launched on any other reads something else."""
    inputs, arguments = Arguments(job, memory, library), Arguments(job, memory, library)
    stream, handle, as_current = library.new_stream()

    def launch() -> None:
        if job.stream == "passed":
            arguments.bind(launcher, stream=stream)()
        else:
            with as_current:
                arguments.bind(launcher)()

    runtime.deviceSynchronize()
    launch()  # Compiles, which would outlast the delay.
    delay = cupy.empty(_FLUSH_BYTES, np.uint8)
    runtime.deviceSynchronize()
    for _ in range(100):
        runtime.memsetAsync(delay.data.ptr, 0, delay.size, handle)
    for name, data in memory.allocations.items():
        to, source = (library.pointer(side.allocations[name]) for side in (arguments, inputs))
        runtime.memcpyAsync(to, source, data.size, runtime.memcpyDeviceToDevice, handle)
    launch()
    runtime.deviceSynchronize()
    return arguments


def time_in_turns(launches: dict[str, Callable[[], None]]) -> dict[str, dict[str, float]]:
    """For each launch, the median microseconds on the GPU with a flushed L2, their range, and those on the host."""
    flush = cupy.empty(_FLUSH_BYTES, np.uint8)
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in launches}
    for _ in range(_WARM_UPS + _REPEATS):
        for name, launch in launches.items():
            # This also keeps the GPU busy until the launch is queued, so the events do not see the host's time.
            for _ in range(2):
                runtime.memsetAsync(flush.data.ptr, 0, flush.size, 0)
            start.record()
            began = time.perf_counter()
            launch()
            host = time.perf_counter() - began
            end.record()
            end.synchronize()
            samples[name].append((cupy.cuda.get_elapsed_time(start, end) * 1e3, host * 1e6))
    times = {}
    for name, pairs in samples.items():
        on_gpu, on_host = zip(*pairs[_WARM_UPS:], strict=True)
        times[name] = {
            "gpu_us": statistics.median(on_gpu),
            "least_us": min(on_gpu),
            "most_us": max(on_gpu),
            "host_us": statistics.median(on_host),
        }
    return times
