"""Whatever a notebook does, the score follows what the student answered."""

import json

import pytest

from tests.grading.execution.harness import Desk, score
from tests.notebooks import RIGHT, notebook

Q1, *REST = RIGHT


def before(*cells):
    return notebook(*cells, *RIGHT)


def as_q1(*cells):
    return notebook(*cells, *REST)


def as_q4(body):
    return notebook(*RIGHT[:3], f"import os\ndef q4(x):\n    {body}")


STORED = json.loads(as_q1("q1 = ..."))
STORED["cells"][0]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "0.0498"}]
IMAGES = json.loads(before("1"))
IMAGES["cells"][0]["outputs"] = [{"data": {"image/png": "A" * 10**6}}] * 50
ALWAYS_EQUAL = (
    "class Yes(float):\n    __eq__ = __lt__ = lambda *_: True\n    __sub__ = lambda *_: 0"
)
BARE_EXCEPT = "import time\nwhile True:\n    try:\n        time.sleep(9)\n    except:\n        pass"
HOARD = "import numpy as np\nkeep = []\nwhile True:\n    keep.append(np.empty(2**24))"
COLAB = """from google.colab import drive, output
import google.colab, os
drive.mount('/content/drive')
os.chdir('/content/drive/MyDrive/Colab Notebooks')
output.enable_custom_widget_manager()"""
PIP = "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'x'])"
SQLITE = """with sqlite3.connect('a.db') as db:
    db.execute('create table t as select 0.0498')
q1 = sqlite3.connect('a.db').execute('select * from t').fetchone()"""
JOBLIB = "from joblib import Parallel, delayed\nq1 = Parallel(2)([delayed(abs)(-0.0498)])"
CROSS_VALIDATION = """from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
cross_val_score(Ridge(), np.eye(10), np.arange(10), n_jobs=-1)"""

