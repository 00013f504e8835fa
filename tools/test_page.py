"""Opens the page of `syclcheck transfers` in Chromium, and its graph in Graphviz. Run it through .ci/page."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Page, expect, sync_playwright

from random_usm_programs import PRELUDE, writer_for

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "transfers" / "blur.cpp"
RED = "rgb(220, 38, 38)"
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
MARKUP = '</span></pre><img src=x onerror="alert(1)"><script>alert(2)</script> &amp; \\N'
MARKUP_NAME = 'a"<b>&amp;\\N.cpp'
CALLER = """#include <sycl/sycl.hpp>
void step(sycl::queue &q, const int *host, int *shared);
int main() {
  sycl::queue q;
  std::vector<int> host(1000);
  int *shared = sycl::malloc_shared<int>(1, q);
  *shared = 0;
  step(q, host.data(), shared);
}
"""
STEP = """#include <sycl/sycl.hpp>
void step(sycl::queue &q, const int *host, int *shared) {
  int *device = sycl::malloc_device<int>(1000, q);
  q.copy(host, device, 1000).wait();
  q.single_task([=] { *shared += device[0]; }).wait();
}
"""
OVERLAPS = """nodes => {
  const boxes = nodes.map(node => node.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes.filter((a, i) => boxes.slice(0, i).some(b => meet(a, b))).length;
}"""


class Viewer:
    def __init__(self, syclcheck: str, page: Page, folder: Path) -> None:
        self.syclcheck, self.page, self.folder = syclcheck, page, folder
        self.surprises: list[str] = []
        page.on("dialog", lambda dialog: self.surprises.append(f"dialog: {dialog.message}"))
        page.on("pageerror", lambda error: self.surprises.append(f"error: {error}"))
        page.on("console", lambda message: self.surprises.append(f"console: {message.text}"))

    def render(self, name: str, source: str, form: str) -> bytes:
        (self.folder / name).write_text(source)
        command = [self.syclcheck, "transfers", name, "--format", form]
        return subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=True).stdout

    def open(self, name: str, source: str) -> Page:
        path = self.folder / "page.html"
        path.write_bytes(self.render(name, source, "html"))
        self.page.goto(path.as_uri())
        assert self.page.evaluate("performance.getEntriesByType('resource').length") == 0
        return self.page

    def graphviz_texts(self, name: str, source: str) -> list[str]:
        done = subprocess.run(["dot", "-Tsvg"], input=self.render(name, source, "dot"), capture_output=True, check=True)
        assert not done.stderr, done.stderr
        return [text.text or "" for text in ElementTree.fromstring(done.stdout).findall(".//{*}text")]


def copies_are_weighted_and_waste_is_red(viewer: Viewer) -> None:
    page = viewer.open(EXAMPLE.name, EXAMPLE.read_text())
    expect(page.locator("dd")).to_have_text(["8 MB", "5 MB", "8 MB"])
    expect(page.locator("svg .kernel .name")).to_have_text(["Blur", "Edges"])
    expect(page.locator("svg .copy text")).to_have_text(["↑ 4 MB", "↑ 12 B", "↑ 4 MB", "↓ 1 MB", "↓ 4 MB"])
    styles = page.locator("svg .copy path").evaluate_all(
        "paths => paths.map(getComputedStyle).map(style => [style.stroke, parseFloat(style.strokeWidth)])"
    )
    assert [colour == RED for colour, _ in styles] == [False, False, True, False, True], styles
    assert styles[1][1] < styles[3][1] < styles[0][1], styles


def the_source_is_a_click_away(viewer: Viewer) -> None:
    page = viewer.open("long.cpp", "\n" * 400 + EXAMPLE.read_text())
    line = page.locator("pre .chosen")
    for target, code in [
        ("svg .wasted text", "accessor out{smooth, h, write_only};"),
        ("svg .kernel", "parallel_for<class Blur>"),
        ("tbody tr:last-child .direction", "smooth ↓ 4 MB"),
    ]:
        page.locator(target).first.click()
        expect(line).to_contain_text(code)
        expect(line).to_be_in_viewport()


def source_text_stays_text(viewer: Viewer) -> None:
    source = f"// {MARKUP}\n{EXAMPLE.read_text()}"
    page = viewer.open(MARKUP_NAME, source)
    expect(page.locator("pre span").first).to_have_text(f"// {MARKUP}")
    assert page.title() == f"Copies in {MARKUP_NAME}"
    assert page.locator("img, b").count() == 0 and page.locator("script").count() == 1
    assert f"{MARKUP_NAME}:16" in viewer.graphviz_texts(MARKUP_NAME, source)


def tangled_graphs_are_laid_out(viewer: Viewer) -> None:
    for seed in range(20):
        source = PRELUDE + writer_for(seed).program()
        page = viewer.open("random.cpp", source)
        assert page.locator("svg rect").evaluate_all(OVERLAPS) == 0, f"seed {seed}"
        viewer.graphviz_texts("random.cpp", source)


def usm_is_shown_across_files(viewer: Viewer) -> None:
    (viewer.folder / "app").mkdir()
    (viewer.folder / "app" / "step.cpp").write_text(STEP)
    page = viewer.open("app/main.cpp", CALLER)
    expect(page.locator("svg .usm .name")).to_have_text(["device", "shared"])
    expect(page.locator("svg .copy text")).to_have_text(["↑ 4 kB", "↑ ≤ 4 B"])
    expect(page.locator(".legend")).not_to_contain_text("buffer")
    expect(page.locator("tbody tr").first.locator("a")).to_have_text(["step.cpp:4", "main.cpp:8"])
    page.locator("tbody .direction").first.click()
    expect(page.locator("pre .chosen")).to_contain_text("q.copy(host, device, 1000)")


def a_large_graph_fits_its_pane(viewer: Viewer) -> None:
    step = "{ int *d = sycl::malloc_device<int>(9, q); q.copy(host, d, 9); q.single_task([=] { d[0]++; }); }\n"
    source = f"#include <sycl/sycl.hpp>\nint main() {{ sycl::queue q; int host[9] = {{}};\n{step * 40}}}\n"
    page = viewer.open("large.cpp", source)
    assert page.locator("figure").first.evaluate("figure => figure.scrollWidth <= figure.clientWidth")
    expect(page.locator("figure").first.locator(".copy")).to_have_count(40)
    expect(page.locator("details .kernel")).to_have_count(40)


def main(syclcheck: str, picture: str | None = None) -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1400, "height": 980}, color_scheme="light")
        viewer = Viewer(syclcheck, page, Path(folder))
        for test in (
            copies_are_weighted_and_waste_is_red,
            the_source_is_a_click_away,
            source_text_stays_text,
            tangled_graphs_are_laid_out,
            usm_is_shown_across_files,
            a_large_graph_fits_its_pane,
        ):
            test(viewer)
            assert not viewer.surprises, viewer.surprises
            print(f"ok: {test.__name__}")
        if picture:
            viewer.open(EXAMPLE.name, EXAMPLE.read_text()).locator("svg .wasted text").first.click()
            page.screenshot(path=picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
