"""The real cuda.tile and tileiras compile what emitted launchers launch. No GPU is needed."""

import inspect
import io
import math
import os

import cutile_interpreter
import pytest
from built import PROGRAM, ROOT
from cuda.tile import compilation
from host_library import HostLibrary
from lint import assert_passes_ruff

from gpu.harness import prepare
from gpu.harness.job import FORMS, Job
from gpu.harness.launcher import Arguments, load_launcher
from gpu.harness.memory import Memory
from gpu.harness.pool import Task, run_tasks

SEEDS = range(1, 13)
SECONDS_EACH = 300
TARGETS = {order.name: ("sm_90", "sm_100", "sm_120") for order in prepare.case_orders()}
TARGETS |= {f"random/{seed}": ("sm_90",) for seed in SEEDS}
BUILDS = [(job, form, target) for job, targets in TARGETS.items() for form in FORMS for target in targets]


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


def compile_launch(folder, form, target):
    """Runs in a child, since tileiras may crash or hang."""
    job, library, launches = Job.load(folder), HostLibrary(), []
    with library.launching_with(lambda _stream, _grid, *launch: launches.append(launch)):
        Arguments(job, Memory(job, folder), library).bind(load_launcher(folder / f"{form}.py"))()
    [(kernel, arguments)] = launches
    annotations = [parameter.annotation for parameter in inspect.signature(kernel._pyfunc).parameters.values()]
    constraints = [constraint_of(*pair) for pair in zip(arguments, annotations, strict=True)]
    signature = compilation.KernelSignature(constraints, compilation.CallingConvention.cutile_python_v1())
    cubin = io.BytesIO()
    compilation.export_kernel(kernel, [signature], cubin, gpu_code=target, output_format="cubin")
    return {"status": "ok", "cubin": cubin.getvalue()}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    random = prepare.random_orders(PROGRAM.parent, SEEDS, 100, tmp_path_factory.mktemp("random"))
    for order in (*prepare.case_orders(), *random):
        prepare.write_job(order, PROGRAM, folder / order.name)
    return folder


@pytest.fixture(scope="module")
def results(jobs):
    tasks = [Task({"build": build}, compile_launch, (jobs / build[0], *build[1:])) for build in BUILDS]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_TILE_CACHE_DIR", "off")
        return {result["build"]: result for result in run_tasks(tasks, min(os.cpu_count(), 8), SECONDS_EACH, math.inf)}


def test_all_cases_are_here():
    assert len(TARGETS) - len(SEEDS) == len(list((ROOT / "tests" / "cases").glob("*/kernel.cu"))) >= 14


@pytest.mark.parametrize("build", BUILDS, ids="-".join)
def test_compiles(results, build):
    result = results[build]
    assert result["status"] == "ok", result.get("trace", result)
    assert result["cubin"].startswith(b"\x7fELF")


def test_emitted_files_pass_ruff(jobs):
    assert len(list(jobs.rglob("*.py"))) == len(FORMS) * len(TARGETS)
    assert_passes_ruff(*jobs.rglob("*.py"))
