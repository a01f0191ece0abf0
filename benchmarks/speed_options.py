"""The command line that the benchmarks of `tilescope convert` share."""

import argparse
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def parse_options(
    description: str | None, sources: str, repeats: int, *, passes_on: bool = False
) -> argparse.Namespace:
    """`sources` is a pattern below the project's root. It and `repeats` are the defaults.

    With `passes_on`, unknown options are collected in `passed_on`.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sources", nargs="*", type=Path, default=sorted(ROOT.glob(sources)), help=f"default: {sources}")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tilescope")
    parser.add_argument("--repeats", type=int, default=repeats)
    options, unknown = parser.parse_known_args() if passes_on else (parser.parse_args(), [])
    options.passed_on = unknown
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options
