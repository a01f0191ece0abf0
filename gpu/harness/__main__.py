"""`prepare` packs jobs where tilescope is, and `run` runs them where a GPU is."""

import argparse
import os
import sys
from pathlib import Path

from . import prepare, run
from .job import HarnessError


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(prog="python -m gpu.harness", description=__doc__)
    commands = main.add_subparsers(required=True)

    packing = commands.add_parser("prepare", help="convert kernels, and pack them with their launches")
    packing.set_defaults(command=prepare.command)
    packing.add_argument("archive", type=Path, help="the .tar.xz to write")
    packing.add_argument("--build", type=Path, default=prepare.PROJECT / "build", help="the folder with tilescope")
    packing.add_argument("--cases", action="store_true", help="tests/cases, against their expected results")
    packing.add_argument("--timing", action="store_true", help="the cases at their timing sizes")
    packing.add_argument("--contracts", action="store_true", help="what launchers promise about their arguments")
    packing.add_argument("--random", type=int, default=0, metavar="N", help="this many random kernels")
    packing.add_argument("--first", type=int, default=1, metavar="SEED", help="of the random kernels")
    packing.add_argument("--blocks", type=int, default=5000, help="for each random kernel")
    packing.add_argument(
        "--file",
        nargs="+",
        action="append",
        default=[],
        metavar=("FILE", "LAUNCH"),
        help="a source and its launch files; without any, each kernel that converts, on an inferred launch",
    )
    packing.add_argument("-I", dest="includes", type=Path, action="append", default=[], metavar="FOLDER")

    running = commands.add_parser("run", help="run the jobs of an archive")
    running.set_defaults(command=run.command)
    running.add_argument("archive", type=Path)
    running.add_argument("-o", "--output", type=Path, required=True, help="a file for the results, in JSON lines")
    running.add_argument("--only", default="", metavar="REGEX", help="the jobs whose names match")
    running.add_argument("-j", "--workers", type=int, default=os.cpu_count() or 1)
    running.add_argument("--limit", type=float, default=90, metavar="SECONDS", help="for one form of one job")
    running.add_argument("--budget", type=float, default=450, metavar="SECONDS", help="for the whole run")
    return main


if __name__ == "__main__":
    options = parser().parse_args()
    try:
        sys.exit(options.command(options))
    except (HarnessError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
