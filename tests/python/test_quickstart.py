"""The README's two commands, in their order, on stand-ins for the package manager and the build tools."""

import os
import shutil
import subprocess

from built import ROOT

# CMake keeps what it found when it configured. CTest fails if that lacks a package that is there by now.
TOOLS = {
    "id": "echo 0",
    "dpkg-query": 'for name; do :; done; grep -qx -- "$name" "$STATE/installed" && echo installed',
    "apt-get": 'printf "%s\\n" "$@" >>"$STATE/installed"',
    "cmake": '[ "$1" = --build ] || { touch build/build.ninja; cp "$STATE/installed" build/found; }',
    "ctest": 'grep -qx libb2-dev build/found && cmp "$STATE/installed" build/found',
    "../build/tilescope": "echo converted",
}


def test_the_tests_are_configured_after_their_packages_are_installed(tmp_path):
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    for folder in ("tools", "build", ".venv"):
        (tmp_path / folder).mkdir()
    shutil.copy(ROOT / "packaging/requirements.txt", tmp_path / ".venv")
    (tmp_path / "installed").touch()
    for name, script in TOOLS.items():
        (tmp_path / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "tools" / name).chmod(0o755)
    variables = {"PATH": f"{tmp_path}/tools:{os.environ['PATH']}", "STATE": str(tmp_path)}

    def quickstart(command):
        return subprocess.check_output([tmp_path / "packaging/quickstart", command], env=variables, text=True)

    assert quickstart("run") == "converted\n"
    assert "libb2-dev" not in (tmp_path / "build/found").read_text()
    quickstart("test")
