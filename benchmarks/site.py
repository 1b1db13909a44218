"""The site in Chromium: a slider's frame, and a first visit beside stock Jupyter Book."""

import contextlib
import gzip
import mimetypes
import shutil
import statistics
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.chapters import ROOT
from benchmarks.command import TOOLS, cost
from benchmarks.row import Row
from lib.website.pdf import chromium

CHAPTER = "book/exp-concavity"
SLOW_4G = {"offline": False, "latency": 150, "downloadThroughput": 2e5, "uploadThroughput": 9e4}
STOCK = """
execute: {execute_notebooks: "off"}
sphinx:
  extra_extensions: [sphinx_proof]
  config: {mathjax_path: ../mathjax/tex-mml-chtml.js}
"""
# Readable: the first formula is typeset and painted, and no font is still on its way.
READABLE = """() => performance.getEntriesByType('paint').length
    && document.querySelector('article > section math:not(mjx-container *), mjx-container')
    && document.fonts.status == 'loaded' && performance.now()"""
# From the start of a frame, through the handler, style, layout and paint, to the next task.
# Each figure makes at least 60 moves, since of fewer than 20 the 95th percentile is the slowest.
FRAMES = """async figure => {
    figure.scrollIntoView();
    await new Promise(settled => setTimeout(settled, 500));
    const times = [], channel = new MessageChannel();
    while (times.length < 60) for (const slider of figure.querySelectorAll('[type=range]'))
        for (let at = 0; at <= Math.min(slider.max, 30); at++) {
            await new Promise(requestAnimationFrame);
            const started = performance.now();
            slider.value = at;
            slider.dispatchEvent(new Event('input', {bubbles: true}));
            channel.port2.postMessage(0);
            await new Promise(done => { channel.port1.onmessage = done });
            times.push(performance.now() - started);
        }
    times.sort((a, b) => a - b);
    return [0.5, 0.95].map(share => times[Math.floor(share * times.length)] ?? 0);
}"""


def rows(peers: Path) -> Iterator[Row]:
    """Build both sites, and measure them."""
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, build = Path(name), TOOLS / "jupyter-book"
        spent = cost(build, "build", ROOT, "-W", "--path-output", folder, cwd=folder)
        yield Row("A clean site build", spent.wall, "", 0, "s", "60 s")
        ours = folder / "_build/html"
        spent = cost(TOOLS / "python", "-m", "lib.website.pdf", ours, "book.pdf", cwd=folder)
        yield Row("The PDF, from the built site", spent.wall, "", 0, "s")

        stock = folder / "stock"
        (stock / "book").mkdir(parents=True)
        shutil.copy(ROOT / f"{CHAPTER}.ipynb", stock / "book")
        (stock / "_config.yml").write_text(STOCK)
        (stock / "_toc.yml").write_text(f"format: jb-book\nroot: {CHAPTER}\n")
        cost(build, "build", stock, cwd=folder)
        shutil.copytree(
            peers.parents[1] / "node_modules/mathjax/es5", stock / "_build/html/mathjax"
        )

        browser = playwright.chromium.launch(executable_path=chromium())
        for slowed, condition in ((1, ""), (4, ", CPU slowed 4x")):
            what = f"A slider move on the site, worst figure{condition}"
            usual, slow = _worst_frames(browser, ours, slowed)
            yield Row(f"{what}, median", usual, "one frame", 16, "ms", "1x")
            yield Row("The same, 95th percentile", slow, "one frame", 16, "ms", "1x")
        (wait, size), (their_wait, their_size) = (
            map(statistics.median, zip(*(_visit(browser, site) for _ in range(3)), strict=True))
            for site in (ours, stock / "_build/html")
        )
        yield Row("Time to readable maths", wait, "stock Jupyter Book", their_wait, "s", "4x")
        yield Row("Compressed bytes until then", size, "stock Jupyter Book", their_size, "kB", "4x")


def _worst_frames(browser: Browser, site: Path, slowed: int) -> list[float]:
    times = []
    with browser.new_page(viewport={"width": 1300, "height": 900}) as page:
        for notebook in site.glob("book/*.ipynb"):
            page.goto(notebook.with_suffix(".html").as_uri())
            page.wait_for_function("!document.querySelector('fieldset:disabled')")
            session = page.context.new_cdp_session(page)
            session.send("Emulation.setCPUThrottlingRate", {"rate": slowed})
            figures = page.locator("[data-figure]:has([type=range])").all()
            times += [figure.evaluate(FRAMES) for figure in figures]
            session.detach()
    return [max(column) for column in zip(*times, strict=True)]


def _visit(browser: Browser, site: Path) -> tuple[float, float]:
    with _served(site) as (address, sizes), browser.new_page() as page:
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", SLOW_4G)
        page.goto(f"{address}/{CHAPTER}.html", wait_until="commit")
        readable = page.wait_for_function(READABLE, timeout=60_000).json_value()
        return readable / 1e3, sum(sizes) / 1e3


@contextlib.contextmanager
def _served(site: Path) -> Iterator[tuple[str, list[int]]]:
    """Serve a folder on loopback with gzip, and list the size of each response."""
    sizes: list[int] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = site / self.path.partition("?")[0].lstrip("/")
            body = gzip.compress(path.read_bytes() if path.is_file() else b"", 6)
            sizes.append(len(body))
            self.send_response(200 if path.is_file() else 404)
            self.send_header("Content-Type", mimetypes.guess_type(path)[0] or "text/plain")
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", sizes
        finally:
            server.shutdown()
