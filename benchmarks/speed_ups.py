"""Times the kernels of a folder of launch files against their conversions, in one run, and lists the worst first.

A launch file's first line is a comment that names a project's folder and a source in it. A comment after each kernel's
name gives its labels, of which "tuned" and "set aside" have geometric means of their own.
"""

import argparse
import difflib
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speed_options import ROOT

Json = dict[str, Any]

TUNED = "tuned"
SET_ASIDE = "set aside"
LEAST_SPEED_UP = 0.8
MOST_COMPILE_SECONDS = 10
RUNNER = "tilescope-runner"


@dataclass(frozen=True)
class Kernel:
    name: str
    source: Path
    launch_file: Path
    job: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    name: str
    labels: tuple[str, ...] | None  # None for a kernel that the launch files do not list.
    form: str
    status: str
    detail: str
    original_us: float | None
    converted_us: float | None
    share_of_copy: float | None
    compile_seconds: float | None

    @property
    def speed_up(self) -> float | None:
        return self.original_us / self.converted_us if self.original_us and self.converted_us else None


def kernels_in(folder: Path) -> list[Kernel]:
    kernels = []
    for path in sorted(folder.rglob("*.json")):
        text = path.read_text()
        source = re.match(r"// (\S+) (\S+)", text)
        if not source:
            sys.exit(f"{path} must start with a comment such as: // project src/kernel.cu")
        job = "-".join(path.relative_to(folder).with_suffix("").parts)
        for name, comment in re.findall(r'"kernel": "([^"]+)"(?:.*// (.*))?', text):
            kernels.append(Kernel(name, Path(*source.groups()), path, job, tuple(filter(None, comment.split(", ")))))
    return kernels


def write_jobs(kernels: list[Kernel], sources: Path, program: Path, folder: Path) -> list[Path]:
    """One job for each launch file, beside a single copy of the runner."""
    by_job = defaultdict(list)
    for kernel in kernels:
        by_job[kernel.job].append(kernel)

    def write(name: str) -> Path:
        job, first = folder / name, by_job[name][0]
        command: list[str | Path] = [program, "run", sources / first.source, "--launch", first.launch_file]
        command += [word for kernel in by_job[name] for word in ("--kernel", kernel.name)]
        done = subprocess.run([*command, "--no-check", "--job", job], capture_output=True, text=True, check=False)
        if not (job / RUNNER).exists():
            sys.exit(f"no job was written for {first.launch_file}:\n{done.stderr}")
        (job / RUNNER).replace(folder / RUNNER)
        return job

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(write, by_job))


def listed_as(run: Json, kernels: list[Kernel]) -> Kernel | None:
    """The results spell template arguments in the compiler's way, so the nearest name in the same job is taken."""
    job, source = Path(run.get("job", "")).name, Path(run["path"]).name
    names = {kernel.name: kernel for kernel in kernels if kernel.source.name == source and job in ("", kernel.job)}
    return next((names[name] for name in difflib.get_close_matches(run["name"], names, cutoff=0)), None)


def rows_of(run: Json, kernel: Kernel | None, copy_gb_per_second: float) -> list[Row]:
    launch = run["launches"][0]
    original, job = launch["original"], Path(run.get("job", "")).name
    rows: list[Row] = []
    for conversion in launch.get("conversions", [{"label": {}, "outcome": original}]):
        label, outcome = conversion["label"], conversion["outcome"]
        verdict = outcome if original["status"] == "ran" or outcome["status"] == "refused" else original
        converted_us = outcome.get("timing", {}).get("median_us")
        gb_per_second = launch["work"]["bytes"] / converted_us / 1e3 if converted_us else 0
        rows.append(
            Row(
                name=f"{kernel.source.parts[0] if kernel else job} {run['name']}",
                labels=kernel.labels if kernel and not rows else None,
                form=label["tile"] if label.get("is_candidate") else label.get("form", ""),
                status=("original " if verdict is original else "") + verdict["status"],
                detail=verdict.get("detail", ""),
                original_us=original.get("timing", {}).get("median_us"),
                converted_us=converted_us,
                share_of_copy=gb_per_second / copy_gb_per_second if gb_per_second else None,
                compile_seconds=outcome.get("compile_seconds"),
            )
        )
    return rows


