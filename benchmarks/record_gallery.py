"""Times the gallery on a GPU over a range of sizes, and writes the recorded runs that the window shows.

Record again after a change to a gallery kernel, its large launch or its default tile: the window shows a recording only
for the text, sizes and tile that it was made with.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

from speed_options import ROOT

Json = dict[str, Any]

GALLERY = ROOT / "resources" / "gallery"
RECORDED = GALLERY / "recorded.jsonl"
# The machine's name is nobody's business, and the plots show none of the rest.
LEFT_OUT = {
    "host",
    "free_bytes",
    "memory_bytes",
    "host_us",
    "counted",
    "compile_seconds",
    "is_candidate",
    "job",
    "line",
}
VERSIONS_KEPT = ("driver", "cuda-tile", "tileiras")


def condensed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: condensed(each) for key, each in value.items() if key not in LEFT_OUT}
    if isinstance(value, list):
        return [condensed(each) for each in value]
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(f"{value:.5g}")
    return value


def faults_of(run: Json, launch: Json) -> list[str]:
    outcomes = [launch["original"], *(each["outcome"] for each in launch.get("conversions", []))]
    sizes = launch["work"].get("launch", "")
    return [
        f"{run['path']}: {outcome.get('status', 'not run')} with {sizes}: {outcome.get('detail', '')}"
        for outcome in outcomes
        if outcome.get("status") not in ("ran", "matches") or "timing" not in outcome
    ]


def without_failed_sizes(run: Json) -> Json:
    """A sweep may reach sizes that the kernel is not meant for, such as fewer channels than groups."""
    for launch in run["launches"]:
        for fault in faults_of(run, launch):
            print("left out:", fault, file=sys.stderr)
    return run | {"launches": [launch for launch in run["launches"] if not faults_of(run, launch)]}


def line_for(run: Json, machine: Json) -> str:
    """The results of one kernel, under the checksum of its source."""
    (source,) = GALLERY.glob(f"*/{Path(run['path']).name}")
    results = {
        "source": f"{zlib.crc32(source.read_bytes()):08x}",
        "format": 1,
        "machine": machine | {"parts": [part for part in machine["parts"] if part["name"] in VERSIONS_KEPT]},
        "kernels": [run | {"path": source.relative_to(GALLERY).as_posix()}],
    }
    return json.dumps(condensed(results), separators=(",", ":")) + "\n"


def record(results: Json) -> int:
    """The file is replaced only by a run in which every kernel matched at its large launch."""
    runs = results.get("kernels", [])
    faults = [fault for run in runs for fault in faults_of(run, run["launches"][0])]
    timed = {Path(run["path"]).name for run in runs}
    faults += [f"{source.name} did not run" for source in sorted(GALLERY.glob("*/*.cu")) if source.name not in timed]
    if faults:
        print(*faults, f"{RECORDED} was left unchanged", sep="\n", file=sys.stderr)
        return 1
    RECORDED.write_text("".join(line_for(without_failed_sizes(run), results["machine"]) for run in runs))
    print(f"recorded {len(runs)} kernels on {results['machine']['card']['name']}: {RECORDED.stat().st_size} bytes")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tilescope")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--job", type=Path, help="only writes the job, for `JOB/tilescope-runner JOB -o RESULTS`")
    instead.add_argument("--results", type=Path, help="records the results of that job")
    options = parser.parse_args()
    if options.results:
        return record(json.loads(options.results.read_text()))
    command: list[str | Path] = [options.program, "run", GALLERY, "--launch-suffix", "large", "--sweep", "auto"]
    if options.job:
        return subprocess.run([*command, "--no-check", "--job", options.job], check=False).returncode
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch) / "results.json"
        done = subprocess.run([*command, "--no-check", "-o", results], check=False)
        return record(json.loads(results.read_text())) if results.exists() else done.returncode


if __name__ == "__main__":
    sys.exit(main())
