"""Writes jobs with tilescope, and packs them."""

import argparse
import ast
import json
import operator
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .job import FORMS, HarnessError, Job, Parameter
from .source import with_includes

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
CASES = PROJECT / "tests" / "cases"

_PARAMETER = re.compile(r'^  (param|symbol) (\S+): tile<(ptr<)?(\w+)>+(?: "[^"]*")?( unsigned)?', re.MULTILINE)
_ODD_DTYPES = {"i1": "bool", "bf16": "bfloat16", "tf32": "float32", "f8e4m3fn": "uint8", "f8e5m2": "uint8"}
_OPERATORS: dict[object, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    "cdiv": lambda a, b: -(-a // b),
    "min": min,
    "max": max,
}


@dataclass
class Order:
    """What a job is made from. `launch` is a launch file's contents, and may set any other field of the job."""

    name: str
    source: Path
    launch: dict[str, Any]
    data: Path  # What the launch's files are relative to.
    expected: Path | None = None
    includes: Sequence[Path] = field(default_factory=list)


def order_from(name: str, source: Path, launch: Path, **rest: Any) -> Order:
    return Order(name, source, json.loads(launch.read_text()), launch.parent, **rest)


def size(text: int | str, scalars: dict[str, Any]) -> int:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name) if isinstance(scalars.get(name), int):
                return int(scalars[name])
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.Call(ast.Name(name), [left, right]) if name in _OPERATORS:
                return _OPERATORS[name](value(left), value(right))
        raise HarnessError(f"cannot work out the size {text!r}")

    try:
        return value(ast.parse(str(text), mode="eval").body)
    except (SyntaxError, ZeroDivisionError) as error:
        raise HarnessError(f"cannot work out the size {text!r}") from error


def shape(sizes: Any, scalars: dict[str, Any]) -> list[int]:
    return [size(extent, scalars) for extent in (sizes if isinstance(sizes, list) else [sizes])]


def parameters_in(ir: str) -> list[Parameter]:
    parameters = []
    for word, name, pointer, scalar, unsigned in _PARAMETER.findall(ir):
        plain = ("float" if scalar[0] == "f" else "uint" if unsigned else "int") + scalar[1:]
        kind = "symbol" if word == "symbol" else "pointer" if pointer else "scalar"
        parameters.append(Parameter(name, kind, _ODD_DTYPES.get(scalar, plain)))
    return parameters


def call(*words: object, allowed: Sequence[int] = (0,)) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
    if done.returncode not in allowed:
        raise HarnessError(done.stderr.strip() or f"{words[0]} ended with status {done.returncode}")
    return done.stdout


def _arguments(order: Order, parameters: list[Parameter], folder: Path) -> dict[str, Any]:
    args = dict(order.launch.get("args", {}))
    for parameter in parameters:
        name, given = parameter.name, args.get(parameter.name, {})
        if isinstance(given, list):
            args[name] = {"values": given}
        elif not isinstance(given, dict) or "values" in given or (parameter.kind == "symbol" and not given):
            continue
        elif "file" in given:
            shutil.copyfile(order.data / given["file"], folder / f"{name}.npy")
            args[name] = given | {"file": f"{name}.npy"}
        elif "count" in given and given.keys() & {"fill", "uniform", "within"}:
            args[name] = given | {"count": size(given["count"], args)}
        else:
            raise HarnessError(f"the launch leaves {name} open; `tilescope check --save-launch` writes a whole one")
    return args