def print_table(rows: list[Row]) -> None:
    def figure(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    print(f"{'':52}{'form':9}{'original us':>12}{'cuTile us':>10}{'speed-up':>9}{'of copy':>8}{'compile s':>10}")
    for row in rows:
        remarks = [label for label in row.labels or () if label in (TUNED, SET_ASIDE)]
        remarks += [f"{row.status}: {row.detail}"] * (row.status != "matches")
        print(
            f"{row.name[:51]:52}{row.form:9}{figure(row.original_us, '.1f'):>12}{figure(row.converted_us, '.1f'):>10}"
            f"{figure(row.speed_up, '.2f'):>9}{figure(row.share_of_copy, '.0%'):>8}"
            f"{figure(row.compile_seconds, '.1f'):>10}  {', '.join(remarks)}".rstrip()
        )
    print()


def print_means(rows: list[Row]) -> None:
    for group in ("all", TUNED, SET_ASIDE):
        members = [row for row in rows if group in ("all", *(row.labels or ()))]
        if gains := [row.speed_up for row in members if row.speed_up]:
            mean = statistics.geometric_mean(gains)
            print(f"geometric mean, {group}: {mean:.2f} ({len(gains)} of {len(members)} kernels were timed)")
    print(f"below {LEAST_SPEED_UP}: {sum((row.speed_up or math.inf) < LEAST_SPEED_UP for row in rows)}")
    slow = sum((row.compile_seconds or 0) > MOST_COMPILE_SECONDS or row.status == "not compiled" for row in rows)
    print(f"not compiled within {MOST_COMPILE_SECONDS} s: {slow}")


def summarise(results: Json, kernels: list[Kernel]) -> int:
    """A kernel that failed has no speed-up, so it is listed first and makes the exit status 1."""
    card = results["machine"]["card"]
    print(
        f"{card.get('name', 'no GPU')}: copy bandwidth {card['copy_gb_per_second']:.0f} GB/s", results.get("error", "")
    )
    rows = [
        row
        for run in results.get("kernels", [])
        for row in rows_of(run, listed_as(run, kernels), card["copy_gb_per_second"])
    ]
    listed = sorted((row for row in rows if row.labels is not None), key=lambda row: row.speed_up or 0)
    if others := [row for row in rows if row.labels is None]:
        print_table(others)
    print_table(listed)
    print_means(listed)
    return int(any(row.speed_up is None for row in listed))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("launches", type=Path, help="the folder of launch files")
    parser.add_argument("sources", type=Path, nargs="?", help="the folder that holds the projects")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tilescope")
    parser.add_argument("--part", choices=("development", "set-aside", "all"), default="all")
    parser.add_argument("--match", type=re.compile, default="", help="only kernels whose source or name has this regex")
    parser.add_argument("-o", "--output", type=Path, help="keeps the results of the run in this file")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--list", action="store_true", help="prints each kernel's source, launch file, name and labels"
    )
    instead.add_argument("--jobs", type=Path, help=f"only writes the jobs, for `JOBS/{RUNNER} JOBS/*/ -o RESULTS`")
    instead.add_argument("--results", type=Path, help="only summarises this file")
    options = parser.parse_args()
    if not options.sources and not options.results:
        parser.error("name the folder that holds the projects, or give --results")
    return options


def main() -> int:
    options = parse_options()
    every = kernels_in(options.launches)
    if options.results:
        return summarise(json.loads(options.results.read_text()), every)
    kernels = [
        kernel
        for kernel in every
        if options.part in ("all", "set-aside" if SET_ASIDE in kernel.labels else "development")
        and options.match.search(f"{kernel.source} {kernel.name}")
    ]
    if not kernels:
        sys.exit("no kernel was selected")
    if options.list:
        for kernel in kernels:
            print(options.sources / kernel.source, kernel.launch_file, kernel.name, ", ".join(kernel.labels), sep="\t")
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.jobs or Path(scratch)
        jobs = write_jobs(kernels, options.sources, options.program, folder)
        if options.jobs:
            return 0
        results = options.output or folder / "results.json"
        done = subprocess.run([folder / RUNNER, *jobs, "-o", results], stdout=subprocess.DEVNULL, check=False)
        return summarise(json.loads(results.read_text()), every) if done.returncode in (0, 1) else done.returncode


if __name__ == "__main__":
    sys.exit(main())
