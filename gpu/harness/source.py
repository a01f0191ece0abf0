"""Makes a CUDA file stand alone, and compiles its device code even where its host code is broken."""

import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .job import HarnessError

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"].*$', re.MULTILINE)
_DIRECTIVE = r"^[ \t]*#(?:\\\n|.)*"
_TOKEN = re.compile(
    rf"""//.*|/\*(?s:.*?)\*/|{_DIRECTIVE}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{{}};]""", re.MULTILINE
)
_OPENS_SCOPE = re.compile(r'(\bnamespace\b[\w\s:]*|\bextern\s*"C")\s*$')
_ERROR = re.compile(r"^kernel\.cu(?:\((\d+)\)|:(\d+):\d+): (?:fatal |catastrophic )?error", re.MULTILINE)
_ENTRY = re.compile(r"^.*\btilescope_entry = (?:generic\()?(\w+).*$", re.MULTILINE)
_MAX_REPAIRS = 30


def with_includes(path: Path, folders: Sequence[Path], seen: set[Path] | None = None) -> str:
    """The file's text, with each include that stands beside it or in `folders` put in, once."""
    seen = set() if seen is None else seen
    if path.resolve() in seen:
        return ""
    seen.add(path.resolve())

    def included(line: re.Match[str]) -> str:
        found = [folder / line[1] for folder in (path.parent, *folders) if (folder / line[1]).is_file()]
        return with_includes(found[0], folders, seen) if found else line[0]

    return _INCLUDE.sub(included, path.read_text(errors="replace"))


def _declarations(text: str) -> Iterator[tuple[int, int]]:
    """Where each declaration at file or namespace scope starts and ends."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        if depth == 0 and (token[0] == "}" or (token[0] == "{" and _OPENS_SCOPE.search(text, start, token.start()))):
            start = token.end()
        elif token[0] in ("{", "}", ";"):
            depth += (token[0] == "{") - (token[0] == "}")
            if depth == 0:
                yield start, token.end()
                start = token.end()


def without(text: str, lines: set[int]) -> str:
    """Blanks the includes on these lines, and the declarations round the others. Other directives stay."""
    starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
    places = [starts[line - 1] for line in lines if line <= len(starts)]
    if includes := [include for at in places if (include := _INCLUDE.match(text, at))]:
        return text[: includes[0].start()] + text[includes[0].end() :]
    for start, end in list(_declarations(text)):
        if any(start <= at < end for at in places) and "tilescope_entry" not in text[start:end]:
            blank = re.sub(rf"({_DIRECTIVE})|.", lambda piece: piece[1] or " ", text[start:end], flags=re.MULTILINE)
            text = text[:start] + blank + text[end:]
    return text


def compile_kernel(text: str, kernel: str, architecture: str) -> tuple[bytes, str]:
    """A cubin, and the kernel's symbol in it. Declarations that do not compile are dropped until the rest does."""
    # The pointer instantiates a template, and shows the mangled name.
    text += f"\n__device__ void *tilescope_entry = (void *){kernel};\n"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def nvcc(*words: str) -> subprocess.CompletedProcess[str]:
            command = ["nvcc", "-O3", "-w", "-std=c++17", f"-arch={architecture}", *words]
            return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)

        errors = ""
        for _ in range(_MAX_REPAIRS):
            (folder / "kernel.cu").write_text(text)
            done = nvcc("-ptx", "kernel.cu")
            errors += done.stderr
            before, text = text, without(text, {int(front or host) for front, host in _ERROR.findall(done.stderr)})
            if done.returncode == 0 or text == before:
                break
        ptx = (folder / "kernel.ptx").read_text() if done.returncode == 0 else ""
        if not (entry := _ENTRY.search(ptx)):
            raise HarnessError(f"nvcc cannot compile {kernel}: {errors[-2000:]}")
        (folder / "kernel.ptx").write_text(_ENTRY.sub("", ptx))
        if (done := nvcc("-cubin", "kernel.ptx")).returncode != 0:
            raise HarnessError(f"nvcc cannot assemble {kernel}: {done.stderr[-2000:]}")
        return (folder / "kernel.cubin").read_bytes(), entry[1]
