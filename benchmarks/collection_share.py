"""Counts how many of the kernels in a folder's text `tilescope` converts, and what its check says of them."""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
DEFINITION = re.compile(r"\b__global__\b([^;{]*)\{")
ATTRIBUTE = re.compile(r"__\w+__\s*\((?:[^()]|\([^()]*\))*\)")
# What no tile kernel can do, as the refusals word it.
BEYOND_TILES = re.compile(
    r"textures|surfaces|is recursive|function pointer|virtual|launching a kernel from the device"
    r"|grid-wide barrier|cannot allocate|cannot call the CUDA runtime"
)

Kernel = dict[str, Any]


def definitions_in(path: Path) -> list[tuple[str, int]]:
    """The name of each kernel that the text defines, and the line of that name."""
    text = COMMENT_OR_STRING.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), path.read_text(errors="replace"))
    definitions = []
    for found in DEFINITION.finditer(text):
        if name := re.search(r"(\w+)\s*\(", ATTRIBUTE.sub(lambda attribute: " " * len(attribute[0]), found[1])):
            definitions.append((name[1], text.count("\n", 0, found.start(1) + name.start()) + 1))
    return definitions


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "tilescope")
    options = parser.parse_args()
    done = subprocess.run([options.program, "analyze", "--json", options.folder], capture_output=True, check=False)
    if not done.stdout:
        parser.error(done.stderr.decode())

    counts: Counter[str] = Counter()
    for file in json.loads(done.stdout)["files"]:
        instantiations: dict[str, list[Kernel]] = defaultdict(list)
        for kernel in file["kernels"]:
            instantiations[kernel["name"].split("::")[-1]].append(kernel)
        for name, line in definitions_in(Path(file["path"])):
            # A kernel that is not found on its line was compiled out, or is lost.
            found = [kernel for kernel in instantiations[name] if abs(kernel["line"] - line) <= 2]
            errors = [one["message"] for kernel in found for one in kernel["diagnostics"] if one["severity"] == "error"]
            if found and all(kernel["conversion"]["form"] != "refused" for kernel in found):
                counts.update(converted=1, matching=all(kernel["conversion"]["check"] == "matches" for kernel in found))
            else:
                is_beyond = any(BEYOND_TILES.search(error) for error in errors)
                counts.update(beyond=is_beyond)
                if not is_beyond:
                    print(f"{file['path']}:{line} {name}: {errors[0] if errors else 'not read'}")
            counts.update(all=1, differing=any(kernel["conversion"]["check"] == "differs" for kernel in found))
    print(f"converted: {counts['converted']} of {counts['all']}, or of the {counts['all'] - counts['beyond']}", end=" ")
    print("that need nothing beyond tiles")
    print(f"matching: {counts['matching']}; differing: {counts['differing']}")
    return 1 if counts["differing"] else 0


if __name__ == "__main__":
    sys.exit(main())
