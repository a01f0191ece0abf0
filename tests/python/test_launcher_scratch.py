"""Large launches use scratch memory to go faster, as gpu/harness checks on a GPU, and do without where they must."""

import contextlib
import io
import runpy
import subprocess

import cutile_interpreter
import numpy as np
import pytest
from built import PROGRAM, ROOT
from cuda.tile import compilation
from host_library import HostLibrary
from lint import assert_passes_ruff
from test_compiles import signature_of

from gpu.harness.scratch import SCENARIOS, K, M, N, multiplied, whole_numbers

SPLIT = ["_split_rows", "_split_rows", "product_split"]
KERNELS = dict.fromkeys(SCENARIOS, SPLIT) | {
    "values_that_cannot_be_split": 4 * SPLIT,
    "batches_of_transposed_operands": ["_split_rows", "_split_rows", "batched_split"],
    "chosen_operands": ["_split_rows", "_split_rows", "chosen_split"],
    "unaligned_halves": ["_copy_rows", "_copy_rows", "half_product"],
    "crowded_bins": ["tally", "_add_copies", "_add_copies"],
}


@pytest.fixture(scope="module")
def launchers(tmp_path_factory):
    module = tmp_path_factory.mktemp("scratch") / "scratch.py"
    source = ROOT / "gpu" / "harness" / "scratch.cu"
    subprocess.run([PROGRAM, "convert", source, "--no-check", "--block", "16x16", "-o", module], check=True)
    assert_passes_ruff(module)
    return runpy.run_path(str(module))


@contextlib.contextmanager
def recorded(library, interprets=False):
    """Gives the list of the kernels that are launched, with their arguments."""
    launches = []

    def launch(stream, grid, kernel, arguments):
        launches.append((kernel, arguments))
        if interprets:
            cutile_interpreter.launch(library.gpu, stream, grid, kernel, arguments)

    with library.launching_with(launch):
        yield launches


def names(launches):
    return [kernel._pyfunc.__name__ for kernel, _ in launches]


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_scenario_gives_its_results(launchers, name):
    library = HostLibrary()
    with recorded(library, interprets=True) as launches:
        SCENARIOS[name](launchers, library)
    assert names(launches) == KERNELS[name]
    if KERNELS[name] is not SPLIT:
        for kernel, arguments in dict(launches).items():
            cubin = io.BytesIO()
            compilation.export_kernel(
                kernel, [signature_of(kernel, arguments)], cubin, gpu_code="sm_90", output_format="cubin"
            )
            assert cubin.getvalue().startswith(b"\x7fELF")


def kernels_of_a_product(launchers, library, depth=K):
    with recorded(library) as launches:
        multiplied(launchers["launch_product"], library, whole_numbers((M, depth)), whole_numbers((depth, N)))
    return names(launches)


def test_a_short_sum_is_not_split(launchers):
    assert kernels_of_a_product(launchers, HostLibrary(), 383) == ["product"]


def test_a_gpu_with_slow_tensor_cores_does_not_split(launchers):
    library = HostLibrary()
    library.gpu.capability = (8, 9)
    assert kernels_of_a_product(launchers, library) == ["product"]


def test_a_cupy_graph_gets_no_scratch(launchers):
    library = HostLibrary()
    library.gpu.is_capturing = True
    assert kernels_of_a_product(launchers, library) == ["product"]


def test_without_memory_for_the_second_operand_nothing_is_split(launchers):
    library = HostLibrary()
    library.gpu.memory = library.gpu.memory[: 4 * (M * K + K * N + M * N) + 9 * M * K]
    assert kernels_of_a_product(launchers, library) == ["product"]


@pytest.mark.parametrize(("rows", "columns", "kernels"), [(16, 30_000, ["product"]), (2048, 2048, SPLIT)])
def test_operands_must_be_reused_enough(launchers, rows, columns, kernels):
    library = HostLibrary()
    arrays = [library.upload(np.zeros(count, np.float32)) for count in (rows * K, K * columns, rows * columns)]
    with recorded(library) as launches:
        launchers["launch_product"]((columns // 16, rows // 16), (16, 16), *arrays, rows, columns, K)
    assert names(launches) == kernels
    assert launches[-1][0]._compiler_options.num_worker_warps == (8 if kernels is SPLIT else None)
