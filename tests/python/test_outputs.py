"""What each command may replace, and what its outputs give away."""

import json
import os
import shutil
import socket
import stat
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from built import PROGRAM, ROOT
from fake_gpu import FAULTS, FakeGpu

TWICE = (FAULTS / "twice.cu").read_text()
SAVED_RUN = ROOT / "tests" / "formats" / "run.json"
NO_GPU = {"FAKE_GPU_MEMORY": ""}
# Each command, and one of the files that it writes.
WRITERS = [
    ("convert a.cu -o out/a.py", "out/a.py"),
    ("convert . -o .", "a.py"),
    ("convert a.cu -o a.py --pytest", "test_a.py"),
    ("report a.cu -o r.md", "r.md"),
    ("report a.cu -o r.json", "r.json"),
    ("check a.cu --save out", "out/tile/y.npy"),
    ("check a.cu --save-launch out", "out/launch.json"),
    ("check a.cu --save out --save-launch out", "out/x.npy"),
    ("run a.cu --no-time --job out", "out/file_0/kernel_0/lifted.py"),
    ("run --results saved.json -o r.json", "r.json"),
    ("a.cu --screenshot shot.png", "shot.png"),
]


@pytest.fixture
def gpu(tmp_path):
    (tmp_path / "a.cu").write_text(TWICE)
    shutil.copy(FAULTS / "twice.launch.json", tmp_path / "a.launch.json")
    shutil.copy(SAVED_RUN, tmp_path / "saved.json")
    return FakeGpu(tmp_path)


def tilescope(gpu, command, *more, status=0, **variables):
    done = gpu.call(PROGRAM, *command.split(), *more, QT_QPA_PLATFORM="offscreen", **variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def write_tuned_run(gpu, source):
    """The results of a run in which another tile was twice as fast."""
    run = json.loads(SAVED_RUN.read_text())
    run["kernels"][0]["path"] = source
    run["kernels"][0]["launches"][0]["conversions"] = [
        {
            "label": {"tile": tile, "is_candidate": time == 1},
            "outcome": {"status": "matches", "timing": {"median_us": time, "least_us": time, "most_us": time}},
        }
        for tile, time in [("1024", 2), ("512", 1)]
    ]
    (gpu.folder / "tuned.json").write_text(json.dumps(run))


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "memory"}


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_only_an_untouched_output_is_replaced_without_force(gpu, command, name):
    tilescope(gpu, command)
    (gpu.folder / "a.cu").write_text(TWICE.replace("2.0f", "3.0f"))
    tilescope(gpu, command)
    path = gpu.folder / name
    written = path.read_bytes()
    (gpu.folder / "a.cu").write_text(TWICE)
    for changed in (written + b"# mine\n", b" " + written, b"mine"):
        path.write_bytes(changed)
        before = contents_of(gpu.folder)
        said = tilescope(gpu, command, status=2).stderr
        assert name in said
        assert "--force" in said
        assert contents_of(gpu.folder) == before
    tilescope(gpu, command, "--force")
    assert path.read_bytes() != b"mine"


def test_a_folder_is_converted_but_for_the_file_that_is_refused(gpu):
    (gpu.folder / "a.py").write_text("mine")
    (gpu.folder / "b.cu").write_text(TWICE)
    (gpu.folder / "host.cu").write_text("int main() {}")
    (gpu.folder / "host.py").write_text("mine")
    assert "host.py" not in tilescope(gpu, "convert . -o .", status=2).stderr
    assert (gpu.folder / "a.py").read_text() == "mine"
    assert "def launch_twice" in (gpu.folder / "b.py").read_text()


def test_a_copied_or_redirected_module_is_known_and_an_empty_file_is_free(gpu):
    (gpu.folder / "copy.py").write_text(tilescope(gpu, "convert a.cu").stdout)
    (gpu.folder / "empty.py").touch()
    for name in ("copy.py", "empty.py"):
        tilescope(gpu, f"convert a.cu --form faithful -o {name}")
        assert "Faithful form" in (gpu.folder / name).read_text()


def test_an_output_of_another_kind_or_of_the_first_release_is_not_ours(gpu):
    shutil.copy(ROOT / "tests/formats/report.json", gpu.folder)
    tilescope(gpu, "run --results saved.json -o run.json")
    tilescope(gpu, "check a.cu --save-launch used")
    for name in ("report.json", "run.json", "used/launch.json"):
        tilescope(gpu, f"report a.cu -o {name}", status=2)
    tilescope(gpu, "run --results run.json -o saved.json", status=2)


