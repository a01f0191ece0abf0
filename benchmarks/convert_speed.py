"""Times `tilescope convert --no-check` against `nvcc -ptx`, as whole processes and in turns."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed_options import parse_options

GOAL = 0.25


def seconds(command: list[str | Path]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def measure(program: Path, source: Path, repeats: int) -> tuple[float, float]:
    """The median seconds of tilescope and of nvcc, after one run of each that is not counted."""
    launch = source.with_name("launch.json")
    with tempfile.TemporaryDirectory() as folder:
        ours: list[str | Path] = [program, "convert", "--no-check", source, "-o", f"{folder}/out.py"]
        if launch.exists():
            ours += ["--launch", launch]
        theirs: list[str | Path] = ["nvcc", "-ptx", "-arch=sm_90", source, "-o", f"{folder}/out.ptx"]
        pairs = [(seconds(ours), seconds(theirs)) for _ in range(repeats + 1)][1:]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def main() -> int:
    options = parse_options(__doc__, "tests/cases/*/kernel.cu", repeats=5)

    print(f"{'':32}{'tilescope ms':>13}{'nvcc ms':>9}{'ratio':>7}")
    ratios = []
    for source in options.sources:
        try:
            ours, theirs = measure(options.program, source, options.repeats)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"cannot time {source}: {error}", file=sys.stderr)
            return 2
        ratios.append(ours / theirs)
        print(f"{source.parent.name + '/' + source.name:32}{ours * 1e3:13.0f}{theirs * 1e3:9.0f}{ratios[-1]:7.3f}")
    print(f"median ratio {statistics.median(ratios):.3f}, largest {max(ratios):.3f}; the goal is a median under {GOAL}")
    return 0 if statistics.median(ratios) <= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
