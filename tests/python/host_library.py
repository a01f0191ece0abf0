"""A stand-in CuPy, with the methods of a library in gpu/harness/contracts.py."""

import contextlib
import sys
from unittest import mock

import cuda.tile as ct
from fake_libraries import Gpu, fake_cupy


class HostLibrary:
    def __init__(self):
        self.gpu = Gpu()
        self.module = fake_cupy(self.gpu)

    def upload(self, data):
        return self.module.array(data)

    def download(self, array):
        return array.read()

    def view(self, array, place, dtype):
        return array.part(place.start, place.stop - place.start, dtype=dtype)

    def transposed(self, matrix):
        return matrix

    def launch_late(self, launch, _memory, _start, _is_passed):
        launch()  # Nothing is late on the CPU.

    @contextlib.contextmanager
    def launching_with(self, launch):
        before = sys.modules.get("cupy")
        sys.modules["cupy"] = self.module
        try:
            with mock.patch.object(ct, "launch", launch):
                yield
        finally:
            del sys.modules["cupy"]
            if before:
                sys.modules["cupy"] = before