def test_outputs_stay_valid_in_their_formats(gpu):
    for command in ("check a.cu --save-launch used", "report a.cu -o r.json", "run --results saved.json -o run.json"):
        tilescope(gpu, command)
    assert np.load(gpu.folder / "used/x.npy").shape == (1000,)
    assert all(json.loads((gpu.folder / name).read_text()) for name in ("used/launch.json", "r.json", "run.json"))
    assert "matches" in tilescope(gpu, "run --results run.json").stdout
    tilescope(gpu, "--screenshot shot.png")
    rest, kinds = (gpu.folder / "shot.png").read_bytes()[8:], []
    while rest:
        end = 8 + struct.unpack(">I", rest[:4])[0]
        assert struct.pack(">I", zlib.crc32(rest[4:end])) == rest[end : end + 4]
        kinds.append(rest[4:8])
        rest = rest[end + 4 :]
    assert kinds[-2:] == [b"tEXt", b"IEND"]


@pytest.mark.parametrize(
    "command",
    [
        "convert a.cu -o a.launch.json",
        "convert b.cu -o factor.txt",
        "convert b.cu -o b.launch.json",
        "convert a.cu -o link.py",
        "convert a.cu --launch used/launch.json -o used/x.npy",
        "check a.cu --launch beside.json --save-launch used",
        "report a.cu -o a.launch.json",
        "run b.cu -o factor.txt",
        "run a.cu -o a.launch.json",
        "run --results saved.json -o saved.json",
    ],
)
def test_not_even_force_replaces_an_input(gpu, command):
    (gpu.folder / "factor.txt").write_text("#define FACTOR 2\n")
    (gpu.folder / "b.cu").write_text('#include "factor.txt"\n' + TWICE)
    (gpu.folder / "link.py").symlink_to("a.launch.json")
    tilescope(gpu, "check a.cu --save-launch used")
    launch = (gpu.folder / "used/launch.json").read_text()
    (gpu.folder / "beside.json").write_text(launch.replace('"file": "', '"file": "used/'))
    before = contents_of(gpu.folder)
    assert "would overwrite an input" in tilescope(gpu, command, "--force", status=2).stderr
    assert contents_of(gpu.folder) == before


@pytest.mark.parametrize("command", ["convert a.cu -o", "run a.cu --no-time -o"])
def test_a_fifo_gets_the_output_once_and_stays_a_fifo(gpu, command):
    os.mkfifo(gpu.folder / "fifo")
    with gpu.start("cat", "fifo") as reader:
        tilescope(gpu, command, "fifo")
        text = reader.communicate()[0]
    assert text.count("checksum") == 1
    assert "twice" in text
    assert (gpu.folder / "fifo").is_fifo()


def test_a_fifo_that_nobody_reads_is_an_error(gpu):
    os.mkfifo(gpu.folder / "fifo")
    assert (
        "fifo: no process is reading from this pipe" in tilescope(gpu, "convert a.cu -o fifo --force", status=2).stderr
    )
    assert (gpu.folder / "fifo").is_fifo()


def test_standard_output_is_appended_to_and_devices_stay(gpu):
    log = gpu.folder / "log"
    log.write_text("earlier\n")
    with log.open("a") as file:
        subprocess.run([PROGRAM, "convert", "a.cu", "-o", "/dev/stdout"], cwd=gpu.folder, stdout=file, check=True)
    assert log.read_text() == "earlier\n" + tilescope(gpu, "convert a.cu").stdout
    tilescope(gpu, "run --results saved.json -o /dev/null")
    assert stat.S_ISCHR(os.stat("/dev/null").st_mode)


@pytest.mark.parametrize("command", ["convert a.cu -o link", "run --results saved.json -o link"])
def test_a_link_stays_and_its_target_is_judged(gpu, command):
    link, target = gpu.folder / "link", gpu.folder / "target"
    link.symlink_to("target")
    tilescope(gpu, command)
    tilescope(gpu, command)
    target.write_text("mine")
    tilescope(gpu, command, status=2)
    assert target.read_text() == "mine"
    tilescope(gpu, command, "--force")
    assert link.is_symlink()
    assert "twice" in target.read_text()


def test_a_read_only_file_needs_force_even_for_tuning(gpu):
    write_tuned_run(gpu, "a.cu")
    tilescope(gpu, "convert a.cu -o a.py")
    for name, command in [("a.py", "convert a.cu -o a.py"), ("a.launch.json", "run a.cu --tune --results tuned.json")]:
        path = gpu.folder / name
        path.chmod(0o444)
        before = path.read_text()
        assert f"{name} is read-only; pass --force" in tilescope(gpu, command, status=2).stderr
        assert path.read_text() == before
        tilescope(gpu, command, "--force")
        assert stat.S_IMODE(path.stat().st_mode) == 0o444
    assert "tuned" in json.loads((gpu.folder / "a.launch.json").read_text())


