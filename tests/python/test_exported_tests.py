"""`convert --pytest`, and the file that it writes: under the real pytest and runner, on a fake driver."""

import runpy
import shutil
import sys

import pytest
from built import PROGRAM
from fake_gpu import FAULTS, FakeGpu
from lint import assert_passes_ruff

TWICE = (FAULTS / "twice.cu").read_text()
REFUSED = '__global__ void outside(int *v) { asm volatile("pmevent 1;"); }\n'


@pytest.fixture
def gpu(tmp_path):
    (tmp_path / "a.cu").write_text(TWICE)
    return FakeGpu(tmp_path)


def run_pytest(gpu, path, **variables):
    return gpu.call(sys.executable, "-m", "pytest", "-v", "-rs", "--basetemp=base", path, **variables)


def test_it_tests_the_module_as_it_is_wherever_the_two_are_moved(gpu):
    (gpu.folder / "a.cu").write_text(TWICE + TWICE.replace("twice", "twice_edited") + REFUSED)
    shutil.copy(FAULTS / "twice.launch.json", gpu.folder / "a.launch.json")
    assert gpu.call(PROGRAM, "convert", "a.cu", "-o", "made/a.py", "--pytest").returncode == 1
    assert_passes_ruff(gpu.folder / "made/test_a.py")
    (gpu.folder / "a.cu").unlink()
    moved = (gpu.folder / "made").rename(gpu.folder / "moved")
    first, second = (moved / "a.py").read_text().split("def twice_edited(")
    (moved / "a.py").write_text(first + "def twice_edited(" + second.replace("2.0", "2.5", 1))
    done = run_pytest(gpu, "moved")
    assert "[twice] PASSED" in done.stdout, done.stdout
    assert "[twice_edited] FAILED" in done.stdout
    assert "conversion: differs. y[" in done.stdout
    assert "[outside] SKIPPED" in done.stdout
    assert "it was not converted: " in done.stdout


def test_it_fails_if_the_original_cannot_run(gpu):
    assert gpu.call(PROGRAM, "convert", "a.cu", "-o", "a.py", "--pytest").returncode == 0
    test = gpu.folder / "test_a.py"
    test.write_text(test.read_text().replace("2.0f", "missing"))
    done = run_pytest(gpu, test)
    assert "1 failed" in done.stdout, done.stdout
    assert "original: not compiled" in done.stdout


def test_without_a_gpu_it_is_skipped_with_the_reason(gpu):
    assert gpu.call(PROGRAM, "convert", "a.cu", "-o", "a.py", "--pytest").returncode == 0
    done = run_pytest(gpu, "test_a.py", LD_LIBRARY_PATH="", CUDA_VISIBLE_DEVICES="", PYTHONPATH="")
    assert "1 skipped" in done.stdout, done.stdout
    assert "there is no GPU: " in done.stdout


def test_users_text_stays_text(gpu):
    source = (TWICE + '// """; raise SystemExit # \\n \\x \t é \n// ' + '\\"' * 200 + '"""').encode()
    name = '"""\'\\é {0}\n.v2'
    (gpu.folder / f"{name}.cu").write_bytes(source)
    assert gpu.call(PROGRAM, "convert", f"{name}.cu", "-o", "out/", "--pytest").returncode == 0
    [test] = (gpu.folder / "out").glob("test_*.py")
    assert test.stem.isidentifier()
    names = runpy.run_path(str(test))
    assert names["MODULE"] == f"{name}.py"
    # The compiler is given comments in ASCII, so that columns stay right.
    assert source.replace("é".encode(), b"?") in names["FILES"].values()


def test_a_test_file_is_replaced_only_on_request(gpu):
    test = gpu.folder / "test_a.py"
    test.write_text("mine")
    done = gpu.call(PROGRAM, "convert", "a.cu", "-o", "a.py", "--pytest")
    assert (done.returncode, test.read_text(), (gpu.folder / "a.py").exists()) == (2, "mine", False)
    assert "pass --force" in done.stderr
    assert gpu.call(PROGRAM, "convert", "a.cu", "-o", "a.py", "--pytest", "--force").returncode == 0
    assert "def test_" in test.read_text()


def test_wrong_calls(gpu):
    assert "--pytest needs -o" in gpu.call(PROGRAM, "convert", "a.cu", "--pytest").stderr
    (gpu.folder / "test_a.cu").write_text(TWICE)
    assert "would both be written to out/test_a.py" in gpu.call(PROGRAM, "convert", ".", "-o", "out", "--pytest").stderr
    assert not (gpu.folder / "out").exists()
