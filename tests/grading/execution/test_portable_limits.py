"""Time, memory and 32-bit integers in the portable sandbox, and the course's own model answers."""

import os
import subprocess
import sys

import psutil
import pytest

from lib.grading.execution import limits, open_sandbox
from lib.problem_sets.solution import load_solution
from tests.grading.execution.harness import Desk, kinds, saved, score
from tests.notebooks import RIGHT, ROOT, notebook

pytestmark = pytest.mark.slow
Q1, *REST = RIGHT
WENT_ON = "Went on after a failure"
DIFFERS = "Run differs from the student's"


@pytest.fixture(scope="module")
def portable():
    with open_sandbox("portable") as sandbox:
        yield sandbox


@pytest.mark.parametrize("path", sorted(ROOT.glob("solutions/*.ipynb")), ids=lambda path: path.stem)
def test_the_model_answers_earn_full_marks(portable, path):
    solution = load_solution(path)
    marking = Desk(portable, solution).mark(path.read_bytes())
    due = {q.name: None if q.by_hand else q.points for q in solution.problems}
    assert {name: mark.points for name, mark in marking.marks.items()} == due
    assert not marking.errors


@pytest.mark.parametrize("endless", ["while True: pass", "import time; time.sleep(999)"])
def test_an_endless_cell_keeps_what_it_had_done(portable, endless):
    marking = Desk(portable, timeout=2).mark(notebook(f"{Q1}\n{endless}", *REST))
    assert score(marking) == 4
    assert "time limit" in marking.errors[0].text


def test_a_cell_that_cannot_be_interrupted_costs_only_itself(portable):
    asleep = "js.Atomics.wait(js.Int32Array.new(js.SharedArrayBuffer.new(4)), 0, 0)"
    marking = Desk(portable, timeout=2).mark(notebook(*REST, f"import js\n{asleep}\n{Q1}"))
    assert (score(marking), kinds(marking)) == (3, ["Met a limit"])


@pytest.mark.parametrize(
    "hoard",
    [
        "import js\nkeep = [js.Uint8Array.new(2**26).fill(1) for _ in range(32)]",
        "for n in range(32): open(str(n), 'wb').write(b'x' * 2**26)",
    ],
)
def test_memory_outside_python_is_capped_too(portable, monkeypatch, hoard):
    monkeypatch.setattr(limits, "MEMORY", 2**29)
    marking = Desk(portable).mark(notebook(f"{hoard}\n{Q1}", *REST))
    assert score(marking) == 3
    assert "512 MB of memory" in marking.doubts[0].text


HOLDER = """from lib.grading.execution import open_sandbox
with open_sandbox("portable") as sandbox, sandbox.session("", {}) as session:
    session.send(memoryview(b'["run", 1, "while True: pass"]\\n'))
    print(session.process.pid, flush=True)
    session.process.wait()"""


def test_a_busy_child_ends_when_the_grader_is_killed(tmp_path):
    command, environment = [sys.executable, "-c", HOLDER], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as grader:
        child = psutil.Process(int(grader.stdout.readline()))
        while sum(child.cpu_times()[:2]) < 1.5:
            psutil.wait_procs([child], timeout=0.1)
        grader.kill()
    for _ in range(600):
        if not psutil.wait_procs([child], timeout=0.1)[1] or child.status() == "zombie":
            return
    child.kill()
    pytest.fail("the child ran on")


# Each is the same with 64 bits as with Python's own integers, and needs more than 32.
OVERFLOWS = [
    *("a * a", "a**2", "np.square(a)", "a << 20", "a @ a", "a.dot(a)", "np.outer(a, a)"),
    *("np.einsum('i,i', a, a)", "np.convolve(a, a)", "np.lcm(a, 99991)", "a[0] * a[0]"),
    *("np.arange(1, 20).prod()", "np.arange(70_000).sum()", "np.arange(70_000).cumsum()"),
    *("np.full((3, 2), 2**30).sum(axis=0)", "-40_000 * a - 40_000 * a", "2 ** np.arange(40)"),
    *("(a * 1e6).astype(int)", "np.array(a * 1e6, dtype=int)", "np.float64(3e9).astype(int)"),
    "np.stack([np.eye(2, dtype=int), np.diag(a)]) @ np.diag(a)",
    *("a[:] = a * 1e6", "a[[0]] = np.array([2**40])", "a[a > 9] = np.array([3e9], 'f4')"),
    *("a[::-1] = np.array([-(2**40), 1])", "np.full(2, 3e9, dtype=int)", "np.int_(a * 1e6)"),
    *("np.copyto(a, np.uint64([2**40, 1]), 'unsafe')", "a += np.array([2**40, 1])"),
    *("np.rint(a * 1e6, out=a, casting='unsafe')", "np.linspace(0, 1e10, 3, dtype=int)"),
    *("a[0] ** 3", "2 ** (a[1] * 20)", "a[0] << 20", "np.seterr(all='ignore'); a[0] * a[0]"),
    "with np.errstate(over='ignore'): a[0] * a[0]",
]
FITS = """a * 3, a.sum(), a @ [1, 2], a.dot([1, 2]), np.arange(1, 13).cumprod()
a.astype(float) ** 4
np.arange(60_000).sum(), np.exp(np.array([1000.0])), np.float64(1e300) * 1e300, (a / 7).astype(int)
np.random.default_rng(1).integers(9, size=9) ** 15, np.random.randint(9, size=9)
a.astype('i8')**3
a[:] = np.array([-7, 9], 'i8'); a[:] = -a / 2; a[np.random.default_rng(1).integers(2, size=9)]
assert (a[0] ** 2, 2 ** a[0], a[0] << 1, a[0] ** 0.5, a[1] ** a[0]) == (9, 8, 6, 3**0.5, -64)
with np.errstate(all='ignore'): np.float64(1e300) ** 2, a[0] // 0, a / 0"""


