"""Times the search beside PyTorch, and the SVD beside cuSOLVER, in one run."""

import argparse
import ctypes
import statistics
from collections.abc import Callable

import tile_cuda
import torch

SWEEPS, TOLERANCE = 30, 1e-6


def median_microseconds(call: Callable[[], object], prepare: Callable[[], object]) -> float:
    """Between CUDA events, after a read that empties L2 and lets the host get ahead of the GPU."""
    junk = torch.ones(256 << 20, device="cuda")
    times = []
    for _ in range(3 + 21):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        prepare()
        junk.sum()
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) * 1000)
    return statistics.median(times[3:])


def compare(
    title: str, ours: Callable[[], object], theirs: Callable[[], object], prepare: Callable[[], object] = lambda: None
) -> None:
    our_time, their_time = median_microseconds(ours, prepare), median_microseconds(theirs, prepare)
    print(f"{title:52} {our_time:10.1f} {their_time:10.1f} {their_time / our_time:7.2f}x")


def compare_search(library: ctypes.CDLL, count: int, rows: int = 100_000, dim: int = 64, k: int = 10) -> None:
    queries, db = torch.randn(count, dim, device="cuda"), torch.randn(rows, dim, device="cuda")
    indices, scores = torch.empty(count, k, dtype=torch.int32, device="cuda"), torch.empty(count, k, device="cuda")
    pointers = [tensor.data_ptr() for tensor in (queries, db, indices, scores)]

    def with_pytorch() -> torch.Tensor:
        normalize = torch.nn.functional.normalize
        return (normalize(queries) @ normalize(db).T).topk(k).values

    compare(
        f"search, {count} of {rows} x {dim}, top {k}; PyTorch",
        lambda: library.tile_batch_cosine_search(*pointers, dim, rows, count, k, None),
        with_pytorch,
    )
    torch.testing.assert_close(scores, with_pytorch())


def compare_svd(library: ctypes.CDLL, solver: ctypes.CDLL, batch: int, side: int = 10) -> None:
    def call(name: str, *arguments: object) -> None:
        if status := getattr(solver, f"cusolverDn{name}")(*arguments):
            raise RuntimeError(f"cusolverDn{name} failed with status {status}")

    matrices, copy, u, v = torch.randn(4, batch, side, side, device="cuda")
    our_values, their_values = torch.empty(2, batch, side, device="cuda")
    info = torch.empty(batch, dtype=torch.int32, device="cuda")
    handle, settings, words = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int()
    call("Create", ctypes.byref(handle))
    call("CreateGesvdjInfo", ctypes.byref(settings))
    call("XgesvdjSetTolerance", settings, ctypes.c_double(TOLERANCE))
    call("XgesvdjSetMaxSweeps", settings, SWEEPS)

    def at(tensor: torch.Tensor) -> ctypes.c_void_p:
        return ctypes.c_void_p(tensor.data_ptr())

    with_vectors = 1
    problem = (handle, with_vectors, side, side, at(copy), side, at(their_values), at(u), side, at(v), side)
    call("SgesvdjBatched_bufferSize", *problem, ctypes.byref(words), settings, batch)
    workspace = torch.empty(words.value, device="cuda")
    arrays = [at(tensor) for tensor in (copy, u, our_values, v)]
    compare(
        f"svd, {batch} of {side} x {side}; cuSOLVER",
        lambda: library.tile_batch_svd(*arrays, side, side, batch, SWEEPS, TOLERANCE, None),
        lambda: call("SgesvdjBatched", *problem, at(workspace), words, at(info), settings, batch),
        prepare=lambda: copy.copy_(matrices),  # cuSOLVER overwrites its input.
    )
    torch.testing.assert_close(our_values, their_values, rtol=0, atol=1e-3)
    call("DestroyGesvdjInfo", settings)
    call("Destroy", handle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("cusolver")
    arguments = parser.parse_args()
    library, solver = tile_cuda.load(arguments.library), ctypes.CDLL(arguments.cusolver)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"{'microseconds':52} {'tile_cuda':>10} {'baseline':>10} {'ratio':>8}")
    for count in (1, 8, 16, 128, 1024):
        compare_search(library, count)
    compare_search(library, 1024, k=128)
    for count in (1, 8, 64, 256, 1024):
        compare_search(library, count, dim=768)
    compare_search(library, 1024, dim=768, k=128)
    for dim in (384, 1024, 1536):
        compare_search(library, 1024, dim=dim)
    for batch in (1, 100, 1000, 10_000, 100_000):
        compare_svd(library, solver, batch)
    compare_svd(library, solver, 10_000, side=32)


if __name__ == "__main__":
    main()
