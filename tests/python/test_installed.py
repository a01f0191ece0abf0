"""The package is unpacked somewhere else, and its programs find each other there."""

import os
import shutil
import subprocess

import pytest
from built import PROGRAM

KERNELS = {
    "a.cu": "__global__ void k(float* v) { v[threadIdx.x] *= 2; }",
    "b.cl": "kernel void k(global float* v) { v[get_local_id(0)] *= 2; }",
    "c.metal": "kernel void k(device float* v, uint i [[thread_position_in_grid]]) { v[i] *= 2; }",
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", folder, "-DCPACK_DEBIAN_COMPRESSION_TYPE=zstd")
    [deb] = folder.glob("*.deb")
    return deb


@pytest.fixture(scope="module")
def prefix(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("root with spaces")
    run("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


def test_it_has_its_files_and_names_what_it_needs(package, prefix):
    files = {str(path.relative_to(prefix)) for path in prefix.rglob("*")}
    assert files >= {
        "lib/tilescope/tilescope-runner",
        "lib/tilescope/tilescope-frontend.metal.pch",
        "share/applications/tilescope.desktop",
        "share/icons/hicolor/scalable/apps/tilescope.svg",
        "share/man/man1/tilescope.1.gz",
        "share/mime/packages/tilescope.xml",
    }
    needs = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libclang-cpp", "libicu", "libqt6widgets", "qt6-qpa-plugins"))


def test_it_converts_and_opens_its_window(prefix, tmp_path):
    for name, text in KERNELS.items():
        (tmp_path / name).write_text(text)
    command = prefix / "bin" / "tilescope"
    run(command, "convert", tmp_path, "-o", tmp_path / "out")
    assert all("def launch_k" in (tmp_path / "out" / f"{name[0]}.py").read_text() for name in KERNELS)
    offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
    run(command, tmp_path / "a.cu", "--screenshot", tmp_path / "window.png", env=offscreen)
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")


def test_it_uses_its_own_front_end_and_not_the_build_tree(prefix, tmp_path):
    shutil.copy(prefix / "lib" / "tilescope" / "tilescope", tmp_path)
    (tmp_path / "tilescope-frontend").symlink_to("/bin/false")
    done = subprocess.run([tmp_path / "tilescope", "convert", "-"], input=b"", capture_output=True, check=False)
    assert b"E500" in done.stderr
