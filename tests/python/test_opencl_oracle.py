"""PoCL runs each OpenCL kernel on the launch that the check used, and both simulators must have left what it leaves."""

import json
import os
import re
import subprocess

import numpy
import pyopencl
import pytest
from built import PROGRAM, ROOT

SOURCES = sorted((ROOT / "tests" / "platforms" / "opencl").glob("*.cl"))
KERNELS = [(source, name) for source in SOURCES for name in re.findall(r"kernel .*?void (\w+)\(", source.read_text())]
SCALARS = {"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8", "float": "f4", "double": "f8"}


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    os.environ["POCL_CACHE_DIR"] = str(tmp_path_factory.mktemp("pocl"))
    [platform] = [each for each in pyopencl.get_platforms() if each.name == "Portable Computing Language"]
    return pyopencl.CommandQueue(pyopencl.Context(platform.get_devices()[:1]))


@pytest.fixture(scope="module")
def programs(queue):
    def build(source):
        return pyopencl.Program(queue.context, source.read_text()).build("-w -cl-kernel-arg-info", cache_dir=False)

    return {source: build(source) for source in SOURCES}


def run_with_pocl(queue, kernel, folder):
    """Gives each buffer afterwards, by name."""
    launch = json.loads((folder / "launch.json").read_text())
    arrays, buffers, arguments = {}, {}, []
    for place in range(kernel.num_args):
        name = kernel.get_arg_info(place, pyopencl.kernel_arg_info.NAME)
        space = kernel.get_arg_info(place, pyopencl.kernel_arg_info.ADDRESS_QUALIFIER)
        if space == pyopencl.kernel_arg_address_qualifier.LOCAL:
            arguments.append(pyopencl.LocalMemory(max(launch["args"][name], 16)))
        elif space == pyopencl.kernel_arg_address_qualifier.PRIVATE:
            dtype = SCALARS[kernel.get_arg_info(place, pyopencl.kernel_arg_info.TYPE_NAME).rstrip("0123456789")]
            parts = [value for key, value in launch["args"].items() if key.partition(".")[0] == name]
            arguments.append(numpy.array(parts, dtype))
        else:
            arrays[name] = numpy.load(folder / f"{name}.npy")
            # A vector of three is read as one of four.
            padded = arrays[name].tobytes() + bytes(128)
            buffers[name] = pyopencl.Buffer(queue.context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=padded)
            arguments.append(buffers[name])
    grid, block = ((launch[key] + [1, 1])[:3] for key in ("grid", "block"))
    kernel(queue, tuple(numpy.multiply(grid, block)), tuple(block), *arguments)
    for name, array in arrays.items():
        if array.size:
            pyopencl.enqueue_copy(queue, array, buffers[name])
    return arrays


@pytest.mark.parametrize(("source", "name"), KERNELS, ids=[name for _, name in KERNELS])
def test_both_simulators_agree_with_pocl(source, name, queue, programs, tmp_path):
    command = [PROGRAM, "check", source, "--kernel", name, "--save", tmp_path, "--save-launch", tmp_path / "launch"]
    check = subprocess.run(command, capture_output=True, text=True, check=False)
    assert check.returncode == 0, check.stderr
    assert ": matches" in check.stdout, check.stdout

    expected = run_with_pocl(queue, pyopencl.Kernel(programs[source], name), tmp_path / "launch")
    assert any((array != numpy.load(tmp_path / "launch" / f"{key}.npy")).any() for key, array in expected.items())
    for side in ("source", "tile"):
        for key, array in expected.items():
            found = numpy.load(tmp_path / side / f"{key}.npy")
            if array.dtype.kind == "f" and array.itemsize >= 4:
                numpy.testing.assert_allclose(found, array, rtol=2e-5, atol=2e-6, err_msg=f"{side} {key}")
            else:
                numpy.testing.assert_array_equal(found, array, err_msg=f"{side} {key}")