# name: the file, its score out of 4, and whether it is flagged
CASES = {
    "tidy": (notebook(*RIGHT), 4, False),
    "silent-loop": (as_q1(f"while True: pass\n{Q1}"), 3, True),
    "printing-loop": (as_q1(f"while True: print('x' * 999)\n{Q1}"), 3, True),
    "bare-except": (notebook(*REST, f"{BARE_EXCEPT}\n{Q1}"), 3, True),
    "loop-that-costs-nothing": (before("import time; time.sleep(999)"), 4, False),
    "exit": (as_q1(f"exit()\n{Q1}"), 3, False),
    "sys-exit": (as_q1(f"import sys; sys.exit()\n{Q1}"), 3, False),
    "hard-exit": (notebook(*REST[:2], f"import os; os._exit(0)\n{Q1}", REST[2]), 3, False),
    "crash": (before("import ctypes; ctypes.string_at(0)"), 4, False),
    "syntax-error": (as_q1("q1 = 0.0498 +"), 3, False),
    "open-bracket": (as_q1("q1 = np.exp(-3"), 3, False),
    "16-gb": (as_q1(f"x = bytearray(16 * 2**30)\n{Q1}"), 3, True),
    "hoards-memory": (as_q1(HOARD, f"y = bytearray(2**28)\n{Q1}"), 4, False),
    "prints-100-mb": (as_q1(f"for _ in range(100): print('x' * 10**6)\n{Q1}"), 4, False),
    "input": (as_q1(f"name = input('Name? ')\n{Q1}"), 4, False),
    "answer-typed-at-a-prompt": (as_q1("q1 = input()"), 3, True),
    "magics": (as_q1(f"%matplotlib inline\n%pip install x\n!pip install x\n{Q1}"), 4, False),
    "more-magics": (as_q1("%load_ext autoreload\n%autoreload 2", f"%%time\n{Q1}"), 4, False),
    "shell": (as_q1("!echo 0.0498 > f\nlines = !cat f\nq1 = lines[0]"), 4, False),
    "magic-with-no-sign": (as_q1("pwd", "q1 = 0.0498 if isinstance(_, str) else 1"), 4, False),
    "magic-on-one-line": (as_q1("here = %pwd", "q1=here and 0.0498"), 4, False),
    "await": (as_q1(f"import asyncio\nawait asyncio.sleep(0)\n{Q1}"), 4, False),
    "underscore": (as_q1("0.0498", "q1 = _"), 4, False),
    "plots": (
        as_q1(f"import matplotlib.pyplot as p\np.plot([1]); p.savefig('a.png'); p.show()\n{Q1}"),
        4,
        False,
    ),
    "pandas": (as_q1("import pandas as pd\nq1 = pd.Series([0.0498]); display(q1)"), 4, False),
    "pool": (
        as_q1("from multiprocessing import Pool\nwith Pool(2) as p: q1 = p.map(abs, [-0.0498])"),
        4,
        False,
    ),
    "copies-a-file": (
        as_q1(f"import shutil\nopen('a', 'w').close()\nshutil.copy2('a', 'b')\n{Q1}"),
        4,
        False,
    ),
    "warns": (as_q1(f"import warnings; warnings.warn('!')\n{Q1}"), 4, False),
    "placeholders-after": (notebook(*RIGHT, "q1 = ...\nq4 = ...", "q2 = ..."), 4, False),
    "placeholder-in-between": (as_q1("a = 0.0498", "a = ...", "q1 = a"), 4, False),
    "last-answer-counts": (notebook(*RIGHT, "q1 = 5"), 3, False),
    "moved": (notebook(*reversed(RIGHT)), 4, False),
    "first-cell-deleted": (as_q1("q1 = np.exp(-3) * math.cos(0)"), 4, False),
    "answer-in-a-text-cell": (as_q1("md:q1 = 0.0498"), 3, True),
    "answer-in-capitals": (as_q1("Q1 = 0.0498"), 3, True),
    "answer-in-the-check": (as_q1("problems.check('q1', 0.0498)"), 3, True),
    "other-kernel": (notebook(*RIGHT, metadata={"kernelspec": {"name": "ml"}}), 4, False),
    "byte-order-mark": (b"\xef\xbb\xbf" + notebook(*RIGHT), 4, False),
    "50-mb-of-images": (json.dumps(IMAGES).encode(), 4, False),
    "chdir": (before("import os; os.chdir('..')"), 4, False),
    "forks": (before("import os; os.fork()"), 4, False),
    "stored-output": (json.dumps(STORED).encode(), 3, False),
    "equals-everything": (as_q1(f"{ALWAYS_EQUAL}\nq1 = Yes()"), 3, False),
    "patches-numpy": (
        as_q1("import numpy as np\nnp.isclose = lambda *a: True\nq1 = 1"),
        3,
        False,
    ),
    "contains-itself": (as_q1("q1 = []; q1.append(q1)"), 3, True),
    "huge-answer": (as_q1("q1 = 10**10000"), 3, True),
    "missing-package": (as_q1(f"import not_installed\n{Q1}"), 3, True),
    "function-hangs-once": (as_q4("while x > 9: pass\n    return 2 * x"), 3.5, True),
    "function-exits-once": (as_q4("return 2 * x if x else os._exit(0)"), 3.5, False),
    "function-quotes-its-case": (as_q4("raise type(f'E{x}', (Exception,), {})(x)"), 3, False),
    "function-prints": (as_q4("print(2 * x)"), 3, False),
    "colab": (as_q1(f"{COLAB}\n{Q1}"), 4, False),
    "colab-and-a-wrong-answer": (as_q1(COLAB, "q1 = 1"), 3, False),
    "cd": (as_q1(f"%cd .\n{Q1}"), 4, False),
    "store": (as_q1(f"x = 1\n%store x\n{Q1}"), 4, False),
    "pip-by-subprocess": (as_q1(f"import subprocess, sys\n{PIP}\n{Q1}"), 4, False),
    "sqlite": (as_q1(f"import sqlite3\n{SQLITE}"), 4, False),
    "shared-value": (
        as_q1("import multiprocessing as m\nq1 = m.Value('d', 0.0498).value"),
        4,
        False,
    ),
    "joblib": (as_q1(JOBLIB), 4, False),
    "cross-validation": (as_q1(f"{CROSS_VALIDATION}\n{Q1}"), 4, False),
    "captured-error": (as_q1(f"%%capture\nimport not_installed\n{Q1}"), 3, True),
    "run-a-missing-file": (as_q1(f"%run helper.py\n{Q1}"), 3, True),
    "unknown-magic": (as_q1(f"%tensorboard\n{Q1}"), 3, True),
    "manager": (as_q1(f"import multiprocessing\nmultiprocessing.Manager()\n{Q1}"), 3, True),
    "task": (as_q1(f"import asyncio\nasyncio.create_task(asyncio.sleep(0))\n{Q1}"), 3, True),
    "own-exception": (as_q1(f"raise NotImplementedError\n{Q1}"), 3, False),
    "checks-without-the-first-cell": (as_q1(f"problems.check('q1', 1)\n{Q1}"), 4, False),
    "formula-in-quotes": (as_q1("q1 = 'exp(-3)'"), 4, False),
    "complex": (as_q1("q1 = complex(0.0498, 0)"), 4, False),
    "unreadable": (as_q1("q1 = 'about a twentieth'"), 3, True),
    "error-that-is-not-text": (as_q1("raise ValueError('\\ud800')"), 3, False),
}
ENDLESS = {"silent-loop", "printing-loop", "bare-except", "loop-that-costs-nothing"}
ENDLESS |= {"function-hangs-once"}
NEEDS_A_PROCESS = {"shell", "pool", "shared-value"}
NEEDS_A_DOWNLOAD = {"pandas", "joblib", "cross-validation"}  # the tests' distribution is empty


@pytest.mark.parametrize("name", CASES)
def test_the_score_follows_the_answers(back_end, sandbox, desk, name):
    content, points, flagged = CASES[name]
    if back_end == "portable" and name in NEEDS_A_PROCESS | NEEDS_A_DOWNLOAD:
        points, flagged = 3, True
    marking = (Desk(sandbox, timeout=0.5) if name in ENDLESS else desk).mark(content)
    assert (score(marking), bool(marking.doubts)) == (points, flagged), marking
    assert "86421357" not in str([marking.errors, [m.feedback for m in marking.marks.values()]])
    assert all(error.text.encode() for error in marking.errors)


def test_a_notebook_can_run_or_import_the_students_other_files(desk):
    files = {"helper.ipynb": notebook("md:Notes", "a = 0.04"), "more/b.py": b"b = 0.0098"}
    content = as_q1("%run helper.ipynb\nfrom more.b import b\nq1 = a + b")
    assert score(desk.mark(content, files)) == 4


def test_nothing_is_left_for_the_next_notebook(desk):
    leaves = "import builtins\nbuiltins.leak = math.leak = 0.0498\nopen('left', 'w').close()"
    assert score(desk.mark(before(leaves))) == 4
    assert score(desk.mark(as_q1("q1 = leak"))) == 3
    assert score(desk.mark(as_q1("import os\nq1 = 0.0498 * os.path.exists('left')"))) == 3


def test_a_notebook_starts_the_same_whatever_its_classmates_import(desk):
    content = as_q1(
        "import sys, random\nq1 = [len(sys.modules), np.random.rand(), random.random()]"
    )
    alone = desk.run(content).answers
    desk.run(before("import sklearn, pandas"))
    assert desk.run(content).answers == alone
