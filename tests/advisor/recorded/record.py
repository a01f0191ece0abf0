"""Records what Nsight Compute and compute-sanitizer say of shapes.cu and faults.cu. Needs a GPU and the toolkit.

python3 record.py FOLDER    writes counters.json and sanitizer.json there
"""

import csv
import json
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
METRICS = {
    "load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
}
TOOLS = {"race": "racecheck", "sync": "synccheck", "bounds": "memcheck"}
# Each is an expression in the lane.
EVERY_WIDTH = ["i", "i + 1", "2 * i", "3 * i", "8 * i", "32 * i", "33 * i", "0", "i // 2", "31 - i"]
EVERY_WIDTH += ["i if i < 8 else -1", "i if i % 2 else -1", "i % 16"]
WIDE = ["i % 2", "i % 4", "i % 8", "i // 4", "i // 8", "i // 16", "i // 4 * 2 + i % 2", "16 * (i // 2)", "16 * (i % 2)"]
WIDE += ["16 * (i // 16)", "8 * (i // 8)", "i if i < 16 else -1", "0 if i == 0 else -1", "i if i % 8 == 0 else -1"]
WIDE += ["i if i % 16 < 8 else -1", "i // 2 if i < 16 else i // 4 * 2 + i % 2", "i // 2 if i < 31 else 16"]
WIDE += ["i // 2 if i < 16 else -1", "i // 2 if i < 16 else i", "i if i < 4 or 8 <= i < 12 else -1", "(i + 1) // 2"]
WIDE += ["i if i >= 24 else -1", "i // 2 % 4", "i if i % 4 < 2 else -1", "i if i % 4 in (0, 3) else -1"]
KERNELS = [
    ("ragged_copy", [4], [256], 1000),
    ("ragged_copy", [5], [48], 230),
    ("shifted_copy", [4], [256], 1000),
    ("triples", [2], [128], 250),
    ("grid_stride", [3], [64], 1001),
    ("uneven_trips", [1], [96], 100),
    ("direct_transpose", [4, 4], [16, 16], 60),
    ("direct_transpose", [5, 7], [10, 7], 45),
    ("staged_transpose<32, 32>", [2, 2], [32, 32], 64),
    ("staged_transpose<32, 33>", [2, 2], [32, 32], 64),
    ("staged_transpose<16, 16>", [2, 2], [16, 16], 32),
    ("staged_transpose<16, 17>", [2, 2], [16, 16], 32),
    ("halving_sum", [4], [256], 1000),
    ("interleaved_sum", [4], [256], 1000),
    ("plain_product", [3, 3], [16, 16], 40),
    ("scattered_atomics", [1], [64], 3),
]


def shapes() -> list[dict[str, Any]]:
    dice = random.Random(1)
    found: list[dict[str, Any]] = []
    for element in ["char", "short", "float", "float2", "float4"]:
        rules = EVERY_WIDTH + (WIDE if element in ("float2", "float4") else [])
        tables = {rule: [eval(rule, {"i": i}) for i in range(32)] for rule in rules}
        for span in (6, 40, 300):
            tables[f"random below {span}"] = [dice.randrange(-1, span) for _ in range(32)]
            tables[f"random pairs below {span}"] = [at for at in dice.choices(range(span), k=16) for _ in range(2)]
        for rule, table in tables.items():
            found.append({"kernel": f"by_table<{element}>", "grid": [1], "block": [32], "rule": rule, "table": table})
    return found + [{"kernel": kernel, "grid": grid, "block": block, "n": n} for kernel, grid, block, n in KERNELS]


def build(work: Path, source: str, main: str, *flags: str) -> Path:
    host = work / source
    host.write_text(f'#include "{HERE / source}"\nint main(int, char **argv) {{\n{main}\n}}\n')
    program = host.with_suffix("")
    subprocess.run(["nvcc", "-arch=sm_90", *flags, "-o", program, host], check=True)
    return program


def listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))


def launch_of(shape: dict[str, Any]) -> str:
    launch = f"{shape['kernel']}<<<dim3({listed(shape['grid'])}), dim3({listed(shape['block'])})>>>"
    if "table" not in shape:
        return f"{launch}((float *)in, (float *)out, {shape['n']});"
    element = shape["kernel"].removeprefix("by_table<").removesuffix(">")
    upload = f"int lanes[] = {{{listed(shape['table'])}}}; cudaMemcpy(table, lanes, 128, cudaMemcpyHostToDevice);"
    return f"{{ {upload} {launch}(({element} *)in, ({element} *)out, table); }}"


def record_counters(work: Path) -> list[dict[str, Any]]:
    cases = shapes()
    main = ["void *in, *out; int *table; cudaMalloc(&in, 1 << 20); cudaMalloc(&out, 1 << 20); cudaMalloc(&table, 128);"]
    program = build(work, "shapes.cu", "\n".join([*main, *map(launch_of, cases), "return cudaDeviceSynchronize();"]))
    command = ["ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--print-units", "base"]
    command += ["--metrics", ",".join(METRICS.values()), str(program)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    names = {metric: name for name, metric in METRICS.items()}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        cases[int(row["ID"])][names[row["Metric Name"]]] = int(row["Metric Value"].replace(",", ""))
    return cases


def sanitize(program: Path, kernel: str) -> dict[str, Any]:
    tool = TOOLS[kernel.split("_")[0]]
    command = ["timeout", "15", "compute-sanitizer", "--show-backtrace", "no", "--tool", tool, str(program), kernel]
    text = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout
    said = [line.strip("= ") for line in text.splitlines()[1:]] or ["NO SUMMARY: it did not end"]
    lines = sorted({int(line) for line in re.findall(r"faults\.cu:(\d+)", text)})
    first = re.sub(r"\S*/", "", said[0])
    return {"kernel": kernel, "tool": tool, "found": "SUMMARY" not in first, "lines": lines, "first": first}


def record_faults(work: Path) -> list[dict[str, Any]]:
    kernels = re.findall(r"^KERNEL\((\w+)\)", (HERE / "faults.cu").read_text(), re.MULTILINE)
    main = ["float *in, *out, values[500]; for (int i = 0; i < 500; ++i) values[i] = i + 1;"]
    main += ["cudaMalloc(&in, 2000); cudaMalloc(&out, 2000); cudaMemcpy(in, values, 2000, cudaMemcpyHostToDevice);"]
    main += [f'if (!strcmp(argv[1], "{kernel}")) {kernel}<<<4, 128>>>(in, out, 500);' for kernel in kernels]
    # -G keeps every access and barrier where the source has it.
    program = build(work, "faults.cu", "\n".join([*main, "cudaDeviceSynchronize();"]), "-G")
    with ThreadPoolExecutor(12) as pool:
        return list(pool.map(lambda kernel: sanitize(program, kernel), kernels))


def save(path: Path, tool: str, cases: list[dict[str, Any]]) -> None:
    gpu = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True).strip()
    version = subprocess.check_output([tool, "--version"], text=True).strip().splitlines()[-1]
    head = json.dumps({"gpu": gpu, "tool": f"{tool}: {version}"})[:-1]
    path.write_text(head + ', "cases": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        save(Path(sys.argv[1]) / "counters.json", "ncu", record_counters(Path(folder)))
        save(Path(sys.argv[1]) / "sanitizer.json", "compute-sanitizer", record_faults(Path(folder)))
