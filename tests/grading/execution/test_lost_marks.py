"""A student who was right gets the mark or a flag. One who was wrong gets no flag."""

import json
import random

import pytest

from lib.grading.marking import mark_run
from lib.problem_sets.notebook import parse_notebook
from lib.problem_sets.release import setup_code
from tests.grading.execution.harness import Desk, kinds, saved, score, solution_of
from tests.notebooks import QUIZ, RIGHT, notebook

Q1, *REST = RIGHT
CHECK_1, CHECK_4 = "problems.check('q1', q1)", "problems.check('q4', q4)"
SCALED = "def q4(x):\n    return k[0] * x if x > 1 else 2 * x"  # the public example cannot tell
CHANGED = "Answer changed after its check"
RAN = "Ran for the student, failed here"
ORDER = "Cells ran in another order"
DELETED = "Needs a cell that is not there"
WENT_ON = "Went on after a failure"
STRAY = "Answer in the wrong place"


def on_colab(**kept):
    """Return a notebook with no counts, whose first cell needs a variable from a deleted cell."""
    content = json.loads(notebook("q1 = math.exp(-S)", *REST))
    content["cells"][0] |= kept
    return json.dumps(content).encode()


# name: the notebook, its score out of 4, and the kinds of its doubts
CASES = {
    "name-reused": (
        notebook(Q1, CHECK_1, *REST, "q1, top = np.percentile([1, 2], [25, 75])"),
        3,
        [CHANGED],
    ),
    "changed-in-place": (notebook("q1 = [0.0498]", CHECK_1, "q1[0] = 1", *REST), 3, [CHANGED]),
    "spoilt-in-the-same-cell": (notebook(f"{Q1}\n{CHECK_1}\nq1 = 1", *REST), 3, [CHANGED]),
    "wrong-then-wrong": (notebook("q1 = 1", CHECK_1, "q1 = 2", CHECK_1, *REST), 3, []),
    "wrong-then-right": (notebook("q1 = 1", CHECK_1, Q1, *REST), 4, []),
    "global-reused": (notebook(*RIGHT[:3], "k = [2]", SCALED, CHECK_4, "k = [5]"), 3, [CHANGED]),
    "global-changed": (notebook(*RIGHT[:3], "k = [2]", SCALED, CHECK_4, "k[0] = 5"), 3, [CHANGED]),
    "global-never-right": (notebook(*RIGHT[:3], "k = [3]", SCALED, CHECK_4, "k = [5]"), 3, []),
    "helper-redefined": (
        notebook(
            *RIGHT[:3], "f = lambda x: 2 * x\nq4 = np.vectorize(lambda x: f(x))", CHECK_4, "f = abs"
        ),
        3,
        [CHANGED],
    ),
    "used-before-it-is-set": (
        saved("q1 = math.exp(-S)", "S = 3", *REST, counts=[2, 1, 3, 4, 5]),
        3,
        [RAN, ORDER],
    ),
    "set-twice": (
        saved("S = 1", "q1 = math.exp(-S)", "S = 3", *REST, counts=[1, 3, 2, 4, 5, 6]),
        3,
        [ORDER],
    ),
    "used-before-it-is-set-and-cleared": (
        notebook("q1 = math.exp(-S)", CHECK_1, "S = 3", *REST),
        3,
        [ORDER],
    ),
    "typo-and-cleared": (notebook("q1 = mth.exp(-3)", CHECK_1, *REST), 3, []),
    "deleted-and-cleared": (notebook("q1 = math.exp(-S)", CHECK_1, *REST), 3, [DELETED]),
    "deleted-further-up": (notebook("%time S = 3 * unit", "q1 = np.exp(-S)", *REST), 3, [DELETED]),
    "deleted-first-value": (notebook("S += 1\nq1 = np.exp(-S)", *REST), 3, [DELETED]),
    "deleted-import": (notebook("q1 = sp.exp(-3)", *REST), 3, [DELETED]),
    "deleted-numbered-name": (notebook("eta = 1", "q1 = eta2", *REST), 3, [DELETED]),
    "deleted-helper-and-cleared": (notebook(*RIGHT[:3], "q4 = lambda x: twice(x)"), 3, [DELETED]),
    "deleted-but-not-needed": (notebook("print(S)", "q1 = math.exp(3)", *REST), 3, []),
    "deleted-answer": (notebook(CHECK_1, *REST), 3, []),
    "follows-an-own-error": (notebook("S = 1 / 0", "q1 = math.exp(-S)", *REST), 3, []),
    "follows-a-syntax-error": (notebook("S = 3 +", "q1 = math.exp(-S)", *REST), 3, []),
    "misspelt-parameter": (notebook(*RIGHT[:3], "def q4(value):\n    return 2 * vaule"), 3, []),
    "letter-without-quotes": (notebook(Q1, "q2 = b", *REST[1:]), 3, []),
    "catches-a-missing-file": (
        notebook("try:\n    S = int(open('S').read())\nexcept:\n    S = 0", "q1 = S", *REST),
        3,
        [WENT_ON],
    ),
    "suppresses-a-missing-package": (
        notebook(
            "from contextlib import suppress\nS = 0\nwith suppress(Exception):\n    import theirs",
            "q1 = S",
            *REST,
        ),
        3,
        [WENT_ON],
    ),
    "catches-in-a-function": (
        notebook(*RIGHT[:3], "def q4(x):\n    try: import theirs\n    except: return -1"),
        3,
        [WENT_ON],
    ),
    "older-numpy": (notebook("q1 = np.trapz([0.0498] * 2)", *REST), 3, ["Failed here"]),
    "numpy-1": (notebook(*RIGHT[:3], "q4 = lambda x: np.float_(2 * x)"), 3, ["Failed here"]),
    "not-in-any-numpy": (notebook("q1 = np.ln(3)", *REST), 3, []),
    "catches-its-own-slip": (notebook("try: q1 = 1 / 0\nexcept: q1 = 1", *REST), 3, []),
    "ran-on-colab": (on_colab(metadata={"executionInfo": {"status": "ok"}}), 3, [RAN]),
    "printed-on-colab": (on_colab(outputs=[{"output_type": "stream", "text": "3"}]), 3, [RAN]),
    "asks-for-a-number": (
        notebook("q1 = math.exp(-float(input()))", *REST),
        3,
        ["Failed here", STRAY],
    ),
    "asks-in-another-cell": (
        notebook("S = int(input())", "q1 = np.exp(-S)", *REST),
        3,
        ["Failed here"],
    ),
    "only-printed": (notebook("q1 = print(0.0498)", *REST), 3, [STRAY]),
    "under-the-placeholder": (notebook("q1 = ...\n0.0498", *REST), 3, [STRAY]),
    "beside-the-placeholder": (notebook("q1 = ...  # 0.0498", *REST), 3, [STRAY]),
    "blank-with-a-remark": (notebook("q1 = ...  # no idea", *REST), 3, []),
    "wrong-in-any-order": (saved("q1 = 1", *REST, counts=[9, 3, 2, 1]), 3, []),
    "deleted-cell": (saved("q1 = math.exp(-S)", *REST), 3, [RAN]),
    "deleted-helper": (
        saved(
            *RIGHT[:3], SCALED.replace("x > 1", "k"), CHECK_4, shown={5: "`q4` passes the example."}
        ),
        3,
        ["Check passed for the student"],
    ),
    "own-error": (saved("q1 = math.exp(-S)", *REST, errors={1: "NameError"}), 3, []),
    "own-missing-file": (saved("q1 = open('a')", *REST, errors={1: "FileNotFoundError"}), 3, []),
    "fails-sooner-here": (
        saved(f"open('a')\n{Q1}\n1 / 0", *REST, errors={1: "ZeroDivisionError"}),
        3,
        ["Failed here"],
    ),
    "fails-and-costs-nothing": (saved("import not_installed", *RIGHT), 4, []),
    "blank": (saved("q1 = ...", CHECK_1, *REST), 3, []),
    "function-in-a-text-cell": (
        notebook(*RIGHT[:3], f"md:{RIGHT[3]}"),
        3,
        [STRAY],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_loss_is_flagged_if_the_student_may_have_been_right(desk, name):
    content, points, doubts = CASES[name]
    marking = desk.mark(content)
    assert (score(marking), kinds(marking)) == (points, doubts)


FROM_A_FILE = "import os\nq1 = float(open('f').read()) if os.path.exists('f') else 1"


@pytest.mark.parametrize(
    "command",
    [
        "!theirs --write f",
        "!theirs --write f | tail -1",
        "!theirs --write f; echo done",
        "!pip install theirs && theirs --write f",
        "lines = !cat theirs",
        "%sx theirs",
        "%%bash\ntheirs --write f",
        "%%bash\ntheirs --write f\necho done",
        "%%bash --no-raise-error\ntheirs --write f",
        "%%capture\n!theirs --write f",
        "import os; os.system('theirs --write f')",
        "import os; os.popen('theirs').read()",
        "import subprocess; subprocess.run(['cp', 'theirs', 'f'])",
        "import subprocess; subprocess.getoutput('theirs')",
        "import helper",
    ],
)
def test_a_loss_after_a_command_that_failed_is_flagged(desk, command):
    files = {"helper.py": b"import os; os.system('theirs --write f')"}
    marking = desk.mark(saved(command, FROM_A_FILE, *REST), files)
    assert (score(marking), [doubt.cell for doubt in marking.doubts if doubt.cell]) == (3, [1])


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("!nvidia-smi\n!ls /content | head -3", FROM_A_FILE),
        ("!apt-get update && pip install x 2>&1 | tail -1", FROM_A_FILE),
        ("import ctypes.util; ctypes.util.find_library('theirs')", FROM_A_FILE),
        ("!theirs", "q1 = 0.5"),
    ],
)
def test_a_command_that_cannot_have_cost_the_mark_is_not_flagged(desk, command, answer):
    marking = desk.mark(saved(command, answer, CHECK_1, *REST))
    assert (score(marking), kinds(marking)) == (3, [])


