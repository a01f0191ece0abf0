"""Compares the predicted time of the gallery's kernels, at their large launches, with what `tilescope run` measured.

tilescope run resources/gallery --launch-suffix large --json > times.json    # on a GPU
python3 benchmarks/prediction_error.py times.json
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


def prediction(program: Path, source: Path, gpu: str) -> dict[str, Any] | None:
    launch = source.with_suffix(".large.json")
    command: list[str | Path] = [program, "analyze", "--json", "--no-check", "--gpu", gpu, "--launch", launch, source]
    kernels = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["files"][0]["kernels"]
    return next((kernel["prediction"] for kernel in kernels if "prediction" in kernel), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("times", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build/tilescope")
    options = parser.parse_args()
    run = json.loads(options.times.read_text())
    factors = []
    for kernel in run["kernels"]:
        timing = kernel["launches"][0]["original"].get("timing") if kernel["launches"] else None
        source = ROOT / kernel["path"]
        predicted = prediction(options.program, source, run["machine"]["card"]["name"]) if timing else None
        if timing is None or predicted is None:
            print(f"{source.stem:28} left out")
            continue
        ratio = predicted["seconds"] * 1e6 / timing["median_us"]
        factors.append(max(ratio, 1 / ratio))
        print(f"{source.stem:28}{timing['median_us']:10.0f} us{ratio:7.2f}  {predicted['limited_by']}")
    within = ", ".join(f"{sum(factor <= bound for factor in factors)} within {bound}" for bound in (1.25, 1.5, 2))
    print(f"{len(factors)} kernels: median factor {statistics.median(factors):.2f}, worst {max(factors):.1f}; {within}")


if __name__ == "__main__":
    main()