@pytest.mark.parametrize("code", [*OVERFLOWS, FITS])
def test_an_integer_overflow_is_noticed_and_nothing_else_is(portable, code):
    run = Desk(portable).run(notebook("a = np.array([50_000, 3])", code))
    assert not run.mishaps
    assert ["overflowed" in caveat for caveat in run.caveats] == ([] if code == FITS else [True])


def attempt(action):
    return f"try:\n    {action}\n    {Q1}\nexcept Exception:\n    q1 = 1"


@pytest.mark.parametrize(
    ("cell", "doubt"),
    [
        ("q1 = 0.0498 * np.arange(1, 20).prod() / math.factorial(19)", DIFFERS),
        (f"np.random.randint(10**10)\n{Q1}", "Failed here"),
        (f"np.arange(3) * 10**10\n{Q1}", "Failed here"),
        (f"import os\nos.sched_getaffinity(0)\n{Q1}", "Failed here"),
        (attempt("import threading; threading.Thread(target=print).start()"), DIFFERS),
        (attempt("import subprocess; subprocess.run(['ls'])"), WENT_ON),
        (attempt("import os; os.fork()"), WENT_ON),
        (attempt("import multiprocessing; multiprocessing.Pool(2)"), WENT_ON),
        (attempt("import multiprocessing as m; m.Process(target=print).start()"), WENT_ON),
        (attempt("np.zeros(1, int)[0] = 2**40"), WENT_ON),
        (attempt("np.zeros(1, int)[0] = 3e9"), WENT_ON),
        ("import os\nq1 = 0.0498 + os.system('true')", WENT_ON),
        (
            "q1 = 1\ntry:\n    with np.errstate(all='raise'):\n        np.exp([1000.0])\n"
            f"except ArithmeticError:\n    {Q1}",
            DIFFERS,
        ),
    ],
)
def test_a_mark_that_webassembly_loses_is_flagged(portable, cell, doubt):
    marking = Desk(portable).mark(notebook(cell, *REST))
    assert (score(marking), kinds(marking)) == (3, [doubt])


def test_a_shell_command_above_an_answer_costs_nothing(portable):
    for command, doubts in [("!ls -l /content", []), ("!ls > names", [WENT_ON])]:
        marking = Desk(portable).mark(saved(f"{command}\n{Q1}", "q2 = chr(97)", *REST[1:]))
        assert (score(marking), kinds(marking)) == (3, doubts)


def test_recursion_through_a_cache_can_go_as_deep_as_python_allows(portable):
    cell = "from functools import cache\nf = cache(lambda n: n and f(n - 1) + 1)\nq1 = f(900)"
    assert Desk(portable).run(notebook(cell)).answers["q1"].value == 900


NUMERICS = """import asyncio
rng = np.random.default_rng(5)
m = rng.normal(size=(4, 4))
async def later():
    return await asyncio.sleep(0.01, 3)
results = [np.linalg.inv(m), np.linalg.eigvalsh(m + m.T), np.linalg.svd(m)[1], np.fft.fft(m).real,
           np.linalg.lstsq(m, m[0])[0], np.linalg.det(m.astype('f4')), np.logaddexp(m, 1),
           np.random.RandomState(1).randint(99, size=4), rng.permutation(5), rng.gamma(2, size=3),
           np.polyfit(m[0], m[1], 2), np.sort(m).cumsum(), np.tanh(m), asyncio.run(later())]
q1 = np.concatenate([np.ravel(result) for result in results])"""


def test_numpy_from_the_snapshot_agrees_with_numpy_here(portable):
    here = {}
    exec(f"import numpy as np\n{NUMERICS}", here)
    there = Desk(portable).run(notebook(NUMERICS)).answers["q1"].value
    assert there == pytest.approx(list(here["q1"]), rel=1e-5)


def test_unseeded_generators_do_not_repeat_the_snapshots_numbers(portable):
    cell = "import os\nq1 = [np.random.default_rng().random(), os.urandom(9).hex()]"
    first, second = (Desk(portable).run(notebook(cell)).answers["q1"].value for _ in range(2))
    assert first[0] != second[0]
    assert first[1] != second[1]
