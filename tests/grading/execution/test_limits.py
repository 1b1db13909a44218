"""The Linux sandbox's limits, and that neither load nor a classmate costs a mark."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from lib.errors import UserError
from lib.grading.execution import open_sandbox
from lib.grading.execution.linux.session import ForkedSession
from lib.grading.execution.temporary import private_folder
from tests.grading.execution.harness import Desk, kinds, score
from tests.notebooks import RIGHT, ROOT, notebook

pytestmark = pytest.mark.sandbox
Q1, *REST = RIGHT
CAPS = {
    "processes": "[subprocess.Popen(['sleep', '90']) for _ in range(60)]; time.sleep(90)",
    "threads": (
        "threading.stack_size(2**16)\n"
        "[threading.Thread(target=time.sleep, args=[90]).start() for _ in range(400)]\n"
        "time.sleep(90)"
    ),
    "File too large": "open('big', 'wb').truncate(2**29)",
    "1 GB": "[open(str(n), 'wb').truncate(2**28) for n in range(5)]; time.sleep(90)",
    "10000 files": "[os.mkdir(str(n)) for n in range(10_050)]; time.sleep(90)",
}
WORK = """import threading, time
from multiprocessing import Pool
def work(_=0):
    end = time.thread_time() + 0.4
    while time.thread_time() < end: pass
"""


@pytest.fixture(scope="module")
def linux():
    with open_sandbox("linux") as sandbox:
        yield sandbox


def after(action):
    return notebook(f"import os, subprocess, threading, time\n{action}\n{Q1}", *REST)


@pytest.mark.parametrize("name", CAPS)
def test_each_cap_costs_one_cell_and_is_named(linux, name):
    marking = Desk(linux).mark(after(CAPS[name]))
    assert score(marking) == 3
    assert name in marking.doubts[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    "action",
    [
        "work()",
        "t = threading.Thread(target=work); t.start(); t.join()",
        "Pool(2).map(work, [0, 1])",
    ],
)
def test_waiting_for_a_processor_is_not_held_against_a_cell(linux, monkeypatch, action):
    """Six notebooks share one processor, so by the clock each takes twice its timeout."""
    real, processor = ForkedSession.__init__, min(os.sched_getaffinity(0))

    def on_one_processor(session, pid, *more):
        os.sched_setaffinity(pid, {processor})
        real(session, pid, *more)

    monkeypatch.setattr(ForkedSession, "__init__", on_one_processor)
    count = 3 if "Pool" in action else 6
    with ThreadPoolExecutor(count) as pool:
        markings = pool.map(Desk(linux, timeout=1.2).mark, [after(WORK + action)] * count)
        assert {score(marking) for marking in markings} == {4}


def test_a_run_that_met_a_limit_is_not_to_be_reused(linux):
    desk = Desk(linux, timeout=0.2)
    assert not desk.run(after("time.sleep(90)")).repeatable
    assert Desk(linux).run(after("1 / 0")).repeatable


def test_time_that_runs_out_among_the_hidden_cases_costs_only_those(linux, monkeypatch):
    monkeypatch.setattr("lib.grading.execution.limits.notebook_seconds", lambda _: 1.5)
    endless = notebook(*RIGHT[:3], "def q4(x):\n    while True: pass")
    marking = Desk(linux, timeout=2).mark(endless)
    assert (score(marking), kinds(marking)) == (3, ["Met a limit"])
    assert "was not called" in marking.errors[1].text


def test_a_notebook_that_ends_python_again_and_again_gets_no_score(linux):
    marking = Desk(linux).mark(notebook(*["import os; os._exit(0)"] * 60, *RIGHT))
    assert (score(marking), kinds(marking)) == (None, ["Notebook did not finish"])


def test_a_notebook_that_finds_the_disk_full_is_run_again_alone(linux, tmp_path, monkeypatch):
    real, refusals = tempfile.mkdtemp, [OSError(28, "No space left on device")]

    def full_once(**options):
        if refusals:
            raise refusals.pop()
        return real(**options)

    desk = Desk(linux)
    desk.run(notebook(*RIGHT))
    monkeypatch.setattr(tempfile, "mkdtemp", full_once)
    assert score(desk.mark(notebook(*RIGHT))) == 4
    assert not refusals


def test_a_cell_that_fills_the_disk_costs_only_itself(linux):
    marking = Desk(linux).mark(after("raise OSError(28, os.strerror(28))"))
    assert score(marking) == 3
    assert "temporary disk full" in marking.doubts[0].text


HOLDER = """import time
from lib.grading.execution import open_sandbox
with open_sandbox("linux") as sandbox, sandbox.session("", {"a": b"work"}):
    print(flush=True)
    time.sleep(90)"""


@pytest.mark.parametrize("with_its_servers", [False, True])
def test_what_a_killed_run_leaves_is_removed(tmp_path, monkeypatch, with_its_servers):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", HOLDER]
    with subprocess.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        with private_folder():
            assert list(tmp_path.rglob("a"))  # a run that is alive keeps its folder
        servers = psutil.Process(run.pid).children()
        for server in servers if with_its_servers else []:
            server.send_signal(signal.SIGKILL)
        run.kill()
    if not with_its_servers:
        give_up = time.monotonic() + 60
        while any(path.is_dir() for path in tmp_path.iterdir()):
            assert time.monotonic() < give_up
            time.sleep(0.05)
    with private_folder():
        pass
    assert not list(tmp_path.iterdir())


def test_a_busy_child_ends_when_its_server_is_killed():
    def kill_the_server_during_a_cell(sandbox):
        with sandbox.session("", {}) as session:
            session.send(memoryview(b'["run", 1, "import time; time.sleep(30)"]\n'))
            psutil.Process(session.pid).parent().kill()
            session.channel.settimeout(None)
            with contextlib.suppress(ConnectionError):
                replies.append(session.receive())

    replies = []
    with open_sandbox("linux") as sandbox, pytest.raises(UserError, match="was ended"):
        kill_the_server_during_a_cell(sandbox)
    assert not any(replies)
