"""The Debian package and the archive are unpacked somewhere else, and their programs find each other there."""

import os
import re
import shutil
import subprocess
from pathlib import Path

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


def cpack(generator, folder, *options):
    run("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-G", generator, "-B", folder, *options)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    cpack("DEB", folder, "-DCPACK_DEBIAN_COMPRESSION_TYPE=zstd")
    [deb] = folder.glob("*.deb")
    return deb


@pytest.fixture(scope="module")
def prefix(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("root with spaces")
    run("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """With a faster compression than users get."""
    folder = tmp_path_factory.mktemp("archive")
    cpack("TZST", folder)
    [packed] = folder.glob("*.tar.zst")
    run("cmake", "-E", "tar", "xf", packed, cwd=folder)
    yield (folder / packed.name.removesuffix(".tar.zst")).rename(folder / "any place: é $HOME")
    shutil.rmtree(folder)


def convert_and_open_window(command, folder, environment):
    for name, text in KERNELS.items():
        (folder / name).write_text(text)
    run(command, "convert", *KERNELS, "-o", "out", cwd=folder, env=environment)
    assert all("def launch_k" in (folder / "out" / f"{name[0]}.py").read_text() for name in KERNELS)
    offscreen = environment | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(folder)}
    run(command, "a.cu", "--screenshot", "window.png", cwd=folder, env=offscreen)
    assert (folder / "window.png").read_bytes().startswith(b"\x89PNG")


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
    convert_and_open_window(prefix / "bin" / "tilescope", tmp_path, os.environ)


def test_it_uses_its_own_front_end_and_not_the_build_tree(prefix, tmp_path):
    shutil.copy(prefix / "lib" / "tilescope" / "tilescope", tmp_path)
    (tmp_path / "tilescope-frontend").symlink_to("/bin/false")
    done = subprocess.run([tmp_path / "tilescope", "convert", "-"], input=b"", capture_output=True, check=False)
    assert b"E500" in done.stderr


def test_the_archive_loads_nothing_of_the_system(archive, tmp_path):
    others = tmp_path / "other libraries"
    others.mkdir()
    for name in ("libstdc++.so.6", "libQt6Core.so.6"):
        (others / name).write_text("These are the user's own, and would fail to load.")
    logged = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "loaded")}
    environment = logged | {"HOME": str(tmp_path), "PATH": str(others), "LD_LIBRARY_PATH": str(others)}
    command = tmp_path / "a link"
    command.symlink_to(archive / "bin" / "tilescope")

    convert_and_open_window(command, tmp_path, environment)
    run(command, "report", "a.cu", "-o", "report.html", cwd=tmp_path, env=environment)
    assert "Graphviz" not in (tmp_path / "report.html").read_text()  # It would say that the graphs are left out.

    log = "".join(path.read_text() for path in tmp_path.glob("loaded.*"))
    loaded = {Path(path) for path in re.findall(r"calling init: (.+)", log)}
    own = {path.name.split(".")[0] for path in loaded if path.is_relative_to(archive)}
    assert own >= {"libc", "libclang-cpp", "libgvplugin_dot_layout", "libqoffscreen"}
    # The launcher is a script, so the system's shell runs too.
    shell = run("ldd", "/bin/sh")
    assert [path for path in loaded if not path.is_relative_to(archive) and path.name not in shell] == []


def test_the_archive_has_all_that_a_window_on_x11_needs(archive):
    programs = archive / "lib" / "tilescope"
    plugins = list(programs.glob("bundled/qt/*/*.so"))
    assert "libqxcb.so" in {plugin.name for plugin in plugins}
    needed = re.findall(r"NEEDED.*\[(.+)\]", run("readelf", "--dynamic", *plugins, *programs.glob("bundled/lib*")))
    assert [name for name in needed if not name.startswith("ld-") and not (programs / "bundled" / name).is_file()] == []
    assert (programs / "bundled" / "fonts" / "DejaVuSansMono.ttf").is_file()


def test_the_archive_has_the_terms_of_what_it_carries(archive):
    notices = archive / "share" / "doc" / "tilescope" / "third-party"
    listed = (notices / "README.txt").read_text().split("PACKAGE SOURCE VERSION\n")[1]
    packages = {line.split()[0] for line in listed.splitlines()}
    assert packages >= {"fonts-dejavu-core", "libc6", "libgvc6", "libllvm19", "libqt6core6", "nlohmann-json3-dev"}
    assert packages == {path.stem for path in notices.glob("*.copyright")}
    assert (notices / "common-licenses" / "GPL-3").is_file()
