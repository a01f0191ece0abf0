"""Runs converted probes on a GPU, and prints their results as `record` does.

Usage: record_conversions.py FOLDER, in which each probe file NAME.cu has its conversion NAME.py beside it.
"""

import importlib
import multiprocessing
import re
import sys
from pathlib import Path

import numpy as np


def record(probe: tuple[str, str, str]) -> bytes:
    cupy = importlib.import_module("cupy")
    module, name, kernel = probe
    values = cupy.zeros((32, 64), np.uint64)
    kinds = cupy.zeros(32, np.uint8)
    cells = cupy.asarray(np.arange(256, dtype=np.uint32) * np.uint32(0x9E3779B9))
    try:
        getattr(importlib.import_module(module), f"launch_{kernel}")(1, 64, values, kinds, cells)
        letters: bytes = kinds.get().tobytes().rstrip(b"\0")
    except Exception as error:
        print(f"{name}: {error}", file=sys.stderr)
        return b""
    rows = b"".join(b"\x08" + row.tobytes() for row in values.get()[: len(letters)])
    return name.encode() + b"\n" + letters + b"\n" + rows


def main() -> None:
    folder = Path(sys.argv[1])
    sys.path.insert(0, str(folder))
    probes = [
        (source.stem, name, kernel)
        for source in sorted(folder.glob("*.cu"))
        for name, kernel in re.findall(r'record\("(.*)", (\w+)\);', source.read_text())
    ]
    with multiprocessing.Pool() as pool:
        for results in pool.imap_unordered(record, probes):
            sys.stdout.buffer.write(results)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