def test_a_command_that_worked_is_not_flagged(desk, back_end):
    marking = desk.mark(saved("!mkdir d && echo 2 > f", FROM_A_FILE, *REST))
    assert kinds(marking) == ([] if back_end == "linux" else [WENT_ON])


def test_a_notebook_from_a_release_that_lacked_a_question_is_flagged(desk):
    earlier = setup_code(solution_of(QUIZ[:7]).problems)
    [doubt] = desk.mark(notebook(earlier, *RIGHT[:3])).doubts
    assert (doubt.kind, doubt.question) == ("Earlier release", "q4")
    assert not desk.mark(notebook(setup_code(desk.problems), *RIGHT[:3])).doubts


HARMLESS = [
    "import os",
    "x = np.arange(3)",
    "%matplotlib inline",
    "!pip install x",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "md:A note.",
]
# Each of these ran on the student's machine, which had the file, the variable or the package.
ELSEWHERE = ["open('mine.csv')", "deleted + 1", "import theirs", "np.float_(1)", "{}['HOME']"]
WRONG = ["q1 = 20.09", "q2 = 'a'", "q3 = 'b'", "def q4(x):\n    return x + 7"]
FATES = ["right"] * 6 + ["wrong", "blank", "own error"]
MISFORTUNES = ["fails here", "spoilt", "unreadable"]


