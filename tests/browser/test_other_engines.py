import pytest
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.jupyter_page import PANEL, PATIENCE_MS
from tests.browser.small_course import DATA
from tests.browser.test_runs import PYTHON, WAITING, holding
from tests.site.engines import firefox, webkit

CODE = "import csv; [problems.given('s102').q5.S, len(open('data.csv', 'rb').read())]"
ANSWER = f"[...{PANEL}.model.cells].find(cell => cell.id == 'answer-q1')"
FAIL = f"""
const notebook = {PANEL}.content;
{ANSWER}.sharedModel.setSource(arguments[0]);
notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id == "check-q1");
jupyterapp.commands.execute("notebook:run-cell");
"""
RUN_ALL = "jupyterapp.commands.execute('notebook:run-all-cells').then(() => window.isOver = true)"
IS_STORED = f"""
const stored = jupyterapp.serviceManager.contents.get({PANEL}.context.path, {{content: true}});
return stored.then(file => JSON.stringify(file).includes("[9.5, "));
"""


@pytest.mark.slow
@pytest.mark.parametrize("engine", [firefox, webkit])
def test_a_quiz_that_is_run_while_python_starts_is_kept(engine, host, small_site, tmp_path):
    server = holding(host(small_site), PYTHON)
    is_open = "return !!document.getElementById('your-work')"
    with engine(tmp_path) as opened:
        driver = opened.driver
        wait = WebDriverWait(driver, PATIENCE_MS / 1000)
        driver.get(server.address + "lite/notebooks/index.html?path=exercises/quiz.ipynb")
        wait.until(lambda _: driver.execute_script(is_open))
        driver.execute_script(FAIL, CODE)
        driver.execute_script(RUN_ALL)
        server.sent.released.set()
        wait.until(lambda _: driver.execute_script("return window.isOver"))
        assert driver.execute_script(f"return {WAITING}") == []
        wait.until(lambda _: driver.execute_script(IS_STORED))
        driver.refresh()
        wait.until(lambda _: driver.execute_script(is_open))
        [output] = driver.execute_script(f"return {ANSWER}.toJSON().outputs")
    assert output["data"]["text/plain"] == f"[9.5, {len(DATA['data.csv'])}]"
