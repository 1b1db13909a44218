"""The results folder: nothing is half-written or lost, and nobody else's file is touched."""

import errno
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from lib.errors import UserError
from lib.grading.record.store import STALE
from lib.grading.results import open_for_run
from tests.notebooks import COMMAND, QUIZ, RIGHT, contents, notebook, regretbook, rows_in, write

CLASS = {"ann.ipynb": notebook(*RIGHT), "bob.ipynb": notebook("q1 = 20.09", "q2 = 'a'")}
BETTER = {"bob.ipynb": notebook(*RIGHT)}


def reports(folder):
    return {p: c for p, c in contents(folder).items() if p.suffix in (".csv", ".html", ".zip")}


def has_started(temporary):
    """os.walk, unlike Path.glob, does not mind a folder that vanishes under it."""
    return any("started" in names for _, _, names in os.walk(temporary))


def test_names_and_answers_stay_text(course):
    hostile = notebook("q1 = '<script>alert(1)</script>'", "raise ValueError('<img src=x>')")
    rows = course.grade({"=SUM(1);@x.ipynb": hostile, "<b>old.ipynb": hostile})
    assert sorted(rows) == ["'=SUM(1);'@x", "<b>old"]
    pages = "".join(path.read_text(encoding="utf-8") for path in course.out.rglob("*.html"))
    assert "&lt;script&gt;alert(1)" in pages
    assert not [tag for tag in ("<script>alert", "<img src=x", "<b>old") if tag in pages]


def test_replaced_tables_and_edited_files_are_kept(course):
    course.grade(CLASS)
    first = (course.out / "grades.csv").read_bytes()
    write(course.out, {"feedback/mine.txt": "mine", "feedback/ann.html": "edited"})
    course.grade(BETTER)
    kept = {Path("grades.csv"): first, Path("feedback/ann.html"): b"edited"}
    assert contents(course.out / "earlier/1") == kept
    assert (course.out / "feedback/mine.txt").read_text() == "mine"
    course.grade(BETTER)
    assert not (course.out / "earlier/2").exists()
    assert not (course.out / STALE).exists()


def test_a_file_that_the_grader_did_not_write_is_never_replaced(course):
    write(course.out, {"grades.csv": "mine"})
    with pytest.raises(UserError, match="not written by regretbook"):
        course.grade(CLASS)
    assert contents(course.out) == {Path("grades.csv"): b"mine"}


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
def test_a_failure_while_writing_leaves_whole_files_that_say_they_are_old(
    course, monkeypatch, method
):
    course.grade(CLASS)
    before, real = reports(course.out), getattr(Path, method)

    def fail_at_the_last_file(path, argument):
        if path.name == "grades.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, argument)

    with monkeypatch.context() as patched:
        patched.setattr(Path, method, fail_at_the_last_file)
        with pytest.raises(OSError, match="No space"):
            course.grade(BETTER)
    assert (course.out / "grades.csv").read_bytes() == before[Path("grades.csv")]
    assert (course.out / STALE).exists()
    assert course.marks()["bob"][0] == "4"
    assert not (course.out / STALE).exists()


def test_two_runs_cannot_share_a_folder(course):
    with open_for_run(course.out), pytest.raises(UserError, match="Another run"):
        course.grade(CLASS)


def test_a_first_run_that_is_refused_leaves_no_folder(course):
    with pytest.raises(UserError, match="There are no submissions"):
        course.grade()
    assert not course.out.exists()


@pytest.mark.sandbox
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_a_run_changes_nothing(course, stop):
    course.grade(CLASS)
    slow = notebook("open('started', 'w').close()\nimport time\ntime.sleep(50)", *RIGHT)
    write(course.folder, {"in/slow.ipynb": slow, "tmp/.keep": ""})
    before = contents(course.folder)
    command = [COMMAND, "grade", "solution.ipynb", "in", "--out", "out"]
    environment = os.environ | {"TMPDIR": str(course.folder / "tmp")}
    with subprocess.Popen(command, cwd=course.folder, env=environment) as run:
        while run.poll() is None and not has_started(course.folder / "tmp"):
            time.sleep(0.05)
        run.send_signal(stop)
    assert run.returncode == 130
    assert contents(course.folder) == before


def test_results_inside_the_submissions_folder_are_not_graded(tmp_path):
    write(tmp_path, CLASS | {"key.ipynb": notebook(*QUIZ)})
    for _ in range(2):
        done = regretbook("grade", "key.ipynb", ".", "--out", "results", cwd=tmp_path)
        assert list(rows_in(tmp_path / "results")) == ["ann", "bob"], done.stderr