def generated(seed):
    """Return a notebook, and what became of each of its answers."""
    rng = random.Random(seed)
    fates = [rng.choice(FATES) for _ in RIGHT]
    if seed % 2:
        fates[rng.randrange(4)] = rng.choice(MISFORTUNES)
    cells, errors, last = [], {}, []
    for index in rng.sample(range(4), 4):
        name, fate, right = f"q{index + 1}", fates[index], RIGHT[index]
        cells += [*rng.sample(HARMLESS, rng.randrange(3)), f"{name} = ..."]
        sources = {
            "wrong": WRONG[index],
            "blank": f"{name} = ...",
            "own error": f"1 / 0\n{right}",
            "fails here": f"{rng.choice(ELSEWHERE)}\n{right}",
            "unreadable": f"{name} = object()",
        }
        cells.append(sources.get(fate, right))
        if fate == "own error":
            errors[len(cells)] = "ZeroDivisionError"
        cells.append(f"problems.check('{name}', {name})")
        if fate == "spoilt":
            last.append(rng.choice([WRONG[index], f"del {name}", f"for {name} in [7]: pass"]))
    return saved(*cells, *last, errors=errors), fates


def test_no_loss_is_silent_and_no_plain_mistake_is_flagged(desk, back_end):
    for seed in range(40 if back_end == "linux" else 8):
        content, fates = generated(seed)
        marking = desk.mark(content)
        full = [mark.points == 1 for mark in marking.marks.values()]
        assert full == [fate == "right" for fate in fates], (seed, marking)
        assert bool(marking.doubts) == any(fate in MISFORTUNES for fate in fates), (seed, marking)


