"""The signatures of tile_cuda.h, for ctypes. Pointers and streams are integers."""

import ctypes
from ctypes import c_float, c_int, c_size_t, c_void_p
from typing import Any

# Each function also takes a stream, last.
PARAMETERS: dict[str, list[Any]] = {
    "tile_batch_hash": [c_void_p, c_void_p, c_size_t, c_int],
    "tile_batch_embed": [c_void_p, c_void_p, c_int, c_int],
    "tile_batch_cosine_search": [c_void_p] * 4 + [c_int] * 4,
    "tile_batch_evolve": [c_void_p] * 4 + [c_int] + [c_float] * 3,
    "tile_batch_svd": [c_void_p] * 4 + [c_int] * 4 + [c_float],
}


def load(path: str) -> ctypes.CDLL:
    """Opens libtile_cuda.so. Its functions raise RuntimeError, with the library's message, when they fail."""
    library = ctypes.CDLL(path)
    library.tile_cuda_last_error.restype = ctypes.c_char_p

    def raise_on_failure(status: Any, *_: Any) -> Any:
        if status != 0:
            raise RuntimeError(f"{library.tile_cuda_last_error().decode()} (CUDA error {status})")
        return status

    for name, parameters in PARAMETERS.items():
        function = getattr(library, name)
        function.argtypes = [*parameters, c_void_p]
        function.errcheck = raise_on_failure
    return library
