"""Times `tilescope convert` with its check on each gallery kernel, in processor time of the whole process."""

import resource
import statistics
import subprocess
import sys
from pathlib import Path

from speed_options import parse_options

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
    options = parse_options(__doc__, "resources/gallery/*/*.cu", repeats=3)

    times = []
    for source in options.sources:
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