def write_job(order: Order, tilescope: Path, folder: Path) -> None:
    launch = order.launch
    if missing := {"kernel", "grid", "block"} - launch.keys():
        raise HarnessError(f"the launch has no {min(missing)}")
    scalars = launch.get("args", {})
    block = shape(launch["block"], scalars)
    common = [order.source, "--no-check", "--kernel", launch["kernel"], "--block", ",".join(map(str, block))]
    common += [f"-I{include}" for include in order.includes]
    folder.mkdir(parents=True)
    for form in FORMS:
        call(tilescope, "convert", *common, "--form", form, "-o", folder / f"{form}.py")
    kernel = json.loads(call(tilescope, "analyze", *common, "--json", "--ir"))["files"][0]["kernels"][0]
    parameters = parameters_in(kernel["ir"])
    (folder / "kernel.cu").write_text(with_includes(order.source, order.includes))
    if order.expected:
        shutil.copytree(order.expected, folder / "expected")
    Job(
        kernel["name"] + (f"<{kernel['instantiation']}>" if "instantiation" in kernel else ""),
        parameters,
        shape(launch["grid"], scalars),
        block,
        _arguments(order, parameters, folder),
        size(launch.get("shared_bytes", 0), scalars),
        reached={"lifted": kernel["conversion"]["form"], "faithful": "faithful"},
        **{key: launch[key] for key in ("seed", "timed", "stream", "raises", "called_with_block") if key in launch},
    ).save(folder)


def case_orders() -> Iterator[Order]:
    for launch in sorted(CASES.glob("*/launch.json")):
        case = launch.parent
        yield order_from(f"case/{case.name}", case / "kernel.cu", launch, expected=case / "expected")


def timing_orders() -> Iterator[Order]:
    for name, launch in json.loads((HERE / "timing.json").read_text()).items():
        small = json.loads((CASES / name / "launch.json").read_text())
        yield Order(f"timing/{name}", CASES / name / "kernel.cu", small | launch | {"timed": True}, CASES / name)


def contract_orders() -> Iterator[Order]:
    contracts = json.loads((HERE / "contracts.json").read_text())
    for name, change in contracts["checks"].items():
        launch = contracts["launches"][change["kernel"]]
        args = launch["args"] | change.get("args", {})
        yield Order(f"contract/{name}", HERE / "contracts.cu", launch | change | {"args": args}, HERE)


def random_orders(build: Path, seeds: range, blocks: int, folder: Path) -> Iterator[Order]:
    options = ["--first", seeds.start, "--count", len(seeds), "--blocks", blocks]
    call(build / "random_kernels", "--only-write", "-o", folder, *options)
    for seed in seeds:
        yield order_from(f"random/{seed}", folder / f"random_{seed}.cu", folder / f"random_{seed}.launch.json")


def file_orders(tilescope: Path, words: list[str], includes: list[Path], scratch: Path) -> Iterator[Order]:
    source, *launches = map(Path, words)
    if not launches:
        saved = Path(tempfile.mkdtemp(dir=scratch)) / "inferred"
        folders = [f"-I{include}" for include in includes]
        print(call(tilescope, "check", source, *folders, "--save-launch", saved, allowed=(0, 1)), end="")
        launches = sorted(saved.rglob("launch.json"))
        if not launches:
            raise HarnessError(f"no launch could be inferred for {source}")
    for launch in launches:
        name = launch.resolve().parent.name if launch.name == "launch.json" else launch.name.split(".")[0]
        yield order_from(f"file/{source.stem}.{name}", source, launch, includes=includes)


def _orders(options: argparse.Namespace, scratch: Path) -> Iterator[Order]:
    if options.cases:
        yield from case_orders()
    if options.timing:
        yield from timing_orders()
    if options.contracts:
        yield from contract_orders()
    for words in options.file:
        yield from file_orders(options.build / "tilescope", words, options.includes, scratch)
    if options.random:
        seeds = range(options.first, options.first + options.random)
        yield from random_orders(options.build, seeds, options.blocks, scratch)


def command(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        jobs = Path(scratch) / "jobs"
        orders = list(_orders(options, Path(scratch)))
        if not orders:
            raise HarnessError("no jobs were asked for; see --help")

        def written(order: Order) -> bool:
            try:
                write_job(order, options.build / "tilescope", jobs / order.name)
            except (HarnessError, OSError) as error:
                print(f"{order.name} is left out: {error}")
                return False
            return True

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            good = [order for order, done in zip(orders, threads.map(written, orders), strict=True) if done]
        options.archive.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(options.archive, "w:xz") as archive:
            for order in good:
                archive.add(jobs / order.name, order.name)
    print(f"{len(good)} of {len(orders)} jobs are in {options.archive}: {options.archive.stat().st_size // 1024} KiB")
    return 0 if len(good) == len(orders) else 1