def test_a_run_that_never_started_leaves_saved_timings(gpu):
    tilescope(gpu, "run a.cu --job job")
    tilescope(gpu, "run --results saved.json -o job/results.json")
    before = contents_of(gpu.folder / "job")
    command = "run a.cu -o job/results.json"
    assert "was left unchanged" in tilescope(gpu, command, status=1, **NO_GPU).stderr
    assert "was left unchanged" in tilescope(gpu, command, "--force", "--via", "false", status=1).stderr
    assert "was left unchanged" in gpu.call("job/tilescope-runner", "job", **NO_GPU).stderr
    assert contents_of(gpu.folder / "job") == before
    assert gpu.call("job/tilescope-runner", "job", "-o", "saved.json").returncode == 2
    assert gpu.call("job/tilescope-runner", "job", "-o", "saved.json", "--force").returncode == 0
    assert "Fake GPU" in (gpu.folder / "saved.json").read_text()


@pytest.fixture
def project(gpu):
    """A source with a header that it includes, one that it does not, and a kernel that a header gets refused."""
    folder = gpu.folder / "private place"
    (folder / "include").mkdir(parents=True)
    (folder / "include/used.h").write_text("// USED HEADER\n__device__ int broken() { return missing; }\n")
    (folder / "secret.h").write_text("// SECRET HEADER\n")
    refused = "__global__ void refused(int* v) { *v = broken(); }\n"
    (folder / "k.cu").write_text('#include <used.h>\n#if 0\n#include "secret.h"\n#endif\n' + TWICE + refused)
    return folder


def test_jobs_and_tests_hold_only_included_headers_and_no_absolute_path(gpu, project):
    entry = {"directory": str(project), "file": "k.cu", "arguments": ["nvcc", f'-DDATA="{project}/data"', "k.cu"]}
    (project / "compile_commands.json").write_text(json.dumps([entry]))
    tilescope(gpu, "run --job out/job", project / "k.cu", "-I", project / "include", status=1)
    tilescope(gpu, "convert --pytest -o out/", project / "k.cu", "-I", project / "include", status=1)
    texts = {path.name: text for path, text in contents_of(gpu.folder / "out").items()}
    del texts["tilescope-runner"]
    assert b"DATA=" in texts["job.json"]
    assert {name for name, text in texts.items() if b"USED HEADER" in text} == {"1-used.h", "test_k.py"}
    for private in (b"SECRET HEADER", b"private place", bytes(gpu.folder), bytes(PROGRAM.parent)):
        assert [name for name, text in texts.items() if private in text] == []


def test_a_job_drops_the_files_of_the_one_before_but_not_the_users(gpu, project):
    tilescope(gpu, "run --job job", project / "k.cu", status=1)
    (gpu.folder / "job/notes.txt").write_text("mine")
    tilescope(gpu, "run a.cu --job job")
    assert {path.name for path in (gpu.folder / "job/file_0").iterdir()} == {"0-a.cu", "kernel_0"}
    assert (gpu.folder / "job/notes.txt").read_text() == "mine"


def test_the_winner_of_a_job_reaches_the_source_that_it_was_made_from(gpu, project):
    write_tuned_run(gpu, "k.cu")
    shutil.copy(project / "k.cu", project / "include")
    tilescope(gpu, "run --tune --results tuned.json", project)
    assert [path.parent for path in project.rglob("k.launch.json")] == [project]


@pytest.mark.parametrize("name", ["r.html", "r.json"])
def test_a_report_names_no_host_and_no_folder(gpu, project, name):
    tilescope(gpu, "run -o run.json --no-time", project / "k.cu", "--python", sys.executable, status=1)
    run = json.loads((gpu.folder / "run.json").read_text())
    assert run["machine"]["host"] == socket.gethostname()
    run["machine"]["host"] = "secret-host"
    run["machine"]["parts"].append({"name": "CuPy", "problem": "/home/secret-user/bin/python lacks it"})
    run["error"] = "'ssh secret-host' ended (exit status 255) before the job was done"
    (gpu.folder / "run.json").write_text(json.dumps(run))
    tilescope(gpu, f"report --results run.json -o {name}", "private place/k.cu", status=1)
    text = (gpu.folder / name).read_text()
    assert "python lacks it" in text
    assert [private for private in ("secret-host", "secret-user", str(gpu.folder)) if private in text] == []
