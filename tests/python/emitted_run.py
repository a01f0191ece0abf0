"""Converts a kernel, runs the emitted module on the CPU, and compares its buffers with the tile simulator's."""

import functools
import importlib.util
import inspect
import json
import subprocess
import sys
from unittest import mock

import cuda.tile as ct
import cutile_interpreter
import numpy as np
from fake_libraries import Gpu

TOLERANCES = {"float16": 2e-3, "float32": 1e-4, "float64": 1e-13}


def load(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _assert_same(actual, expected, name):
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(actual, expected, err_msg=name)
        return
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    tolerance = TOLERANCES[expected.dtype.name] * float(largest)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, err_msg=name)


def assert_runs_as_simulated(program, source, options, folder, make_library):
    """`options` choose one kernel of `source`. Returns the emitted file."""
    emitted = folder / "emitted.py"
    for command in (["check", "--save", folder, "--save-launch", folder], ["convert", "--no-check", "-o", emitted]):
        done = subprocess.run([program, *command, source, *options], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
    launch = json.loads((folder / "launch.json").read_text())

    gpu = Gpu()
    library = make_library(gpu)
    values, arrays = {}, {}
    for name, value in launch["args"].items():
        if isinstance(value, dict):
            value = arrays[name] = library.array(np.load(folder / value["file"]))
        *path, last = name.split(".")  # A struct is a dict.
        functools.reduce(lambda struct, key: struct.setdefault(key, {}), path, values)[last] = value
    [launcher] = [function for name, function in vars(load(emitted)).items() if name.startswith("launch_")]
    accepted = inspect.signature(launcher).parameters
    reserved = ("grid", "block", "shared_bytes", "stream")
    keywords = {name if name in accepted and name not in reserved else name + "_": values[name] for name in values}
    with (
        mock.patch.dict(sys.modules, {library.__name__: library}),
        mock.patch.object(ct, "launch", functools.partial(cutile_interpreter.launch, gpu)),
    ):
        launcher(launch["grid"], launch["block"], shared_bytes=launch.get("shared_bytes", 0), **keywords)

    assert arrays
    for name, array in arrays.items():
        expected = np.load(folder / "tile" / f"{name}.npy").ravel()
        _assert_same(array.read(expected.dtype), expected, name)
    return emitted
