"""The triage of a project with which a report opens."""

import json
from pathlib import Path

import pytest
from test_report import SCALE, read, report

TEMPLATE = """__device__ int missing(int);
template <class T, int Mode> __global__ void fill(T *v) {
  if constexpr (Mode == 2) v[threadIdx.x] = missing(1);
  else v[threadIdx.x] += Mode + 1;
}
"""


def calling(name: str, helper: str) -> str:
    return f"__device__ int {helper}(int);\n__global__ void {name}(int *v) {{ v[threadIdx.x] = {helper}(1); }}\n"


def launching(*arguments: str) -> str:
    launches = "".join(f"fill<{each}><<<1, 32>>>(({each.split(',')[0]} *)v); " for each in arguments)
    return f'#include "fill.cuh"\nvoid host(void *v) {{ {launches}}}\n'


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("triage")
    sources = {
        "a.cu": launching("float, 2", "float, 0"),
        "b.cu": launching("int, 1"),
        "c.cu": SCALE + calling("first", "one") + calling("second", "two") + "__global__ void idle(int *v) {}\n",
        "fill.cuh": TEMPLATE,
    }
    for name, text in sources.items():
        (folder / name).write_text(text)
    for name in ("r.html", "r.md", "r.json"):
        assert report(folder, "a.cu", "b.cu", "c.cu", "-o", name).returncode == 1
    return folder


def test_a_kernel_counts_once_and_like_errors_are_one_blocker(project: Path) -> None:
    found = json.loads((project / "r.json").read_text())
    assert [(k["name"], k["instantiations"], k["status"], k["blockers"]) for k in found["triage"]["kernels"]] == [
        ("fill", 3, "refused", [0]),
        ("scale", 1, "ready", []),
        ("first", 1, "refused", [0]),
        ("second", 1, "refused", [0]),
        ("idle", 1, "not checked", [1]),
    ]
    assert [(each["code"], each["kernels"]) for each in found["triage"]["blockers"]] == [("E102", 3), ("", 1)]
    assert len(found["migration"]) == 7


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_a_page_has_one_row_and_one_section_for_a_template(project: Path, name: str) -> None:
    page = read(project / name)
    assert "5 kernels in 3 files, with 7 instantiations" in page.text
    assert "1 of 5 kernels can move to cuTile today" in page.text
    fill = page.all("table")[0].rows()[1]
    assert fill[3] == "1 refused, 2 lifted"
    assert fill[-1].endswith("(1 of 3 instantiations)")
    assert [title.text.split()[0] for title in page.all("h3")] == ["fill<float,", "scale", "first", "second", "idle"]
    assert page.all("h3")[0].text.startswith("fill<float, 0>")
    assert {"<float, 2>", "<float, 0>", "<int, 1>"} <= {cell for row in page.rows() for cell in row}


def test_each_count_is_the_number_of_rows_that_it_leaves(project: Path) -> None:
    page = read(project / "r.html")
    sets = [kernel.attributes["data-sets"].split() for kernel in page.all("table")[0].all("tbody")]
    counts = {b.attributes["data-set"]: int(b.all("strong")[0].text) for b in page.all("button") if b.all("strong")}
    assert {"ready", "refused", "unchecked", "blocker1", "blocker2"} <= counts.keys()
    assert counts == {name: sum(name in each for each in sets) for name in counts}


def test_a_large_project_is_described_briefly(tmp_path: Path) -> None:
    kernels = [f"template <int N> __global__ void k{at}(int *v) {{ v[threadIdx.x] += N; }}\n" for at in range(21)]
    launches = [f"k{at}<{n}><<<1, 32>>>(v);" for at in range(21) for n in range(1, 6)]
    (tmp_path / "a.cu").write_text("".join(kernels) + f"void host(int *v) {{ {' '.join(launches)} }}\n")
    done = report(tmp_path, "a.cu", "--no-check", "-o", "r.html")
    assert done.returncode == 0, done.stderr
    assert "The project is large" in done.stderr
    page = read(tmp_path / "r.html")
    assert len(page.all("table")[0].rows()) == 1 + 21 + 105
    assert [len(article.all("pre")) for article in page.all("article")] == [2] * 21
    assert not page.all("svg")
    assert (tmp_path / "r.html").stat().st_size < 21 * 10_000
