"""JupyterLite in the published site, used as a student uses it."""

import hashlib
import json
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.jupyter_page import (
    PANEL,
    PATIENCE_MS,
    run_all,
    run_cells,
    set_source,
    wait_for_kernel,
)
from lib.released import blank_exercise
from lib.website.lite.downloads import exercise_download
from tests.browser.small_course import DATA, QUIZ, release_quiz
from tests.notebooks import ROOT, regretbook, rows_in, write, zipped

OPEN = "lite/notebooks/index.html?path="
QUIZ_PATH = "exercises/quiz.ipynb"


def opened(student, server, path):
    page = student.new_page()
    page.goto(server.address + OPEN + path)
    page.locator("#your-work").wait_for()
    return page


def type_into(page, cell_id, text):
    index = page.evaluate(f"[...{PANEL}.model.cells].findIndex(cell => cell.id == '{cell_id}')")
    page.evaluate(f"{PANEL}.content.scrollToItem({index})")
    page.locator(f".jp-Cell[data-windowed-list-index='{index}'] .cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def wait_until_stored(page, text):
    stored = f"jupyterapp.serviceManager.contents.get({PANEL}.context.path, {{content: true}})"
    page.evaluate(
        f"""async (text) => {{
            for (let tries = 0; !JSON.stringify(await {stored}).includes(text); tries++) {{
                if (tries > 2000) throw new Error("It was never saved.");
                await new Promise((resolve) => setTimeout(resolve, 50));
            }}
        }}""",
        text,
    )


def cells_of(page):
    page.locator("#your-work").wait_for()
    return json.dumps(page.evaluate(f"{PANEL}.model.toJSON().cells"))


def errors_in(cells):
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]


def test_from_a_file_the_link_says_what_to_do(student, small_site):
    page = student.new_page()
    page.goto((small_site / "book/first.html").as_uri())
    page.get_by_role("link", name="Run in your browser").first.click()
    page.get_by_text("make serve").wait_for()


def test_reading_a_chapter_loads_none_of_it(student, host, small_site):
    server = host(small_site)
    student.new_page().goto(server.address + "book/first.html", wait_until="networkidle")
    assert not [name for name, _ in server.sent if "/lite/" in name or name.endswith(".whl")]


@pytest.mark.slow
def test_links_lead_to_a_box_and_to_a_notebook_not_yet_opened(student, host, small_site):
    page = opened(student, host(small_site), "book/second.ipynb")
    with student.expect_page() as first:
        page.get_by_role("link", name="Theorem 1.1").first.click()
    assert "Sums of" in cells_of(first.value)
    first.value.set_viewport_size({"width": 1300, "height": 330})
    first.value.get_by_role("link", name="Theorem 1.1").click()
    expect(first.value.locator("blockquote strong").first).to_be_in_viewport(timeout=PATIENCE_MS)


def test_work_survives_a_reload_and_a_new_version(student, host, small_site, tmp_path):
    site = shutil.copytree(small_site, tmp_path / "site")
    page = opened(student, host(site), QUIZ_PATH)
    expect(page.locator("#your-work")).to_contain_text("Saved in this browser only")
    type_into(page, "id", "student_id = 's102'")
    for number, name in enumerate(["check-q4", "title"]):
        index = f"[...{PANEL}.model.cells].findIndex(cell => cell.id == '{name}')"
        added = {"cell_type": "code", "id": f"mine{number}", "source": "helper = 1"}
        page.evaluate(f"cell => void {PANEL}.model.sharedModel.insertCell({index}, cell)", added)
    type_into(page, "answer-q4", "q4 = 555444")
    wait_until_stored(page, "555444")
    page.reload()
    assert "555444" in cells_of(page)
    assert "new version" not in page.inner_text("#your-work")

    release_quiz(tmp_path, [source.replace("Double it.", "NEW WORDS") for source in QUIZ])
    write(site, {QUIZ_PATH: exercise_download(blank_exercise(tmp_path / QUIZ_PATH), "")})
    page.reload()
    assert "555444" in cells_of(page)
    type_into(page, "answer-q2", "q2 = 'typed at the last moment'")
    order = [cell["id"] for cell in json.loads(cells_of(page))]
    with page.expect_navigation():
        page.get_by_role("button", name="Open the new version").click()
    sources = {cell["id"]: cell["source"] for cell in json.loads(cells_of(page))}
    assert list(sources) == order
    assert "NEW WORDS" in sources["prompt-q4"]
    assert "555444" not in sources["answer-q4"]
    assert sources["answer-q2"] == "q2 = 'typed at the last moment'"
    assert (sources["id"], sources["mine0"]) == ("student_id = 's102'", "helper = 1")
    with student.expect_page() as earlier:
        page.get_by_role("link", name="quiz (until").click()
    assert re.search("typed at the last moment.*555444", cells_of(earlier.value))


