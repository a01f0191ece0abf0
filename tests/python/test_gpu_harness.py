"""The parts of the GPU harness that need no GPU. A harness that saw no difference would pass anything."""

import functools
import math
import os
import subprocess
import sys
import time

import cutile_interpreter
import numpy as np
import pytest
from built import PROGRAM, ROOT
from host_library import HostLibrary

from gpu.harness import prepare, run, source, tasks
from gpu.harness.job import FORMS, HarnessError, Job, Parameter
from gpu.harness.launcher import Arguments, load_launcher
from gpu.harness.memory import Memory, decode, encode
from gpu.harness.pool import Task, run_tasks


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    saxpy = ROOT / "tests" / "cases" / "saxpy" / "kernel.cu"
    words = ["prepare", folder / "jobs.tar.xz", "--build", PROGRAM.parent, "--cases", "--timing", "--contracts"]
    subprocess.run([sys.executable, "-m", "gpu.harness", *words, "--file", saxpy], cwd=ROOT, check=True)
    assert "file/kernel.inferred" in run.unpack(folder / "jobs.tar.xz", folder)
    return folder


def interpret(folder, form):
    job, library = Job.load(folder), HostLibrary()
    memory = Memory(job, folder)
    arguments = Arguments(job, memory, library)
    launch = arguments.bind(load_launcher(folder / f"{form}.py"))
    with library.launching_with(functools.partial(cutile_interpreter.launch, library.gpu)):
        assert (tasks.refusal_fault(launch, job.raises) if job.raises else launch()) in ("", None)
    return memory, arguments.download()


@pytest.mark.parametrize("case", ["shared_shuffle", "wide_scalars"])
def test_a_job_gives_the_expected_results_only_once_it_has_run(jobs, case):
    memory, after = interpret(jobs / "case" / case, "faithful")
    wanted = memory.updated_from(jobs / "case" / case / "expected")
    assert memory.differences(wanted, after) == []
    assert len(memory.differences(wanted, memory.allocations)) == 1


# The interpreter has no bfloat16, so those contracts are left to the GPU.
CONTRACTS = [order for order in prepare.contract_orders() if "bfloat16" not in order.name]


@pytest.mark.parametrize("order", CONTRACTS, ids=lambda order: order.name)
def test_both_forms_keep_a_contract_alike(jobs, order):
    (memory, lifted), (_, faithful) = (interpret(jobs / order.name, form) for form in FORMS)
    assert memory.differences(faithful, lifted) == []
    does_nothing = "raises" in order.launch or 0 in (order.launch["args"].get("n"), order.launch["args"].get("M"))
    assert memory.is_unchanged(lifted) == does_nothing


def test_differences_are_found(tmp_path):
    arrays = [Parameter("x", "pointer", "float32"), Parameter("k", "pointer", "int64")]
    memory = Memory(Job("k", arrays, [1], [1], {"x": {"values": [0, 0]}, "k": {"count": 2, "fill": 0}}), tmp_path)

    def holding(x, k=(2**60, 1)):
        np.save(tmp_path / "x.npy", np.float32(x))
        np.save(tmp_path / "k.npy", np.int64(k))
        return memory.updated_from(tmp_path)

    wanted = holding([100, 1])
    assert memory.differences(wanted, holding([100, 1.005])) == []
    assert memory.differences(wanted, holding([100, 1.5])) == ["x[1] is 1.5, not 1.0 (1 of 2 differ)"]
    assert memory.differences(wanted, holding([math.nan, 1])) == ["x[0] is nan, not 100.0 (1 of 2 differ)"]
    assert len(memory.differences(wanted, holding([100, 1], (2**60 + 1, 1)))) == 1
    stray = holding([100, 1])
    stray["x"][memory.places["x"].end] = 0
    assert memory.differences(wanted, stray) == ["this side wrote outside x"]


def test_bfloat16_rounds_to_even():
    values = encode([1 + 2**-8, 1 + 3 * 2**-8, -77], "bfloat16")
    assert decode(values.view(np.uint8), "bfloat16").tolist() == [1, 1 + 2**-6, -77]


def test_sizes_are_only_arithmetic():
    assert prepare.size("cdiv(n, 4) * 2 + n / 4", {"n": 9}) == 8
    for text in ("m", "n.real", "n +", "n / 0"):
        with pytest.raises(HarnessError, match="cannot work out"):
            prepare.size(text, {"n": 9})


def test_broken_host_code_is_dropped():
    kernel = "__global__ void k() { /* } */ }"
    text = f'#include <gone.h>\nnamespace n {{\nint f() {{\n#define A "}}"\n  gone();\n}}\n{kernel}\n}}\n'
    assert source.without(text, {1}) == text.removeprefix("#include <gone.h>")
    assert source.without(text, {5}).split() == f'#include <gone.h> namespace n {{ #define A "}}" {kernel} }}'.split()


def test_the_pool_outlives_errors_crashes_and_hangs():
    works = {
        "error": (math.sqrt, -1),
        "crashed": (os._exit, 3),
        "timed out": (time.sleep, 600),
        "ok": (dict, [("status", "ok")]),
    }
    todo = [Task({"wanted": status}, work, (argument,)) for status, (work, argument) in works.items()]
    results = list(run_tasks(todo, 1, 20, math.inf))
    assert [result["status"] for result in results] == list(works)
    assert [result["status"] for result in run_tasks(todo, 1, 20, 0)] == ["not run"] * 4
