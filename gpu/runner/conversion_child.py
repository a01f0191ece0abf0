"""The runner's Python child: compiles, runs and times emitted launchers on arrays that another process owns.

It reads requests and writes replies, one line of JSON each, as core/run/protocol/requests.h declares them. Only a
request's module is ever run as code.
"""

import contextlib
import ctypes
import functools
import importlib.metadata
import importlib.util
import inspect
import json
import os
import select
import shlex
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import time
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Address = ctypes.c_uint64
Size = ctypes.c_size_t

# From cuda.h.
STATUS_OF_ERROR = {2: "out of memory", 700: "out of bounds", 702: "timed out"}
LAZY_PEER_ACCESS = NON_BLOCKING = 1
RELAXED_CAPTURE = 2

SMALL_FLOATS = {"f8e4m3fn": (4, 3), "f8e5m2": (5, 2)}


class DriverError(Exception):
    def __init__(self, number: int, text: str) -> None:
        super().__init__(f"{text} (CUDA error {number})")
        self.number = number


class MemoryHandle(ctypes.Structure):
    _fields_ = (("reserved", ctypes.c_uint8 * 64),)


class Driver:
    """The CUDA driver, in the context that PyTorch and CuPy use too."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", 0))
        self.start, self.end = self.make("cuEventCreate", 0), self.make("cuEventCreate", 0)
        self.side_stream = self.make("cuStreamCreate", NON_BLOCKING)
        self.spare = self.make("cuMemAlloc_v2", Size(1 << 16))

    def attempt(self, name: str, *arguments: Any) -> int:
        return int(getattr(self.library, name)(*arguments))

    def call(self, name: str, *arguments: Any) -> None:
        if error := self.attempt(name, *arguments):
            text = ctypes.c_char_p()
            self.attempt("cuGetErrorString", error, ctypes.byref(text))
            raise DriverError(error, (text.value or b"unknown error").decode())

    def make(self, name: str, *arguments: Any) -> Address:
        made = Address()
        self.call(name, ctypes.byref(made), *arguments)
        return made

    @contextlib.contextmanager
    def opened(self, arena: Json) -> Iterator[int]:
        handle = MemoryHandle.from_buffer_copy(bytes(arena["handle"]))
        base = self.make("cuIpcOpenMemHandle_v2", handle, LAZY_PEER_ACCESS)
        try:
            yield base.value
            self.call("cuCtxSynchronize")
        finally:
            self.attempt("cuIpcCloseMemHandle", base)

    @contextlib.contextmanager
    def discarding(self) -> Iterator[int]:
        """A stream whose launches are recorded, and never run."""
        self.call("cuStreamBeginCapture_v2", self.side_stream, RELAXED_CAPTURE)
        try:
            yield self.side_stream.value
        finally:
            graph = Address()
            if self.attempt("cuStreamEndCapture", self.side_stream, ctypes.byref(graph)) == 0:
                self.attempt("cuGraphDestroy", graph)


def device_array(pointer: int, interface: Json) -> Any:
    return types.SimpleNamespace(__cuda_array_interface__=interface | {"version": 3, "data": (pointer, False)})


def number_of(argument: Json) -> int | float:
    kind, bits = argument["type"], int(argument["bits"])
    if kind[0] == "i":
        width = int(kind[1:])
        return bits if argument["is_unsigned"] or width == 1 else bits - (bits >> width - 1 << width)
    if kind in SMALL_FLOATS:
        exponent_bits, fraction_bits = SMALL_FLOATS[kind]
        exponent, fraction = divmod(bits & 0x7F, 1 << fraction_bits)
        power = max(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits
        return (-1.0 if bits & 0x80 else 1.0) * (fraction + (bool(exponent) << fraction_bits)) * 2.0**power
    form, shift = {"f16": ("<e", 0), "bf16": ("<f", 16), "f64": ("<d", 0)}.get(kind, ("<f", 0))
    return float(struct.unpack(form, (bits << shift).to_bytes(struct.calcsize(form), "little"))[0])


def nested(members: Any) -> Any:
    """A struct is a dict, and an array in it, whose members are named by numbers, a list."""
    if not isinstance(members, dict):
        return members
    if all(name.isdigit() for name in members):
        return [nested(member) for member in members.values()]
    return {name: nested(member) for name, member in members.items()}


def bind(launcher: Callable[..., None], launch: Json, pointers: list[int]) -> Callable[[], None]:
    parameters: Json = {}
    variables = []
    for argument, pointer in zip(launch.get("arguments", []), pointers, strict=True):
        value: Any = None
        if argument["kind"] == "scalar":
            value = number_of(argument)
        elif argument["kind"] != "null":
            value = device_array(pointer, {"typestr": "|u1", "shape": (argument["bytes"],), "strides": None})
        *path, name = argument["name"].split(".")
        if argument["kind"] == "symbol" and not path:
            variables.append(value)
        else:
            functools.reduce(lambda inner, step: inner.setdefault(step, {}), path, parameters)[name] = value
    # The launcher may have renamed a variable, but keeps them last and in order.
    names = list(inspect.signature(launcher).parameters)
    keywords = dict(zip(names[len(names) - len(variables) :], variables, strict=True))
    shape = tuple(launch["grid"]), tuple(launch["block"])
    return functools.partial(
        launcher, *shape, *map(nested, parameters.values()), shared_bytes=launch["shared_bytes"], **keywords
    )


def seconds_of(work: Callable[[], object]) -> float:
    """Its processor time, with that of the programs that it ran, unless less time has passed.

    Unlike the time that passed, that does not grow while other compilers have the processors.
    """
    began, used = time.perf_counter(), sum(os.times()[:4])
    work()
    return min(time.perf_counter() - began, sum(os.times()[:4]) - used)


def installed(*packages: str) -> str:
    """The version of the first of them that is there."""
    found = (release.version for name in packages for release in importlib.metadata.distributions(name=name))
    return next(found, "")


def describe() -> Json:
    python = shlex.quote(sys.executable)
    install = f"{python} -m pip install -U 'cuda-tile[tileiras]'"

    def part(name: str, version: str, problem: str, remedy: str) -> Json:
        return {"name": name, "version": version} | ({"problem": problem, "remedy": remedy} if problem else {})

    parts = [part("Python", sys.version.split()[0], "", "")]
    try:
        import cuda.tile as ct

        is_old = tuple(int(number) for number in ct.__version__.split(".")[:2]) < (1, 9)
        parts.append(part("cuda-tile", ct.__version__, f"{ct.__version__} is older than 1.9" * is_old, install))
    except Exception as error:
        parts.append(part("cuda-tile", "", f"{sys.executable} cannot import it: {error}", install))

    compiler = installed("nvidia-cuda-tileiras")
    homes = (os.environ.get("CUDA_HOME", ""), "/usr/local/cuda")
    search = os.pathsep.join([os.environ.get("PATH", ""), *(f"{home}/bin" for home in homes if home)])
    if not compiler and (program := shutil.which("tileiras", path=search)):
        said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
        compiler = next((word[1:] for word in said.split() if word[0] == "V" and word[1:2].isdigit()), program)
    parts.append(part("tileiras", compiler, "" if compiler else "it is neither a package nor on the PATH", install))

    libraries = [name for name in ("cupy", "torch") if importlib.util.find_spec(name)]
    version = installed("cupy", "cupy-cuda13x", "cupy-cuda12x") if "cupy" in libraries else installed("torch")
    problem = "" if libraries else "CuPy or PyTorch is needed to allocate scratch memory for some conversions"
    name = {"cupy": "CuPy", "torch": "PyTorch"}[(libraries or ["cupy"])[0]]
    parts.append(part(name, version, problem, f"{python} -m pip install cupy-cuda13x"))

    nvidia = importlib.util.find_spec("nvidia")
    roots = list(nvidia.submodule_search_locations or []) if nvidia else []
    toolkits = [f"{root}/{folder}" for root in roots for folder in ("cu13", "cuda_nvrtc", "cuda_runtime")]
    return {"machine": {"parts": parts}, "toolkits": toolkits}


class Child:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.modules: dict[str, types.ModuleType] = {}

    @functools.cached_property
    def driver(self) -> Driver:
        return Driver()

    def launcher(self, variant: Json) -> Callable[..., None]:
        """cuTile keeps what it has compiled with the module, so a module is loaded once."""
        if (name := variant["module"]["name"]) not in self.modules:
            path = Path(self.folder, f"conversion_{len(sys.modules)}.py")
            path.write_bytes(bytes.fromhex(variant["module"].get("hex", "")))
            module = sys.modules[path.stem] = types.ModuleType(path.stem)
            module.__file__ = str(path)
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
            self.modules[name] = module
        launcher: Callable[..., None] = getattr(self.modules[name], variant["launcher"])
        return launcher

    def bound(self, request: Json, base: int) -> Callable[[], None]:
        pointers = [base + offset for offset in request["arena"].get("offsets", [])]
        return bind(self.launcher(request["variant"]), request["launch"], pointers)

    def compile(self, request: Json) -> Json:
        """Calls the launcher while another kernel has the GPU: with arrays that do not exist, and to no effect."""
        import cuda.tile as ct

        driver, real_launch = self.driver, ct.launch
        seconds: list[float] = []

        def stand_in(argument: Any) -> Any:
            """cuTile asks which GPU an array is on, and specialises on its alignment."""
            interface = getattr(argument, "__cuda_array_interface__", None)
            return device_array(driver.spare.value + interface["data"][0] % 256, interface) if interface else argument

        def launch_nothing(_stream: Any, grid: Any, kernel: Any, arguments: Any) -> None:
            with driver.discarding() as stream:
                stand_ins = tuple(map(stand_in, arguments))
                seconds.append(seconds_of(lambda: real_launch(stream, grid, kernel, stand_ins)))

        ct.launch = launch_nothing
        try:
            self.bound(request, 1 << 56)()
        finally:
            ct.launch = real_launch
        return {"compile_seconds": round(sum(seconds), 3)}

    def run(self, request: Json) -> Json:
        with self.driver.opened(request["arena"]) as base:
            self.bound(request, base)()
        return {}

    def time(self, request: Json) -> Json:
        """By the same steps as DeviceChild::timeLaunches."""
        driver, arena, schedule = self.driver, request["arena"], request["schedule"]
        arguments = zip(request["launch"].get("arguments", []), arena.get("offsets", []), strict=True)
        written = [(offset, argument["bytes"]) for argument, offset in arguments if argument["is_written"]]
        on_device: list[float] = []
        on_host: list[float] = []
        with driver.opened(arena) as base:

            def restore(offset: int, size: int) -> None:
                copy = Address(base + arena["bytes"] + offset)
                driver.call("cuMemcpyDtoDAsync_v2", Address(base + offset), copy, Size(size), None)

            launch, began, rounds, flushes = self.bound(request, base), time.perf_counter(), 0, 1
            flushed = Address(base + 2 * arena["bytes"])
            while (
                len(on_device)
                < schedule["fewest_samples" if time.perf_counter() - began > schedule["seconds"] else "samples"]
            ):
                for offset, size in written:
                    restore(offset, size)
                for _ in range(flushes):
                    driver.call("cuMemsetD8Async", flushed, 0, Size(arena["flush_bytes"]), None)
                driver.call("cuEventRecord", driver.start, None)
                called = time.perf_counter()
                launch()
                host = time.perf_counter() - called
                driver.call("cuEventRecord", driver.end, None)
                has_waited = driver.attempt("cuEventQuery", driver.start) == 0 and flushes < schedule["most_flushes"]
                driver.call("cuEventSynchronize", driver.end)
                rounds, flushes = rounds + 1, flushes << has_waited
                is_warm = rounds > schedule["warm_ups"] or time.perf_counter() - began > schedule["seconds"]
                if not has_waited and is_warm:
                    milliseconds = ctypes.c_float()
                    driver.call("cuEventElapsedTime", ctypes.byref(milliseconds), driver.start, driver.end)
                    on_device.append(1e3 * milliseconds.value)
                    on_host.append(1e6 * host)
            restore(0, arena["bytes"])
        return {"device_times": on_device, "host_times": on_host}

    def answer(self, request: Json) -> Json:
        try:
            if request["kind"] == "describe":
                return describe()
            return {"compile": self.compile, "run": self.run, "time": self.time}[request["kind"]](request)
        except Exception as error:
            is_fatal = "driver" in vars(self) and self.driver.attempt("cuCtxSynchronize") != 0
            return explain(error, request["kind"]) | {"is_fatal": is_fatal}


def explain(error: Exception, step: str) -> Json:
    kind, text = type(error).__name__, " ".join(str(error).split())[:600]
    if isinstance(error, DriverError):
        return {"status": STATUS_OF_ERROR.get(error.number, "faulted"), "detail": text}
    if kind == "OutOfMemoryError":
        return {"status": "out of memory", "detail": text}
    if type(error) is ValueError:
        return {"status": "refused", "detail": f"the launcher rejected the arguments: {text}"}
    if "failed to compile Tile IR program" in text and not installed("nvidia-cuda-tileiras"):
        text += (
            " (a tileiras on the PATH takes ptxas and libnvvm from CUDA_HOME, and fails with those of an older"
            " toolkit; pip install 'cuda-tile[tileiras]' brings its own)"
        )
    return {"status": "not compiled" if step == "compile" else "faulted", "detail": f"{kind}: {text}"}


def end_with_parent(folder: str) -> None:
    """Also while a kernel or tileiras hangs."""
    watcher = select.poll()
    watcher.register(0, select.POLLRDHUP)
    watcher.poll()
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    child = Child(tempfile.mkdtemp(prefix="tilescope-"))
    os.environ.setdefault("CUDA_TILE_TEMP_DIR", child.folder)
    threading.Thread(target=end_with_parent, args=(child.folder,)).start()
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin.buffer:
        print(json.dumps(child.answer(json.loads(line))), file=replies, flush=True)


if __name__ == "__main__":
    main()
