"""With this folder on PYTHONPATH, tile kernels are interpreted in the fake driver's memory."""

import os
import types

import cuda.tile as ct
import cutile_interpreter
import numpy as np


def launch(stream, grid, kernel, arguments):
    if stream == 0:  # The runner records and discards what it launches on any other.
        memory = np.asarray(np.memmap(os.environ["FAKE_GPU_MEMORY"], np.uint8))
        gpu = types.SimpleNamespace(memory=memory, mapped=np.broadcast_to(True, memory.shape))
        cutile_interpreter.launch(gpu, stream, grid, kernel, arguments)


ct.launch = launch
