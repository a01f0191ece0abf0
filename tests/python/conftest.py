"""The fixture `converted` converts CUDA text in each form, and runs the launchers of its module on the CPU."""

import functools
import subprocess
import sys

import cuda.tile as ct
import cutile_interpreter
import numpy as np
import pytest
from built import PROGRAM
from emitted_run import load
from fake_libraries import Gpu, fake_cupy, fake_torch
from lint import assert_passes_ruff


class Converted:
    def __init__(self, folder, form, library):
        self.folder, self.form, self.library = folder, form, library

    def module(self, source, block=32):
        path, emitted = self.folder / "kernels.cu", self.folder / "kernels.py"
        path.write_text(source)
        options = ["--no-check", "--block", str(block), "--form", self.form, "-o", emitted]
        subprocess.run([PROGRAM, "convert", path, *options], check=True, capture_output=True)
        assert_passes_ruff(emitted)
        return load(emitted)

    def array(self, values, dtype=np.float32):
        return self.library.array(np.asarray(values, dtype))


@pytest.fixture(params=[("faithful", fake_torch), ("lifted", fake_cupy)], ids=["faithful", "lifted"])
def converted(request, tmp_path, monkeypatch):
    form, make_library = request.param
    gpu = Gpu(1 << 22)
    library = make_library(gpu)
    monkeypatch.setitem(sys.modules, library.__name__, library)
    monkeypatch.setattr(ct, "launch", functools.partial(cutile_interpreter.launch, gpu))
    return Converted(tmp_path, form, library)
