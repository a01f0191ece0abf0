"""Runs an archive's jobs: all checks side by side, then the timings with the GPU to themselves."""

import argparse
import json
import re
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from . import tasks
from .job import FORMS, HarnessError, Job
from .pool import Result, Task, run_tasks

_SECONDS_PER_TIMING = 10
_FAULTS_SHOWN = 25


def unpack(archive: Path, folder: Path) -> list[str]:
    """The names of the jobs, in the order they were packed."""
    try:
        with tarfile.open(archive) as packed:
            files = [member for member in packed if member.isfile()]
            for member in files:
                path = folder / member.name
                if not path.resolve().is_relative_to(folder.resolve()):
                    raise HarnessError(f"{archive} holds a file outside its folder: {member.name}")
                packed.extract(member, folder, set_attrs=False)
    except tarfile.TarError as error:
        raise HarnessError(f"{archive} is not an archive of jobs") from error
    return [member.name.removesuffix("/job.json") for member in files if member.name.endswith("/job.json")]


def _results(options: argparse.Namespace, folder: Path) -> Iterator[Result]:
    deadline = time.monotonic() + options.budget
    names = [name for name in unpack(options.archive, folder) if re.search(options.only, name)]
    if not names:
        raise HarnessError("no job was chosen")
    checks = [Task({"job": "machine", "task": "describe"}, tasks.guarded, (tasks.describe,))]
    timings = []
    for name in names:
        checks += [Task({"job": name, "task": f}, tasks.guarded, (tasks.check, folder / name, f)) for f in FORMS]
        if Job.load(folder / name).timed:
            timings.append(Task({"job": name, "task": "timing"}, tasks.guarded, (tasks.measure, folder / name)))
    reserved = min(_SECONDS_PER_TIMING * len(timings), options.budget / 3)
    yield from run_tasks(checks, options.workers, options.limit, deadline - reserved)
    yield from run_tasks(timings, 1, options.limit, deadline)


def _timing_row(result: Result) -> str:
    original = result["times"]["original"]["gpu_us"]
    row = f"{result['job']:22}{original:10.1f}"
    for form in FORMS:
        times = result["times"][form]
        row += f"{times['gpu_us']:10.1f}{original / times['gpu_us']:8.2f}{times['host_us']:6.0f}"
    return row + ("" if result["reached"] == "lifted" else "  not lifted")


def table(results: list[Result]) -> str:
    faults = [result for result in results if result["status"] not in ("ok", "not run")]
    lines = [
        f"{fault['job']} {fault['task']}: {fault['status']}: {' '.join(fault.get('detail', '').split())[:220]}"
        for fault in faults[:_FAULTS_SHOWN]
    ]
    for result in results:
        lines += [f"{name}: {version}" for name, version in result.get("machine", {}).items()]
    if timed := [result for result in results if "times" in result]:
        lines.append(f"{'microseconds':22}{'original':>10}" + "".join(f"{form:>10}   ratio  host" for form in FORMS))
        lines += map(_timing_row, timed)
    groups: dict[str, Counter[str]] = {}
    for result in results:
        if result["job"] != "machine":
            group = f"{result['job'].split('/')[0]} {result['task']}"
            groups.setdefault(group, Counter())[result["status"]] += 1
    for group, counts in sorted(groups.items()):
        lines.append(f"{group:22}" + ", ".join(f"{count} {status}" for status, count in counts.most_common()))
    return "\n".join(lines)


def command(options: argparse.Namespace) -> int:
    results = []
    with tempfile.TemporaryDirectory() as folder, options.output.open("w") as output:
        for result in _results(options, Path(folder)):
            results.append(result)
            print(json.dumps(result), file=output, flush=True)
    print(table(results))
    return 0 if all(result["status"] == "ok" for result in results) else 1
