"""The launcher's contract as gpu/harness checks it, on the CPU."""

import functools
import runpy
import subprocess

import cutile_interpreter
import pytest
from built import PROGRAM, ROOT
from host_library import HostLibrary

from gpu.harness.contracts import CHECKS, SCENARIOS, fault_in, fault_of


@pytest.fixture(scope="module", params=["lifted", "faithful"])
def launchers(request, tmp_path_factory):
    module = tmp_path_factory.mktemp(request.param) / "contracts.py"
    source = ROOT / "gpu" / "harness" / "contracts.cu"
    subprocess.run([PROGRAM, "convert", source, "--no-check", "--form", request.param, "-o", module], check=True)
    return runpy.run_path(str(module))


def interpreted_fault(name, launchers):
    library = HostLibrary()
    with library.launching_with(functools.partial(cutile_interpreter.launch, library.gpu)):
        return fault_of(CHECKS[name], launchers, library)


# The interpreter has no bfloat16, so those checks are left to the GPU.
@pytest.mark.parametrize("name", [name for name in CHECKS if "bfloat16" not in name])
def test_the_contract_is_kept(launchers, name):
    assert interpreted_fault(name, launchers) == ""


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_scenario_gives_its_results(launchers, scenario):
    library = HostLibrary()
    with library.launching_with(functools.partial(cutile_interpreter.launch, library.gpu)):
        assert fault_in(scenario, launchers, library) == ""


def test_a_launcher_that_does_nothing_is_caught():
    idle = dict.fromkeys(["launch_shift", "launch_add_up"], lambda *_, **__: None)
    assert interpreted_fault("in_place", idle) == "y is wrong"
    assert interpreted_fault("wrong_block", idle) == "the launcher did not raise ValueError"
