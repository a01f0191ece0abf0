"""Calls an emitted launcher on a job's arrays."""

import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from .job import Job
from .memory import Bytes, Memory, Place


class Library(Protocol):
    """An array library, such as PyTorch or CuPy."""

    name: str

    def upload(self, data: Bytes) -> Any: ...
    def download(self, array: Any) -> Bytes: ...
    def view(self, array: Any, place: Place) -> Any: ...


def load_launcher(path: Path) -> Callable[..., None]:
    spec = importlib.util.spec_from_file_location(f"emitted_{abs(hash(path))}", path)
    if spec is None or spec.loader is None:
        raise ImportError(f"cannot load {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    launchers: list[Callable[..., None]] = [
        value for name, value in vars(module).items() if name.startswith("launch_") and inspect.isfunction(value)
    ]
    [launcher] = launchers
    return launcher


class Arguments:
    """A fresh copy of a job's memory in one library's arrays."""

    def __init__(self, job: Job, memory: Memory, library: Library) -> None:
        self.job, self.library = job, library
        self.allocations = {name: library.upload(data) for name, data in memory.allocations.items()}
        self.values: dict[str, Any] = {}
        for parameter in job.parameters:
            place, given = memory.places.get(parameter.name), job.args.get(parameter.name)
            if place:
                self.values[parameter.name] = library.view(self.allocations[place.allocation], place)
            else:
                self.values[parameter.name] = float(given) if isinstance(given, str) else given

    def bind(self, launcher: Callable[..., None], **keywords: Any) -> Callable[[], None]:
        job = self.job
        passed = [self.values[p.name] for p in job.parameters if p.kind != "symbol"]
        symbols = [self.values[p.name] for p in job.parameters if p.kind == "symbol"]
        # The launcher may have renamed a symbol, but keeps them last and in order.
        names = list(inspect.signature(launcher).parameters)
        keywords |= dict(zip(names[len(names) - len(symbols) :], symbols, strict=True))
        grid, block = tuple(job.grid), tuple(job.called_with_block or job.block)
        return lambda: launcher(grid, block, *passed, shared_bytes=job.shared_bytes, **keywords)

    def download(self) -> dict[str, Bytes]:
        return {name: self.library.download(array) for name, array in self.allocations.items()}
