"""`tilescope report`, read back by parsers of HTML, Markdown and JSON."""

import json
import os
import resource
import signal
import subprocess
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest
from built import PROGRAM
from markdown_it import MarkdownIt

SCALE = """__device__ float tripled(float v) {
  return 3.0f * v;
}

__global__ void scale(float *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = tripled(v[i]);
}
"""
TURN = """__global__ void turn(const float *in, float *out) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void host(float *in, float *out) { turn<<<1, dim3(32, 32)>>>(in, out); }
"""
REFUSED = """__global__ void outside(int *v) {
  extern __device__ int elsewhere(int);
  v[threadIdx.x] = elsewhere(v[threadIdx.x]);
}
"""
MARKUP = "<img src=x onerror=f()>&amp; \"'| *a* _b_ [c](d) `e` ~~g~~ \\{{title}} www.h.org"


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def all(self, tag=None, style=None):
        found = []
        for child in self.children:
            if isinstance(child, Element):
                if tag in (None, child.tag) and style in (None, *child.attributes.get("class", "").split()):
                    found.append(child)
                found += child.all(tag, style)
        return found

    def rows(self):
        return [[cell.text for cell in row.children if isinstance(cell, Element)] for row in self.all("tr")]


class Page(HTMLParser):
    """Fails unless every element is closed in its turn."""

    def __init__(self, text):
        super().__init__()
        self.open = [Element("", {})]
        self.feed(text)
        [self.root] = self.open

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag != "meta":
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def read(path):
    text = path.read_text()
    return Page(MarkdownIt().enable(["table", "strikethrough"]).render(text) if path.suffix == ".md" else text).root


def report(folder, *words, **how):
    command = [PROGRAM, "report", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False, **how)


