"""Runs the conversion of large.cu on an array of more than 2^32 bytes. Needs PyTorch and 12 GB on the GPU.

usage: large.py MODULE.py
"""

import runpy
import sys

import torch

ROWS, COLS = 1_100_000, 4096


def main(path: str) -> None:
    module = runpy.run_path(path)
    x = torch.randint(0, 3, (ROWS, COLS), dtype=torch.uint8, device="cuda")
    n = x.numel()

    before = x.clone()
    module["launch_add_one"](n // 64, 64, x, n - 5)
    before.view(-1)[:-5] += 1
    assert torch.equal(x, before), "add_one"
    del before

    count = torch.zeros(1, dtype=torch.int64, device="cuda")
    module["launch_count_ones"](4096, 256, x, count, n)
    assert count.item() == sum(int((part == 1).sum()) for part in x.split(10_000)), "count_ones"

    for cols in (COLS, 128):
        rows = x.view(-1, cols)
        sums = torch.zeros(len(rows), dtype=torch.int32, device="cuda")
        module["launch_sum_rows"](len(rows), 32, x, sums, cols)
        expected = torch.cat([part.sum(1, dtype=torch.int32) for part in rows.split(40_000_000 // cols)])
        assert torch.equal(sums, expected), f"sum_rows of {cols}"

    chosen = torch.tensor([0, ROWS - 1, 2**31 // COLS, 2**32 // COLS + 1], device="cuda")
    out = torch.zeros((len(chosen), COLS), dtype=torch.uint8, device="cuda")
    module["launch_take_rows"](len(chosen), 128, x, chosen, out, COLS)
    assert torch.equal(out, x[chosen]), "take_rows"
    print(f"4 kernels are right on {n:,} bytes")


if __name__ == "__main__":
    main(sys.argv[1])
