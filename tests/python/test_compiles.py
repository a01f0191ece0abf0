"""The real cuda.tile and tileiras compile what emitted launchers launch. No GPU is needed."""

import inspect
import io
import json
import multiprocessing
import os
import runpy
import subprocess
from concurrent.futures import ProcessPoolExecutor

import cutile_interpreter
import pytest
from built import PROGRAM, ROOT
from cuda.tile import compilation
from host_library import HostLibrary
from lint import assert_passes_ruff

from gpu.runner.conversion_child import bind

FORMS = ("lifted", "faithful")
SEEDS = range(1, 13)
SECONDS_EACH = 300
CASES = sorted((ROOT / "tests" / "cases").glob("*/kernel.cu"))
TARGETS = {case.parent.name: ("sm_90", "sm_100", "sm_120") for case in CASES}
TARGETS |= {f"random_{seed}": ("sm_90",) for seed in SEEDS}
BUILDS = [(name, form, target) for name, targets in TARGETS.items() for form in FORMS for target in targets]


def constraint_of(argument, annotation):
    """With the unit strides and the alignment that a real launch would specialise on."""
    constraint, values = cutile_interpreter.bind(argument, annotation)
    if not isinstance(constraint, compilation.ArrayConstraint):
        return constraint
    return compilation.ArrayConstraint(
        constraint.dtype,
        constraint.ndim,
        index_dtype=constraint.index_dtype,
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=False,
        stride_constant=[1 if stride == 1 else None for stride in values[-constraint.ndim :]],
        base_addr_divisible_by=16 if values[0] % 16 == 0 else 1,
    )


def signature_of(kernel, arguments):
    annotations = [parameter.annotation for parameter in inspect.signature(kernel._pyfunc).parameters.values()]
    constraints = [constraint_of(*pair) for pair in zip(arguments, annotations, strict=True)]
    return compilation.KernelSignature(constraints, compilation.CallingConvention.cutile_python_v1())


def compile_launch(job, described, form, target):
    """`described` is a kernel of the job's."""
    [launch], launches = described["launches"], []
    [variant] = [variant for variant in described["variants"] if variant["label"]["name"] == form]
    launcher = runpy.run_path(str(job / variant["module"]["name"]))[variant["launcher"]]
    pointers = [place << 36 for place in range(1, len(launch["arguments"]) + 1)]
    with HostLibrary().launching_with(lambda _stream, _grid, *called: launches.append(called)):
        bind(launcher, launch, pointers)()
    [(kernel, arguments)] = [each for each in launches if not each[0]._pyfunc.__name__.startswith("_")]
    cubin = io.BytesIO()
    compilation.export_kernel(kernel, [signature_of(kernel, arguments)], cubin, gpu_code=target, output_format="cubin")
    return cubin.getvalue()


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    random, folder = tmp_path_factory.mktemp("random"), tmp_path_factory.mktemp("job")
    options = ["--first", str(SEEDS.start), "--count", str(len(SEEDS)), "--blocks", "100"]
    subprocess.run([PROGRAM.parent / "random_kernels", "--only-write", "-o", random, *options], check=True)
    sources = [*CASES, *(random / f"random_{seed}.cu" for seed in SEEDS)]
    options = ["--launch-suffix", "large", "--both-forms", "--no-check", "--no-time", "--job", folder]
    subprocess.run([PROGRAM, "run", *sources, *options], check=True)
    return folder


@pytest.fixture(scope="module")
def cubins(job):
    kernels = dict(zip(TARGETS, json.loads((job / "job.json").read_text())["kernels"], strict=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_TILE_CACHE_DIR", "off")
        patch.setenv("CUDA_TILE_COMPILER_TIMEOUT_SEC", str(SECONDS_EACH))
        with ProcessPoolExecutor(min(os.cpu_count(), 8), multiprocessing.get_context("spawn")) as pool:
            return {build: pool.submit(compile_launch, job, kernels[build[0]], *build[1:]) for build in BUILDS}


def test_all_cases_are_here():
    assert len(CASES) >= 14


@pytest.mark.parametrize("build", BUILDS, ids="-".join)
def test_compiles(cubins, build):
    assert cubins[build].result().startswith(b"\x7fELF")


def test_emitted_files_pass_ruff(job):
    assert len(list(job.rglob("*.py"))) == len(FORMS) * len(TARGETS)
    assert_passes_ruff(*job.rglob("*.py"))