def saved_run(path, name="scale", line=5, said="NVIDIA H100"):
    def outcome(status, time):
        return {"status": status, "timing": {"median_us": time, "least_us": time, "most_us": time * 1.1}}

    conversion = {"label": {"name": "lifted", "form": "lifted"}, "outcome": outcome("matches", 4)}
    launch = {"work": {"launch": said, "bytes": 8e6}, "original": outcome("ran", 10), "conversions": [conversion]}
    machine = {"date": said, "card": {"name": said}, "parts": [{"name": "driver", "version": said}]}
    kernels = [{"name": name, "path": path, "line": line, "launches": [launch]}]
    return json.dumps({"format": 1, "machine": machine, "kernels": kernels})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder of sources, and its report in each format."""
    folder = tmp_path_factory.mktemp("report")
    sources = {"a.cu": SCALE, "host.cu": "int main() {}", "more/a.cu": SCALE, "more/b.cu": TURN + REFUSED}
    (folder / "src/more").mkdir(parents=True)
    for name, text in sources.items():
        (folder / "src" / name).write_text(text)
    (folder / "run.json").write_text(saved_run("src/more/a.cu"))
    for name in ("r.html", "r.md", "r.json"):
        done = report(folder, folder / "src", "-o", name, "--results", "run.json")
        assert done.returncode == 1, done.stderr
    return folder


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_a_folder_opens_with_the_migration_table(project, name):
    page = read(project / name)
    _, first, second, turn, outside = page.all("table")[0].rows()
    assert first[:5] == ["a.cu", "scale", "elementwise / simple", "lifted", "matches"]
    assert (first[5].partition(" ")[2], first[6]) == ("times as fast", "")
    assert second[:2] == ["more/a.cu", "scale"]
    assert second[6] == "matches, 2.50 times as fast"
    assert (turn[1], turn[4]) == ("turn", "matches")
    assert outside[3:5] == ["refused", "not checked"]
    assert outside[7].startswith("E102 at line 10: ")
    assert "4 kernels in 4 files" in page.text
    assert "4.00 ± 5%" in page.text
    assert ["2.50", "2000", ""] in [row[-3:] for row in page.rows()]
    assert str(project) not in page.text


def test_html_is_self_contained_and_its_links_lead_somewhere(project):
    elements = read(project / "r.html").all()
    ids = [element.attributes["id"] for element in elements if "id" in element.attributes]
    links = {element.attributes["href"] for element in elements if "href" in element.attributes}
    assert len(ids) == len(set(ids))
    assert {"#k1", "#k1-7", "#W401", "#E102"} <= links <= {f"#{name}" for name in ids}
    assert not [element for element in elements if "src" in element.attributes]


def test_html_links_source_and_code_and_draws_graphs_and_heatmaps(project):
    scale, _, turn, outside = read(project / "r.html").all("article")
    source, code = scale.all(style="listing")
    assert [line.text for line in source.all("code")] == SCALE.splitlines()
    [store] = [line for line in code.all(style="line") if "ct.store(" in line.text]
    assert "7" in store.attributes["data-lines"].split()
    assert len(scale.all("svg", "graph")) == 3
    assert any("7" in node.attributes["data-lines"].split() for node in scale.all("g", "node"))
    assert "32-way bank conflict" in "".join(picture.text for picture in turn.all("svg", "heatmap"))
    assert "W401" in turn.all(style="diagnostics")[0].text
    assert len(outside.all(style="listing")) == 1


def test_json_has_the_analysis_and_all_that_is_drawn(project):
    found = json.loads((project / "r.json").read_text())
    assert [row["form"] == "refused" for row in found["migration"]] == [False, False, False, True]
    assert found["run"]["kernels"][0]["name"] == "scale"
    file = found["files"][0]
    [kernel] = file["kernels"]
    assert file["source"] == SCALE
    assert len(file["source_lines"]) == len(file["code"].splitlines())
    assert "def launch_scale" in "".join(file["code"].splitlines()[slice(*kernel["code_lines"])])
    assert kernel["pattern"]["evidence"]
    assert [graph["dot"].startswith("digraph") for graph in kernel["graphs"]] == [True] * 3
    turn = found["files"][3]["kernels"][0]
    [load] = [each for each in turn["heatmaps"] if each["access"] == "shared load from tile"]
    assert load["request"]["cells"] == [[lane, 0, 1, 32] for lane in range(32)]


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_users_text_stays_text(tmp_path, name):
    comments = f"  // {MARKUP} </code></script><script>f()</script>\n  /*\n````\n# heading\n  */\n"
    source = SCALE.replace("  if", comments + "  if") + f"#warning {MARKUP}\n"
    (tmp_path / f"{MARKUP}.cu").write_text(source)
    (tmp_path / os.fsdecode(b"odd\xff\x1b\n# x.cu")).write_bytes(SCALE.replace("{\n", "{ // \xe9\r\n").encode("utf-16"))
    (tmp_path / "run.json").write_text(saved_run(MARKUP, MARKUP, said=MARKUP))
    done = report(tmp_path, ".", "-o", name, "--results", "run.json")
    assert done.returncode == 0, done.stderr
    page = read(tmp_path / name)
    assert not page.all("img") + page.all("em") + page.all("s")
    assert len(page.all("script")) == (name == "r.html")
    assert len(page.all("h1")) == 1
    assert all(link.attributes.get("href", "#").startswith("#") for link in page.all("a"))
    assert page.all("table")[0].rows()[1][0] == f"{MARKUP}.cu"
    assert f"{MARKUP} (sm_0)" in page.text
    assert all(line in page.text for line in comments.splitlines())
    assert "odd\ufffd\ufffd" in page.text
    assert "// \xe9" in page.text


def test_without_graphviz_it_says_what_is_left_out(tmp_path):
    done = report(tmp_path, "-", "-o", "new/r.html", input=SCALE, env={"PATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    page = read(tmp_path / "new/r.html")
    [notice] = page.all(style="notice")
    assert notice.text.startswith("Graphs are omitted. Graphs need Graphviz")
    assert notice.text in done.stderr
    assert page.all("svg", "heatmap")
    assert not page.all("svg", "graph")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["a.cu"], "--output is required"),
        (["a.cu", "-o", "r.pdf"], "must end in .html, .md or .json"),
        (["a.cu", "-o", "a.launch.json"], "would overwrite an input"),
        (["a.cu", "-o", "run.json", "--results", "run.json"], "would overwrite an input"),
        (["a.cu", "-o", "old.md", "--results", "a.launch.json"], "is not the results of a run"),
        (["old.md", "-o", "old.md"], "would overwrite an input"),
        (["typo.cu", "-o", "old.md"], "cannot read the file"),
    ],
)
def test_a_wrong_call_changes_nothing(tmp_path, words, complaint):
    files = {"a.cu": SCALE, "a.launch.json": '{"format": 1}', "run.json": saved_run("a.cu"), "old.md": "old"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = report(tmp_path, *words)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_failed_write_leaves_the_old_report_whole(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (tmp_path / "r.md").write_text("old")
    done = report(tmp_path, "-", "-o", "r.md", "--force", input=SCALE, preexec_fn=limit_files)
    assert done.returncode == 2
    assert "cannot write r.md" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.md": "old"}
