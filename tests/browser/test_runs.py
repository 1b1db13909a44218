"""Cells that are run while Python is starting or busy. The host holds a file back until then."""

import threading

import pytest
from playwright.sync_api import expect

from benchmarks.jupyter_page import PANEL, PATIENCE_MS, run_cells, set_source, wait_for_kernel
from tests.browser.test_in_the_browser import QUIZ_PATH, errors_in, opened

pytestmark = pytest.mark.slow

PYTHON = "/kernel_start.py"
CELLS = f"{PANEL}.model.toJSON().cells.filter(cell => cell.cell_type == 'code')"
WAITING = f"[...{PANEL}.model.cells].filter(c => c.executionState == 'running').map(c => c.id)"


class HeldBack(list):
    """In place of a host's ``sent``, this keeps one file's content back until it is released."""

    def __init__(self, ending):
        self.ending, self.asked, self.released = ending, threading.Event(), threading.Event()

    def append(self, answer):
        if answer[0].endswith(self.ending):
            self.asked.set()
            self.released.wait(PATIENCE_MS / 1000)


def holding(server, ending):
    server.sent = HeldBack(ending)
    return server


def press(page, command, cell_id="install"):
    """Give a command in a cell, and return a function that waits for the command's end."""
    pressed = page.evaluate_handle(
        f"""([command, id]) => {{
            const notebook = {PANEL}.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id == id);
            const pressed = {{}};
            jupyterapp.commands.execute("notebook:" + command).then(() => pressed.isOver = true);
            return pressed;
        }}""",
        [command, cell_id],
    )
    return lambda: page.wait_for_function("pressed => pressed.isOver", arg=pressed)


def cells_that_ran(page):
    return [cell["id"] for cell in page.evaluate(CELLS) if cell["execution_count"]]


def test_an_error_stops_its_own_run_and_no_later_one(student, host, small_site):
    server = holding(host(small_site), PYTHON)
    page = opened(student, server, QUIZ_PATH)
    wait_for_kernel(page)
    set_source(page, "check-q2", "1 / 0")
    press(page, "run-cell", "check-q2")
    wait = press(page, "run-all-cells")
    assert page.evaluate(WAITING) == [cell["id"] for cell in page.evaluate(CELLS)]
    server.sent.released.set()
    wait()
    assert page.evaluate(WAITING) == []
    ran = ["install", "setup", "id", "answer-q1", "check-q1", "answer-q2", "check-q2"]
    assert cells_that_ran(page) == ran
    assert [error["evalue"] for error in errors_in(page.evaluate(CELLS))] == ["division by zero"]


def test_run_all_waits_for_a_kernel_that_does_not_exist_yet(student, host, small_site):
    scripts = small_site.glob("lite/extensions/@jupyterlite/*/static/*.js")
    [kernel] = [path for path in scripts if b"initRemoteOptions" in path.read_bytes()]
    server = holding(host(small_site), kernel.name)
    page = opened(student, server, QUIZ_PATH)
    assert server.sent.asked.wait(PATIENCE_MS / 1000)
    wait = press(page, "run-all-cells")
    server.sent.released.set()
    wait()
    assert cells_that_ran(page) == [cell["id"] for cell in page.evaluate(CELLS)]


def test_a_slider_that_moves_while_a_cell_fails_is_heard(student, host, small_site):
    server = holding(host(small_site), "/more-stdlib.tar.bin")
    page = opened(student, server, "book/first.ipynb")
    run_cells(page, "cell-1")
    slider = page.get_by_role("slider")
    slider.wait_for()
    set_source(page, "cell-2", "import mailbox; 1 / 0")
    wait = press(page, "run-cell", "cell-2")
    assert server.sent.asked.wait(PATIENCE_MS / 1000)
    slider.press("End")
    page.evaluate("new Promise(resolve => setTimeout(resolve, 4))")  # as JupyterLite's socket does
    server.sent.released.set()
    wait()
    expect(page.locator(".rb-readout")).to_contain_text("height is 0.5", timeout=PATIENCE_MS)


@pytest.mark.parametrize("stop", ["interrupt", "restart"])
def test_stopping_the_kernel_ends_every_run(student, host, small_site, stop):
    server = holding(host(small_site), PYTHON)
    page = opened(student, server, QUIZ_PATH)
    wait_for_kernel(page)
    waits = [press(page, "run-all-cells"), press(page, "run-cell", "answer-q2")]
    press(page, f"{stop}-kernel")
    if stop == "restart":
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        waits[0]()
    server.sent.released.set()
    for wait in waits:
        wait()
    assert page.evaluate(WAITING) == []
    assert set(cells_that_ran(page)) <= {"install"}


def test_the_setup_cell_runs_once_in_each_kernel_though_it_is_skipped(student, host, small_site):
    page = opened(student, host(small_site), QUIZ_PATH)
    set_source(page, "answer-q1", "print(problems.name); problems = None")
    set_source(page, "answer-q2", "print(problems)")
    for _ in range(2):
        assert [output.get("text") for output in run_cells(page, "answer-q1")] == ["quiz\n"]
        assert [output.get("text") for output in run_cells(page, "answer-q2")] == ["None\n"]
        page.evaluate(f"{PANEL}.sessionContext.restartKernel()")


def test_waiting_cells_may_be_moved_and_deleted(student, host, small_site):
    server = holding(host(small_site), PYTHON)
    page = opened(student, server, QUIZ_PATH)
    wait = press(page, "run-all-cells")
    press(page, "move-cell-down", "check-q2")()
    press(page, "delete-cell", "check-q3")()
    server.sent.released.set()
    wait()
    assert page.evaluate(WAITING) == []
    assert cells_that_ran(page) == [cell["id"] for cell in page.evaluate(CELLS)]