@pytest.mark.slow
@pytest.mark.parametrize(("system", "chosen"), [("light", "Dark"), ("dark", "Light")])
def test_the_theme_is_the_one_chosen_in_the_book(student, host, small_site, system, chosen):
    page = student.new_page()
    page.emulate_media(color_scheme=system)
    page.goto(host(small_site).address + "book/first.html")
    page.get_by_role("button", name=chosen).click()
    page.get_by_role("link", name="Run in your browser").first.click()
    theme = page.locator("body[data-jp-theme-name]").get_attribute("data-jp-theme-name")
    assert theme == f"JupyterLab {chosen}"


@pytest.mark.slow
def test_an_exercise_leads_back_to_the_book(student, host, small_site):
    page = opened(student, host(small_site), QUIZ_PATH)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="The book").click()
    expect(page.locator("h1")).to_contain_text("Works", timeout=PATIENCE_MS)


@pytest.mark.slow
def test_typing_after_a_double_click_goes_into_the_text_cell(student, host, small_site):
    page = opened(student, host(small_site), QUIZ_PATH)
    page.locator(".jp-RenderedMarkdown p").first.dblclick()
    expect(page.locator(".jp-MarkdownCell .cm-content:focus")).to_be_visible(timeout=PATIENCE_MS)
    page.keyboard.type("add x")  # each of these letters is also a command
    assert "add x" in cells_of(page)


@pytest.mark.slow
def test_an_older_tab_cannot_save_over_a_newer_one(student, host, small_site):
    server = host(small_site)
    older = opened(student, server, QUIZ_PATH)
    type_into(older, "answer-q1", "q1 = 555444")
    wait_until_stored(older, "555444")
    newer = opened(student, server, QUIZ_PATH)
    older.get_by_text("now open in another tab").wait_for()
    assert "555444" in cells_of(newer)
    newer.goto(server.address + OPEN + "exercises/none.ipynb")
    newer.get_by_text('There is no notebook "exercises/none.ipynb"').wait_for()


@pytest.mark.slow
def test_a_quiz_has_its_numbers_and_files_and_a_second_visit_is_light(student, host, small_site):
    server = host(small_site)
    for _ in range(2):
        server.sent.clear()
        with opened(student, server, QUIZ_PATH) as page:
            set_source(page, "id", "student_id = 'S102 '\nmine = problems.given(student_id)")
            files = f"*(open(name, 'rb').read() for name in {[*DATA]})"
            set_source(page, "answer-q1", f"print(mine.q5.S, {files}, end='')")
            shown = run_cells(page, "install", "setup", "id", "answer-q1")
            assert "".join(o["text"] for o in shown) == " ".join(map(str, [9.5, *DATA.values()]))
            reply = page.evaluate(
                f"""{PANEL}.sessionContext.session.kernel
                    .requestComplete({{code: "np.logadd", cursor_pos: 9}})"""
            )
            assert any(match.endswith("logaddexp") for match in reply["content"]["matches"])
            set_source(page, "answer-q2", "np.zeros(2) + np.zeros(3)")
            assert "could not be broadcast" in str(run_cells(page, "answer-q2")[0]["traceback"])
            wait_until_stored(page, "could not be broadcast")
        assert not [name for name, _ in server.sent if "/more-" in name]
    assert sum(size for _, size in server.sent) < 200_000


@pytest.mark.slow
def test_files_are_there_after_a_forced_reload(student, host, small_site):
    page = opened(student, host(small_site), QUIZ_PATH)
    page.evaluate("window.isOld = true")
    student.new_cdp_session(page).send("Page.reload", {"ignoreCache": True})
    page.wait_for_function(f"!window.isOld && {PANEL}?.sessionContext?.session?.kernel")
    set_source(page, "answer-q1", "len(open('data.csv', 'rb').read())")
    assert run_cells(page, "answer-q1")[0]["data"]["text/plain"] == str(len(DATA["data.csv"]))


@pytest.mark.slow
def test_a_student_is_told_when_python_cannot_start(student, host, small_site, tmp_path):
    site = shutil.copytree(small_site, tmp_path / "site")
    (site / "lite/python/packages.tar.bin").unlink()
    opened(student, host(site), QUIZ_PATH).get_by_text("Python could not start").wait_for()


@pytest.mark.slow
def test_the_rest_of_python_and_numpy_arrives_when_it_is_imported(student, host, small_site):
    page = opened(student, host(small_site), QUIZ_PATH)
    code = """import csv, email.mime.text, xml.etree.ElementTree, numpy.testing, numpy as np
from numpy import *  # as SciPy does
from IPython.display import Code
Code("int x;", language="c")._repr_html_()
print("é".encode("cp1252"), np.random.default_rng(0).integers(1000), np.fft.fft([1, 1]).real)"""
    set_source(page, "answer-q1", code)
    shown = "".join(output.get("text", str(output)) for output in run_cells(page, "answer-q1"))
    assert shown == f"b'\\xe9' {np.random.default_rng(0).integers(1000)} [2. 0.]\n"


