"""The manual's commands run, on a fake GPU and stand-in kernels; its options and links exist."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from built import PROGRAM, ROOT
from fake_gpu import FAULTS, FakeGpu

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SAMPLES = {
    ".cu": (FAULTS / "twice.cu").read_text(),
    ".cuh": (FAULTS / "twice.cu").read_text(),
    ".cl": "kernel void k(global float* v) { v[get_global_id(0)] *= 2; }",
    ".metal": "kernel void k(device float* v, uint i [[thread_position_in_grid]]) { v[i] *= 2; }",
}
FOLDERS = ["kernels", "probes", "random", "tests/cases", "resources/gallery"]
# These build or install the project, or need a real GPU. Only the files that they name are looked for.
NOT_RUN = ("packaging/quickstart", "cmake", "ctest", "cd", "cpack", "sudo", "python3", "pytest", "tests/", "build-")
TOO_LONG = ("build/intrinsic_probes", "build/analysis_speed", "build/window_speed")
# The tests' Python has no CuPy, and doctor says so.
FAILING = {"tilescope convert missing.cu": 2, "tilescope doctor": 1}


def commands_of(page):
    """The words of each command in the page's shell blocks, without what is optional."""
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            for command in re.sub(r" #.*| \[-[^]]*\]", "", line).split("&&"):
                if words := shlex.split(command.strip(" ()")):
                    yield words


def write_sample(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.stem == "gemm":
        shutil.copy(ROOT / "resources/gallery/gemm/naive_gemm.cu", path)
        return
    path.write_text(SAMPLES[path.suffix])
    if path.suffix == ".cu":
        shutil.copy(FAULTS / "twice.launch.json", path.with_suffix(".launch.json"))


def shortened(words):
    """The same command, with less to do."""
    if "--count" in words:
        # The fake GPU runs only the sample.
        words = [*words, "-o", "written"] if "-o" not in words else ["written" if w == "random" else w for w in words]
        words[words.index("--count") + 1] = "1"
    return [*words, "--candidates", "2"] if "--tune" in words and "--candidates" not in words else words


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_of(page))], ids=lambda page: page.name)
def test_its_commands_run(page, tmp_path):
    gpu = FakeGpu(tmp_path)
    for folder in FOLDERS:
        write_sample(tmp_path / folder / "twice.cu")
    (tmp_path / "docs/guide").mkdir(parents=True)
    (tmp_path / "build").symlink_to(PROGRAM.parent)
    shutil.copy(ROOT / "tests/formats/run.json", tmp_path / "results.json")
    # The other machine is this one.
    (tmp_path / "ssh").write_text('#!/bin/sh\nwhile [ "$1" != host ]; do shift; done\nshift\nexec sh -c "$*"\n')
    (tmp_path / "ssh").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(PROGRAM.parent), os.path.dirname(sys.executable), os.environ["PATH"]])

    for words in commands_of(page):
        if words[0].startswith(NOT_RUN + TOO_LONG):
            named = [word for word in words if re.match(r"(packaging|benchmarks|gpu|tests)/", word)]
            assert [word for word in named if not (ROOT / word).exists()] == []
            continue
        status = FAILING.get(" ".join(words), 0)
        for file in (tmp_path / word for word in words):
            if file.suffix in SAMPLES and not file.exists() and status == 0:
                write_sample(file)
        gpu.free_memory()
        done = gpu.call("sh", "-c", shlex.join(shortened(words)), PATH=path, QT_QPA_PLATFORM="offscreen")
        assert done.returncode == status, f"{shlex.join(words)}\n{done.stdout}{done.stderr}"


def test_every_option_is_in_it_and_the_tables_name_no_other():
    commands = [[], ["convert"], ["check"], ["analyze"], ["report"], ["run"], ["doctor"]]
    helps = "".join(subprocess.check_output([PROGRAM, *words, "--help"], text=True) for words in commands)
    real = set(re.findall(r"--[a-z][a-z0-9-]+", helps))
    manual = "".join(page.read_text() for page in PAGES)
    assert real - set(re.findall(r"--[a-z][a-z0-9-]+", manual)) == set()
    assert set(re.findall(r"^\| `(--[a-z0-9-]+)", manual, re.MULTILINE)) - real == set()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_its_links_lead_somewhere_and_the_readme_lists_each_page():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in PAGES[0].read_text()] == []
