"""Checks launchers under torch.compile, CUDA graphs and autograd, and measures what a launch costs the host.

usage: python3 -m gpu.harness.pytorch MODULE.py     where the module is a conversion of pytorch.cu
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gpu.harness.contracts import Launchers

SHAPES = [(1, 5), (3, 7), (8, 8), (2, 16), (16, 8), (70, 3), (5, 100), (100_000, 7), (4000, 1000), (100, 30_000)]


def compiles(launchers: Launchers, torch: Any) -> None:
    saxpy, scale = launchers["launch_saxpy"], launchers["launch_scale"]

    def model(x: Any, y: Any) -> Any:
        n, total = x.numel(), y + 1
        saxpy((n + 127) // 128, 128, n, 2.5, x * 2, total)
        half = total.half()
        scale(1, (64, 1, 1), half, half, n, FACTOR=3)
        return half.float() - 1

    compiled = torch.compile(model, fullgraph=True)
    for n in 1000, 77, 4099:
        x, y = torch.randn(2, n, device="cuda")
        torch.testing.assert_close(compiled(x, y), 3 * (5 * x + y + 1) - 1, atol=0.05, rtol=2e-3)


def captures_constants(launchers: Launchers, torch: Any) -> None:
    x, y, graph = torch.ones(4, device="cuda"), torch.zeros(4, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        launchers["launch_weigh"](1, 4, x, y, weights=[1, 2, 3, 4])
    for value in 1, 2:
        x.fill_(value)
        graph.replay()
        torch.testing.assert_close(y.tolist(), [value * weight + 0.5 for weight in (1, 2, 3, 4)])
        launchers["launch_weigh"](1, 4, x, y, weights=[9] * 4)


def tells_autograd(launchers: Launchers, torch: Any) -> None:
    weight, saved = torch.ones(8, device="cuda", requires_grad=True), torch.ones(8, device="cuda")
    loss = (weight * saved).sum()
    launchers["launch_saxpy"](1, 8, 8, 1.0, weight, saved)
    try:
        loss.backward()
    except RuntimeError as error:
        if "modified by an inplace operation" in str(error):
            return
    raise AssertionError("autograd used a tensor that the kernel had overwritten")


def runs_in_place(launchers: Launchers, torch: Any) -> None:
    """With tiles of every size, since a small one is held by several threads."""
    for n in [*(2**power + 3 for power in range(25)), 2**26]:
        x = torch.randn(n, device="cuda")
        expected, before = 3 * x, torch.cuda.memory_stats()["allocation.all.allocated"]
        launchers["launch_scale"](64, 256, x, x, n, FACTOR=3)
        copies = torch.cuda.memory_stats()["allocation.all.allocated"] - before
        torch.testing.assert_close((x, copies), (expected, 0), atol=0, rtol=0)
    for rows, columns in SHAPES:
        x = torch.rand(rows, columns, device="cuda") + 1
        expected = x / x.sum(dim=1, keepdim=True)
        launchers["launch_normalise"](len(x), 96, x, x, columns)
        torch.testing.assert_close(x, expected, atol=0, rtol=1e-4)


def reads_before_it_overwrites(launchers: Launchers, torch: Any) -> None:
    """tileiras loads a small tile again where it needs another layout, unless the conversion prevents it."""
    for rows, columns in SHAPES:
        x, residual = torch.rand(2, rows, columns, device="cuda") + 1
        total, weight = x + residual, torch.rand(columns, device="cuda")
        launchers["launch_add_and_normalise"](rows, 64, x, residual, weight, columns)
        expected = total, total / total.sum(dim=1, keepdim=True) * weight
        torch.testing.assert_close((residual, x), expected, atol=0, rtol=1e-4)


def microseconds_of(call: Callable[[], object], torch: Any) -> float:
    rounds = []
    for _ in range(15):
        torch.cuda.synchronize()
        began = time.perf_counter()
        for _ in range(500):
            call()
        rounds.append((time.perf_counter() - began) / 500 * 1e6)
    return statistics.median(rounds)


def print_host_cost(launchers: Launchers, torch: Any) -> None:
    x, y, saxpy = torch.ones(1024, device="cuda"), torch.ones(1024, device="cuda"), launchers["launch_saxpy"]
    ours = microseconds_of(lambda: saxpy(4, 256, 1024, 0.5, x, y), torch)
    theirs = microseconds_of(lambda: y.add_(x, alpha=0.5), torch)
    print(f"saxpy takes the host {ours:.1f} us, which is {ours / theirs:.2f} times the {theirs:.1f} us of add_")


def main(module: str) -> int:
    sys.path.append(str(Path(module).parent))
    launchers = vars(importlib.import_module(Path(module).stem))  # Before PyTorch, as sorted imports often have it.
    torch, faults = importlib.import_module("torch"), 0
    checks = [compiles, captures_constants, tells_autograd, runs_in_place, reads_before_it_overwrites]
    for check in checks:
        try:
            check(launchers, torch)
        except (AssertionError, RuntimeError, ValueError) as error:
            faults += 1
            print(f"{check.__name__}: {error}")
    print(f"{len(checks) - faults} of {len(checks)} checks passed")
    print_host_cost(launchers, torch)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if sys.argv[1:] else __doc__)