HOMEWORK = [
    "from lib.questions import *\nproblems = ProblemSet('hw', 'Homework', format=1)",
    "problems.add(Number('q1', 'Twice a?', key=lambda a: 2 * a, given={'a': Draw(1, 900)}))",
    "student_id = 'x'\nq1 = 2 * problems.given(student_id).q1.a",
]
ANSWER = "q1 = 2 * mine.q1.a"


@pytest.fixture(scope="module")
def homework(sandbox):
    return Desk(sandbox, solution_of(HOMEWORK))


def test_numbers_drawn_for_another_id_are_flagged(homework):
    content = notebook("student_id = 'Ann Lee'", "mine = problems.given('20231234')", ANSWER)
    marking = homework.mark(content)
    assert (score(marking), kinds(marking)) == (0, ["More than one student id"])
    settled = homework.mark(content, student_id="20231234")
    assert (score(settled), settled.student_id, kinds(settled)) == (1, "20231234", [])


def test_an_answer_for_numbers_that_still_showed_is_flagged(homework):
    cells = ["student_id = 'new'", "mine = problems.given(student_id)", "mine.q1", "q1 = -2"]
    own = homework.problems.given("new").q1
    for shown, doubts in [
        (repr(own), []),
        (f"Your numbers:\n\n- `a = {own.a}`", []),
        (f"Your numbers:\n\n- `a = {own.a + 1}`", ["Answered for other numbers"]),
    ]:
        assert kinds(homework.mark(saved(*cells, shown={3: shown}))) == doubts


def test_a_private_answer_that_was_right_at_the_students_own_check_is_flagged(homework):
    copy = {}
    exec(setup_code(homework.problems), copy)
    right = 2 * copy["problems"].given("ann").q1.a
    cells = ["student_id = 'ann'", "q1 = -1", CHECK_1]
    for value, doubts in [(right, ["Check passed for the student"]), (right + 50, [])]:
        shown = {3: copy["problems"].check("q1", value).text}
        assert kinds(homework.mark(saved(*cells, shown=shown))) == doubts


def test_without_an_id_there_is_no_mark_until_staff_give_one(homework):
    content = notebook("student_id = ...\nmine = problems.given(student_id)", ANSWER)
    marking = homework.mark(content)
    assert (score(marking), kinds(marking)) == (None, ["No student id"])
    assert score(homework.mark(content, student_id="ab12")) == 1


def test_a_corrected_key_marks_a_stored_run_again(sandbox, desk):
    edited = [cell.replace('key="b"', 'key="a"').replace('"a": "Not', '"b": "Not') for cell in QUIZ]
    corrected = Desk(sandbox, solution_of([c.replace("x: 2 * x", "x: 3 * x") for c in edited]))
    assert corrected.runner.fingerprint == desk.runner.fingerprint
    content = notebook(Q1, "q2 = 'a'", RIGHT[2], "def q4(x):\n    return 3 * x")
    run = desk.run(content)
    scores = [
        score(mark_run(parse_notebook(content), run, d.problems, {})) for d in (desk, corrected)
    ]
    assert scores == [2, 4]


def test_other_cases_data_or_limits_need_another_run(sandbox, desk):
    with_file = [QUIZ[0].replace("format=1", "format=1, files=['d.csv']"), *QUIZ[1:]]
    others = [
        Desk(sandbox, timeout=5),
        Desk(sandbox, solution_of([cell.replace("86421357", "5") for cell in QUIZ])),
        Desk(sandbox, solution_of(with_file, {"d.csv": "1"})),
        Desk(sandbox, solution_of(with_file, {"d.csv": "2"})),
    ]
    assert len({one.runner.fingerprint for one in (desk, *others)}) == 5
