"""`tilescope run` and `doctor` from end to end: the real runner, NVRTC and Python child, on a fake driver."""

import json
import re
import shutil
import sys
import sysconfig

import pytest
from built import PROGRAM, ROOT
from fake_gpu import FAULTS, FakeGpu, wait_until

TWICE = FAULTS / "twice.cu"


@pytest.fixture
def gpu(tmp_path):
    fake = FakeGpu(tmp_path)
    yield fake
    fake.assert_nothing_is_left()


def outcomes(results):
    """For each kernel, those of its original and its conversions."""
    launches = {kernel["name"]: kernel["launches"][0] for kernel in results["kernels"]}
    return {
        name: [launch["original"], *(run["outcome"] for run in launch.get("conversions", []))]
        for name, launch in launches.items()
    }


def copy_of_twice(gpu, name="twice"):
    (gpu.folder / f"{name}.cu").write_text(TWICE.read_text().replace("twice", name))
    launch = gpu.folder / f"{name}.launch.json"
    launch.write_text((FAULTS / "twice.launch.json").read_text().replace("twice", name))
    return launch


def test_a_sound_kernel_matches_and_is_timed_over_a_sweep(gpu):
    done = gpu.call(PROGRAM, "run", TWICE, "--sweep", "n=100", "--json", "-o", "saved.json")
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads(done.stdout)
    assert results["machine"]["card"]["name"] == "Fake GPU"
    assert {"driver", "NVRTC", "cuda-tile", "tileiras"} < {part["name"] for part in results["machine"]["parts"]}
    launches = results["kernels"][0]["launches"]
    assert [(launch["work"]["size"], launch["work"]["flops"]) for launch in launches] == [(1000, 1000), (100, 100)]
    assert launches[0]["work"]["bytes"] == 8000
    for launch in launches:
        [conversion] = launch["conversions"]
        assert conversion["outcome"]["status"] == "matches"
        for timing in (launch["original"]["timing"], conversion["outcome"]["timing"]):
            assert 0 < timing["least_us"] <= timing["median_us"] <= timing["most_us"]
    assert "twice n=100" in gpu.call(PROGRAM, "run", "--results", "saved.json").stdout


def test_an_edited_module_runs_in_place_of_the_conversion(gpu):
    module = gpu.folder / "edited.py"
    assert gpu.call(PROGRAM, "convert", TWICE, "-o", module).returncode == 0
    right = module.read_text()
    for text, status in (right, "matches"), (right + "def launch_twice(*arguments, **options): pass\n", "differs"):
        module.write_text(text)
        gpu.free_memory()
        done = gpu.call(PROGRAM, "run", TWICE, "--module", module, "--no-time", "--json")
        assert outcomes(json.loads(done.stdout))["twice"][1]["status"] == status, done.stdout + done.stderr
        assert done.returncode == (status != "matches")
    module.write_text("")
    done = gpu.call(PROGRAM, "run", TWICE, "--module", module)
    assert done.returncode == 2 and "the module has no launcher for it" in done.stderr


def test_faults_of_originals_are_told_apart_and_the_job_goes_on(gpu):
    copy_of_twice(gpu, "crash")
    huge = copy_of_twice(gpu, "huge")
    huge.write_text(huge.read_text().replace("1000", "100000000"))
    (gpu.folder / "broken.cu").write_text("__global__ void broken(int* x) { x[0] = missing; }")
    done = gpu.call(PROGRAM, "run", gpu.folder, FAULTS, "--no-time", "--no-check", "--limit", "3", "--json")
    assert done.returncode == 1
    found = outcomes(json.loads(done.stdout))
    assert {name: sides[0]["status"] for name, sides in found.items()} == {
        "broken": "not run",
        "crash": "faulted",
        "huge": "out of memory",
        "endless": "timed out",
        "overrun": "out of bounds",
        "twice": "ran",
        "wild": "out of bounds",
    }
    assert found["overrun"][0]["detail"] == "it wrote to y[1000], past the end of its 1000 elements"
    assert "MiB free" in found["huge"][0]["detail"]
    assert found["broken"][1]["status"] == "refused"
    assert found["twice"][1]["status"] == "matches"


PLANTED = {
    "twice_wrong": ("_run_peeled(launch", "x = y\n    _run_peeled(launch", "differs", "y[0] is 154, not "),
    "twice_idle": ("_run_peeled(launch", "return\n    _run_peeled(launch", "differs", "(1000 of 1000 differ)"),
    "twice_stray": ("y = _view(", "y.pointer -= 4\n    y = _view(", "out of bounds", "y[-1], before the start"),
    "twice_refusing": (
        "_run_peeled(launch",
        "raise ValueError('no')\n    _run_peeled(launch",
        "refused",
        "the launcher rejected the arguments: no",
    ),
    "twice_hanging": (
        "_run_peeled(launch",
        "while y.pointer < 2**40: pass\n    _run_peeled(launch",
        "timed out",
        "within 5.00 s",
    ),
    "twice_dying": (
        "_run_peeled(launch",
        "__import__('os').abort()\n    _run_peeled(launch",
        "not compiled",
        "crashed (signal 6)",
    ),
    "twice": ("", "", "matches", ""),
}


