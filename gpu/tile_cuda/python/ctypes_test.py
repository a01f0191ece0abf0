"""Calls the API through ctypes: ctypes_test.py LIBTILE_CUDA_SO LIBCUDART_SO [WithoutGpu | OnGpu]"""

import ctypes
import hashlib
import struct
import sys
import unittest

import tile_cuda

LIBRARY = tile_cuda.load(sys.argv.pop(1))
RUNTIME = ctypes.CDLL(sys.argv.pop(1))
INFER_DIRECTION = 4  # cudaMemcpyDefault


class WithoutGpu(unittest.TestCase):
    def test_a_bad_argument_is_named(self) -> None:
        with self.assertRaisesRegex(RuntimeError, r"top_k is 999.*CUDA error 1\)"):
            LIBRARY.tile_batch_cosine_search(None, None, None, None, 64, 10, 1, 999, None)
        with self.assertRaisesRegex(RuntimeError, "clamp_min must be at most clamp_max"):
            LIBRARY.tile_batch_evolve(16, 16, 16, 16, 1, 0.1, 2.0, 1.0, None)

    def test_a_count_of_zero_succeeds(self) -> None:
        self.assertEqual(LIBRARY.tile_batch_hash(None, None, 128, 0, None), 0)
        self.assertEqual(LIBRARY.tile_cuda_last_error(), b"")


class OnGpu(unittest.TestCase):
    def upload(self, layout: str, *values: object) -> ctypes.c_void_p:
        """A device array with this layout of the struct module, and zeros if there are no values."""
        data = struct.pack(layout, *values) if values else bytes(struct.calcsize(layout))
        pointer, size = ctypes.c_void_p(), ctypes.c_size_t(len(data))
        self.assertEqual(RUNTIME.cudaMalloc(ctypes.byref(pointer), size), 0)
        self.addCleanup(RUNTIME.cudaFree, pointer)
        self.assertEqual(RUNTIME.cudaMemcpy(pointer, data, size, INFER_DIRECTION), 0)
        return pointer

    def download(self, layout: str, pointer: ctypes.c_void_p) -> tuple[object, ...]:
        data = ctypes.create_string_buffer(struct.calcsize(layout))
        self.assertEqual(RUNTIME.cudaMemcpy(data, pointer, ctypes.c_size_t(len(data)), INFER_DIRECTION), 0)
        return struct.unpack(layout, data.raw)

    def test_hash(self) -> None:
        hashes = self.upload("128s")
        LIBRARY.tile_batch_hash(self.upload("10s", b"tilescope!"), hashes, 5, 2, None)
        expected = tuple(hashlib.blake2b(text).digest() for text in (b"tiles", b"cope!"))
        self.assertEqual(self.download("64s64s", hashes), expected)

    def test_embed(self) -> None:
        vectors = self.upload("64f", *[1] * 64)
        LIBRARY.tile_batch_embed(self.upload("4i"), vectors, 4, 1, None)
        self.assertEqual(self.download("64f", vectors), (0,) * 64)

    def test_search(self) -> None:
        query, db = self.upload("2f", 2, 0), self.upload("6f", 0, 5, -1, 0, 3, 0)
        indices, scores = self.upload("4i"), self.upload("4f")
        LIBRARY.tile_batch_cosine_search(query, db, indices, scores, 2, 3, 1, 4, None)
        self.assertEqual(self.download("4i", indices), (2, 0, 1, -1))
        self.assertEqual(self.download("3f", scores), (1, 0, -1))

    def test_evolve(self) -> None:
        scores, wins, totals = self.upload("2f"), self.upload("2i"), self.upload("2i", 1, 0)
        LIBRARY.tile_batch_evolve(scores, self.upload("2f", 1, 9), wins, totals, 2, 0.5, -1, 1, None)
        self.assertEqual(self.download("2f", scores), (0.25, 1))
        self.assertEqual(self.download("2i", totals), (2, 1))

    def test_svd(self) -> None:
        u, s, vt = self.upload("4f"), self.upload("2f"), self.upload("4f")
        LIBRARY.tile_batch_svd(self.upload("4f", 0, 3, 4, 0), u, s, vt, 2, 2, 1, 30, 1e-6, None)
        self.assertEqual(self.download("2f", s), (4, 3))


if __name__ == "__main__":
    unittest.main()