@pytest.mark.slow
def test_a_package_loads_on_demand_or_the_cell_says_why_not(
    student, host, small_site, distribution, tmp_path
):
    wheel = zipped({"pandas/__init__.py": "WHO = 'stand-in'", "pandas-1.dist-info/METADATA": ""})
    site = shutil.copytree(small_site, tmp_path / "site")
    lock = json.loads((site / "lite/python/pyodide-lock.json").read_bytes())
    entry = lock["packages"]["pandas"]
    assert "numpy" not in entry["depends"]
    entry |= {
        "depends": [],
        "file_name": "pandas-1-py3-none-any.whl",
        "sha256": hashlib.sha256(wheel).hexdigest(),
    }
    write(site, {"lite/python/pyodide-lock.json": json.dumps(lock)})
    page = opened(student, host(site), "book/first.ipynb")
    *_, imports, uses, last = run_all(page)
    assert f"could not be downloaded from {distribution.address}" in str(imports["outputs"])
    assert "a download failed: name 'pandas'" in str(uses["outputs"])
    assert "The rest runs." in str(last["outputs"])
    page.locator(".rb-figure").scroll_into_view_if_needed()
    expect(page.locator(".rb-figure")).to_contain_text("an own axis", timeout=PATIENCE_MS)

    write(distribution.folder, {"pandas-1-py3-none-any.whl": wheel})
    set_source(page, imports["id"], "import pandas\npandas.WHO")
    shown = run_cells(page, imports["id"])
    assert [output.get("data") for output in shown] == [{"text/plain": "'stand-in'"}], shown
    set_source(page, uses["id"], "a_slip")
    [shown] = run_cells(page, uses["id"])
    assert shown["output_type"] == "error", shown


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("book/*.ipynb")))
def test_a_chapter_runs_and_its_sliders_move(student, host, site, name):
    page = opened(student, host(site), f"book/{name}")
    cells = run_all(page)
    if name == "online-to-batch.ipynb":  # its real data needs packages that the stand-in lacks
        assert "could not be downloaded" in errors_in(cells)[0]["text"]
        assert all("download" in str(cell["outputs"]) for cell in cells if errors_in([cell]))
    else:
        assert not errors_in(cells)
    assert all(cell["execution_count"] for cell in cells if cell["cell_type"] == "code")
    page.locator(".rb-figure").first.wait_for(state="attached")
    for figure in page.locator(".rb-figure:has([role=slider])").all():
        figure.scroll_into_view_if_needed()
        slider, picture = figure.get_by_role("slider").first, figure.locator(".widget-html").first
        before = picture.inner_html()
        slider.press("Home" if float(slider.get_attribute("aria-valuenow")) else "End")
        has_changed = "([picture, before]) => picture.innerHTML != before"
        page.wait_for_function(has_changed, arg=[picture.element_handle(), before])
        assert figure.locator(".rb-readout").count() == 1


@pytest.mark.slow
@pytest.mark.sandbox
def test_a_homework_done_in_the_published_site_gets_full_marks(student, host, site, tmp_path):
    solution = ROOT / "solutions/homework-1.ipynb"
    page = student.new_page()
    page.goto(host(site).address + "book/exp-concavity.html")
    page.locator("a.run[href$='homework-1.ipynb']").first.click()
    wait_for_kernel(page)
    type_into(page, "id", 'student_id = "20231234"\nmine = problems.given(student_id)\nmine')
    for cell in json.loads(solution.read_bytes())["cells"]:
        if cell["id"].endswith("-answer"):
            type_into(page, f"answer-{cell['id'].removesuffix('-answer')}", "".join(cell["source"]))
    cells = run_all(page)
    assert not errors_in(cells)
    checks = [str(cell["outputs"]) for cell in cells if cell["id"].startswith("check-")]
    assert len(checks) >= 6
    assert all(re.search("can be read|passes the example", check) for check in checks), checks
    # One answer is typed in as the browser worked it out, so the grader must draw the same numbers.
    set_source(page, "answer-q1", "[float(number) for number in q1]")
    [shown] = run_cells(page, "answer-q1")
    type_into(page, "answer-q1", f"q1 = {shown['data']['text/plain']}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download your notebook").click()
    assert download.value.suggested_filename == "homework-1.ipynb"
    download.value.save_as(tmp_path / "in/ann.ipynb")
    done = regretbook("grade", solution, tmp_path / "in", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    [row] = rows_in(tmp_path / "out").values()
    assert (row["score"], row["status"]) == (row["max_score"], "graded")
