"""Times `tilescope convert` with its check on each gallery kernel, in processor time of the whole process."""

import argparse
import resource
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GOAL_MS = 250


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def milliseconds(program: Path, source: Path) -> float:
    """With the front end's process, which the program waits for."""
    before = children_seconds()
    subprocess.run([program, "convert", source], check=True, capture_output=True)
    return (children_seconds() - before) * 1e3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="the gallery by default")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tilescope")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    times = []
    for source in options.sources or sorted(ROOT.glob("resources/gallery/*/*.cu")):
        try:
            times.append(statistics.median(milliseconds(options.program, source) for _ in range(options.repeats)))
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"cannot time {source}: {error}", file=sys.stderr)
            return 2
        print(f"{source.name:32}{times[-1]:7.0f} ms")
    median = statistics.median(times)
    print(f"median {median:.0f} ms, largest {max(times):.0f} ms; the goal is a median of at most {GOAL_MS} ms")
    return 0 if median <= GOAL_MS else 1


if __name__ == "__main__":
    sys.exit(main())
