"""Times `tilescope convert --no-check` on each kernel, lifted and faithful, and notes its peak memory.

Options that it does not know, such as -I and --block, go to `convert`; write them as --block=256.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from speed_options import parse_options

MOST_SECONDS = 3
MOST_MEGABYTES = 1000


@dataclass
class Cost:
    seconds: float
    megabytes: float
    messages: str


def convert(command: list[str | Path]) -> Cost:
    with tempfile.TemporaryFile("w+") as messages:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        messages.seek(0)
        return Cost(seconds, usage.ru_maxrss / 1024, messages.read())


def median_cost(command: list[str | Path], repeats: int) -> Cost:
    return sorted((convert(command) for _ in range(repeats)), key=lambda cost: cost.seconds)[repeats // 2]


def main() -> int:
    options = parse_options(__doc__, "resources/gallery/*/*.cu", repeats=3, passes_on=True)

    print(f"{'':48}{'form':>9}{'ms':>7}{'MB':>6}{'times faithful':>16}")
    costs = []
    for source in options.sources:
        command = [options.program, "convert", "--no-check", source, *options.passed_on]
        for kernel, form in re.findall(
            r"^(.+): not checked \((lifted|faithful)", convert(command).messages, re.MULTILINE
        ):
            lifted = median_cost([*command, "--kernel", kernel], options.repeats)
            faithful = median_cost([*command, "--kernel", kernel, "--form", "faithful"], options.repeats)
            costs.append(lifted)
            ratio = lifted.seconds / faithful.seconds
            print(f"{kernel[:47]:48}{form:>9}{lifted.seconds * 1e3:7.0f}{lifted.megabytes:6.0f}{ratio:16.2f}")
    if not costs:
        print("no kernel was converted", file=sys.stderr)
        return 2
    slowest, largest = max(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)
    print(
        f"median {statistics.median(cost.seconds for cost in costs) * 1e3:.0f} ms; at most {slowest:.2f} s and "
        f"{largest:.0f} MB, against goals of {MOST_SECONDS} s and {MOST_MEGABYTES} MB"
    )
    return 0 if slowest <= MOST_SECONDS and largest <= MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