def test_planted_conversions_are_reported_from_a_job_folder(gpu):
    for name in PLANTED:
        copy_of_twice(gpu, name)
    sources = [f"{name}.cu" for name in PLANTED]
    assert gpu.call(PROGRAM, "run", *sources, "--no-time", "--limit", "5", "--job", "made").returncode == 0
    job = shutil.move(gpu.folder / "made", gpu.folder / "moved")
    for number, (old, new, _, _) in enumerate(PLANTED.values()):
        module = job / f"file_{number}" / "kernel_0" / "lifted.py"
        module.write_text(module.read_text().replace(old, new, 1))
    done = gpu.call(job / "tilescope-runner", job)
    assert done.returncode == 1
    found = outcomes(json.loads((job / "results.json").read_text()))
    for name, (_, _, status, detail) in PLANTED.items():
        assert found[name][1]["status"] == status, found[name]
        assert detail in found[name][1].get("detail", "")
        assert detail in done.stdout
    # Python could not remove its folder as it aborted.
    [left] = (gpu.folder / "tmp").iterdir()
    shutil.rmtree(left)


def test_one_launch_file_runs_the_kernels_that_it_lists(gpu):
    names = ("twice", "twice_unlisted", "twice_again")
    (gpu.folder / "all.cu").write_text("".join(TWICE.read_text().replace("twice", name) for name in names))
    launch = json.loads((FAULTS / "twice.launch.json").read_text())
    del launch["kernel"]
    launch["kernels"] = [{"kernel": "twice"}, {"kernel": "twice_again", "block": 64, "grid": 2, "args": {"n": 100}}]
    (gpu.folder / "all.launch.json").write_text(json.dumps(launch))
    done = gpu.call(PROGRAM, "run", "all.cu", "--no-time", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert {
        kernel["name"]: kernel["launches"][0]["work"]["launch"] for kernel in json.loads(done.stdout)["kernels"]
    } == {
        "twice": "grid 8, block 128, n = 1000",
        "twice_again": "grid 2, block 64, n = 100",
    }


def test_several_jobs_run_as_one_although_their_files_have_the_same_names(gpu):
    copy_of_twice(gpu)
    copy_of_twice(gpu, "twice_again")
    calls = {"sound": ["twice.cu", "--no-time"], "other": ["twice_again.cu"], "planted": ["twice.cu"]}
    for folder, words in calls.items():
        assert gpu.call(PROGRAM, "run", *words, "--no-check", "--job", folder).returncode == 0
        # One Python child then sees every module.
        job = gpu.folder / folder / "job.json"
        job.write_text(job.read_text().replace('"processes": 0', '"processes": 1'))
    module = gpu.folder / "planted" / "file_0" / "kernel_0" / "lifted.py"
    module.write_text(module.read_text().replace(*PLANTED["twice_wrong"][:2], 1))
    done = gpu.call(PROGRAM.parent / "tilescope-runner", *calls, "--compile-limit", "200")
    assert done.returncode == 1
    kernels = json.loads((gpu.folder / "sound" / "results.json").read_text())["kernels"]
    found = {kernel["job"]: kernel["launches"][0]["conversions"][0]["outcome"] for kernel in kernels}
    assert [(job, outcome["status"]) for job, outcome in found.items()] == [
        ("sound", "matches"),
        ("other", "matches"),
        ("planted", "differs"),
    ]
    assert found["sound"]["timing"]["samples"] > 0
    assert all(outcome["compile_seconds"] >= 0 for outcome in found.values())
    assert "planted twice.cu:2 twice" in done.stdout
    assert "compile s" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["job", "absent"], "absent/job.json"),
        (["job", "--limit", "soon"], "--limit needs a number of seconds"),
        (["job", "-o"], "-o needs a value"),
        (["job", "--fast"], "unknown option --fast"),
        (["--force"], "name at least one job"),
        (["job", "other", "--force", "-o", "other/job.json"], "other/job.json"),
    ],
)
def test_the_runner_runs_nothing_on_a_bad_call(gpu, words, message):
    assert gpu.call(PROGRAM, "run", TWICE, "--no-time", "--no-check", "--job", "job").returncode == 0
    shutil.copytree(gpu.folder / "job", gpu.folder / "other")
    done = gpu.call(PROGRAM.parent / "tilescope-runner", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert (gpu.folder / "other" / "job.json").read_text() == (gpu.folder / "job" / "job.json").read_text()


def test_the_runner_needs_only_the_c_library(gpu):
    needed = gpu.call("readelf", "-d", PROGRAM.parent / "tilescope-runner").stdout
    libraries = {line.split("[")[1].split(".")[0] for line in needed.splitlines() if "NEEDED" in line}
    assert "libc" in libraries
    assert libraries <= {"libc", "libm", "ld-linux-x86-64", "ld-linux-aarch64"}
    versions = gpu.call("readelf", "--version-info", PROGRAM.parent / "tilescope-runner").stdout
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", versions)) <= 35  # As the manual says.


def test_a_killed_run_leaves_no_process_behind(gpu):
    with gpu.start(PROGRAM, "run", FAULTS / "endless.cu", "--no-check", "--limit", "1000") as process:
        wait_until(lambda: list((gpu.folder / "tmp").glob("*/conversion_*.py")))
        process.kill()


def test_the_budget_ends_a_job(gpu):
    done = gpu.call(PROGRAM, "run", FAULTS / "endless.cu", "--no-check", "--limit", "1000", "--budget", "1.5")
    assert done.returncode == 1
    assert "the time budget of 1.50 s ran out" in done.stderr


def test_the_original_runs_without_python(gpu):
    toolkit = f"{sysconfig.get_path('purelib')}/nvidia/cu13"
    done = gpu.call(PROGRAM, "run", TWICE, "--python", "no-such-python", "--json", CUDA_HOME=toolkit)
    original, conversion = outcomes(json.loads(done.stdout))["twice"]
    assert (done.returncode, original["status"], conversion["status"]) == (1, "ran", "not run")
    assert original["timing"]["samples"] == 15
    assert "Python is missing" in conversion["detail"]


def test_doctor_names_what_is_missing_and_the_command_that_fixes_it(gpu):
    lines = [line.split() for line in gpu.call(PROGRAM, "doctor").stdout.splitlines()]
    for part in ("driver", "GPU", "NVRTC", "Python", "cuda-tile", "tileiras", "Graphviz", "a", "its"):
        assert ["ok", part] in [line[:2] for line in lines]

    bare = gpu.folder / "python"
    bare.write_text(f'#!/bin/sh\nexec {sys.executable} -I -S "$@"\n')
    bare.chmod(0o700)
    done = gpu.call(PROGRAM, "doctor", "--python", bare, FAKE_GPU_MEMORY="")
    assert done.returncode == 1
    assert "no CUDA-capable device is detected" in done.stdout
    assert "-m pip install -U 'cuda-tile[tileiras]'" in done.stdout


def test_files_in_the_current_folder_and_odd_names_are_never_run(gpu):
    (gpu.folder / "json.py").write_text("open('ran', 'w')")
    source = gpu.folder / "a'\"; touch ran; $(touch ran)\nopen('ran', 'w').cu"
    shutil.copy(TWICE, source)
    done = gpu.call(PROGRAM, "run", source, "--launch", FAULTS / "twice.launch.json", "--no-time", "--via", "env")
    assert done.returncode == 0, done.stdout + done.stderr
    assert not (gpu.folder / "ran").exists()


def test_the_speed_benchmark_runs_a_folder_of_launch_files(gpu):
    for folder in ("projects/toy", "launches"):
        (gpu.folder / folder).mkdir(parents=True)
    for name, labels in (("twice", "elementwise, tuned"), ("twice_again", "elementwise, set aside")):
        launch = copy_of_twice(gpu, name).read_text().replace(f'"{name}",', f'"{name}", // {labels}\n')
        (gpu.folder / "launches" / f"{name}.json").write_text(f"// toy {name}.cu\n{launch}")
        shutil.move(gpu.folder / f"{name}.cu", gpu.folder / "projects" / "toy")
    benchmark = (sys.executable, ROOT / "benchmarks" / "speed_ups.py", "launches", "projects", "--program", PROGRAM)
    assert "twice_again" not in gpu.call(*benchmark, "--part", "development", "--list").stdout
    done = gpu.call(*benchmark, "-o", "results.json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"geometric mean, (.+): \S+ \((\d) of (\d)", done.stdout) == [
        ("all", "2", "2"),
        ("tuned", "1", "1"),
        ("set aside", "1", "1"),
    ]

    results = json.loads((gpu.folder / "results.json").read_text())
    outcomes(results)["twice_again"][1].update(status="differs", detail="y[0] is 1, not 2", timing={})
    (gpu.folder / "failed.json").write_text(json.dumps(results))
    failed = gpu.call(*benchmark, "--results", "failed.json")
    assert failed.returncode == 1
    assert re.fullmatch(r"toy twice_again .* set aside, differs: y\[0\] is 1, not 2", failed.stdout.splitlines()[2])
    assert "(1 of 2 kernels were timed)" in failed.stdout
