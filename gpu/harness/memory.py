"""A job's arrays on the host: their contents, their places between guard zones, and how two results differ."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .job import Job

Bytes = NDArray[np.uint8]

GUARD_BYTES = 1 << 16
GUARD_VALUE = 0x5B  # As a float of any width it is finite and large, so a stray read shows too.
# Shares of a buffer's largest value. Other types must match exactly.
TOLERANCES = {"float64": 1e-13, "float32": 1e-4, "float16": 2e-3, "bfloat16": 1.6e-2}


def storage(dtype: str) -> np.dtype[Any]:
    return np.dtype("uint16" if dtype == "bfloat16" else dtype)


def encode(values: Any, dtype: str) -> NDArray[Any]:
    if dtype != "bfloat16":
        return np.asarray(values, dtype).reshape(-1)
    bits = np.asarray(values, np.float32).reshape(-1).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def decode(data: Bytes, dtype: str) -> NDArray[Any]:
    elements = data.view(storage(dtype))
    return (elements.astype(np.uint32) << 16).view(np.float32) if dtype == "bfloat16" else elements


def read_bytes(path: Path) -> Bytes:
    array = np.load(path)
    return np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).view(np.uint8)


def _contents(folder: Path, spec: dict[str, Any], dtype: str, seed: list[int]) -> Bytes:
    if "file" in spec:
        return read_bytes(folder / spec["file"])
    if "values" in spec:
        values = encode(spec["values"], dtype)
    elif "fill" in spec:
        values = np.repeat(encode(spec["fill"], dtype), spec["count"])
    elif dtype in TOLERANCES:
        low, high = spec["uniform"]
        values = encode(np.random.default_rng(seed).uniform(low, high, spec["count"]), dtype)
    else:
        low, high = spec["uniform"]
        values = np.random.default_rng(seed).integers(low, high, spec["count"], storage(dtype), endpoint=True)
    return (np.cumsum(values, dtype=values.dtype) if spec.get("cumulative") else values).view(np.uint8)


@dataclass(frozen=True)
class Place:
    allocation: str
    start: int
    end: int
    dtype: str


class Memory:
    """Each allocation is named after the array that it was made for."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.allocations: dict[str, Bytes] = {}
        self.places: dict[str, Place] = {}
        for parameter in sorted(job.arrays(), key=lambda array: "within" in job.args[array.name]):
            name, dtype, spec = parameter.name, parameter.dtype, job.args[parameter.name]
            offset = spec.get("offset", 0) * storage(dtype).itemsize
            if "within" in spec:
                start = self.places[spec["within"]].start + offset
                self.places[name] = Place(spec["within"], start, start + spec["count"] * storage(dtype).itemsize, dtype)
                continue
            data = _contents(folder, spec, dtype, [job.seed, spec.get("seed", 0), zlib.crc32(name.encode())])
            self.allocations[name] = np.pad(data, (GUARD_BYTES + offset, GUARD_BYTES), constant_values=GUARD_VALUE)
            whole_dtype = dtype if data.size % storage(dtype).itemsize == 0 else "uint8"
            self.places[name] = Place(name, GUARD_BYTES + offset, GUARD_BYTES + offset + data.size, whole_dtype)

    def updated_from(self, folder: Path) -> dict[str, Bytes]:
        """The allocations, with each array replaced for which the folder has a file."""
        after = {name: data.copy() for name, data in self.allocations.items()}
        for path in folder.glob("*.npy"):
            place = self.places[path.stem]
            after[place.allocation][place.start : place.end] = read_bytes(path)
        return after

    def is_unchanged(self, after: dict[str, Bytes]) -> bool:
        return all(np.array_equal(data, after[name]) for name, data in self.allocations.items())

    def differences(self, wanted: dict[str, Bytes], got: dict[str, Bytes]) -> list[str]:
        found = (self._difference(name, wanted[name], got[name]) for name in self.allocations)
        return [difference for difference in found if difference]

    def _difference(self, name: str, wanted: Bytes, got: Bytes) -> str:
        if np.array_equal(wanted, got):
            return ""
        place = self.places[name]
        for side, data in (("this side", got), ("the reference", wanted)):
            if (data[: place.start] != GUARD_VALUE).any() or (data[place.end :] != GUARD_VALUE).any():
                return f"{side} wrote outside {name}"
        right, ours = (decode(data[place.start : place.end], place.dtype) for data in (wanted, got))
        wrong = right != ours
        if place.dtype in TOLERANCES:
            is_input = np.array_equal(wanted, self.allocations[name])
            largest = float(np.abs(right[np.isfinite(right)]).max(initial=0))
            allowed = 0 if is_input else TOLERANCES[place.dtype] * largest
            with np.errstate(invalid="ignore", over="ignore"):
                wrong &= ~(np.abs(right.astype(np.float64) - ours) <= allowed) & ~(np.isnan(right) & np.isnan(ours))
        if not wrong.any():
            return ""
        first = int(wrong.argmax())
        return f"{name}[{first}] is {ours[first]}, not {right[first]} ({int(wrong.sum())} of {wrong.size} differ)"
