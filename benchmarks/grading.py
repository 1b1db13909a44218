"""Grading, with isolation on, beside nbgrader and otter. Every grader's marks are checked."""

import csv
import json
import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import nbformat

from benchmarks.chapters import ROOT
from benchmarks.command import TOOLS, Cost, cost
from benchmarks.hosting import Host, serving
from benchmarks.made_up_class import filled, nbgrader_master, otter_master, work_of, write_download
from benchmarks.row import Row

CLASS, OTTER_SAMPLE = 300, 10


def rows(peers: Path) -> Iterator[Row]:
    """Measure one notebook, a class, and ten classes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = [(_ours(folder, 1).wall, _nbgrader(peers, folder, 1).wall) for _ in range(6)][1:]
        alone, theirs_alone = map(statistics.median, zip(*pairs, strict=True))
        yield Row("Grading 1 notebook", alone, "nbgrader", theirs_alone, "s", "3x")
        before = [_ours(folder, CLASS) for _ in range(3)]
        changed_mark, resubmission = _regrades(folder)
        theirs = _nbgrader(peers, folder, CLASS)
        # The machine's speed drifts in the minutes that nbgrader takes, so ours brackets it.
        runs = [*before, *(_ours(folder, CLASS) for _ in range(3))]
        ours = sorted(runs, key=lambda run: run.wall)[3]
        yield Row(f"Grading {CLASS} notebooks", ours.wall, "nbgrader", theirs.wall, "s", "50x")
        yield Row("The same, processor time", ours.cpu, "nbgrader", theirs.cpu, "s")
        otter = _otter(peers, folder) * CLASS / OTTER_SAMPLE
        yield Row("The same", ours.wall, f"otter, scaled from {OTTER_SAMPLE}", otter, "s")
        first = "the first run", statistics.median(run.wall for run in before)
        yield Row("Again, after one changed mark", changed_mark, *first, "s", "10x")
        yield Row("Again, after one resubmission", resubmission, *first, "s", "10x")
        portable = _portable(folder)
        what = f"Grading {CLASS} notebooks in the portable sandbox, without Matplotlib"
        yield Row(what, portable.wall, "nbgrader", theirs.wall, "s", "3x")
        for students in (CLASS, 10 * CLASS):
            _write_overrides(folder / "marks.csv", range(students))
            spent = _ours(folder, students, "--overrides", "marks.csv", watch=True)
            what = f"Grading {students:,} notebooks, with as many overrides"
            yield Row(what, spent.wall, "", 0, "s", "linear")
            yield Row("The same, peak memory", spent.memory, "", 0, "MB", "under 1,000")


def _check(grader: str, scores: dict[int, float], students: int) -> None:
    if scores != {student: work_of(student)[2] for student in range(students)}:
        raise RuntimeError(f"{grader} gave wrong marks: {scores}")


def _ours(folder: Path, students: int, *options: str, watch: bool = False) -> Cost:
    write_download(folder / "class.zip", students)
    shutil.rmtree(folder / "out", ignore_errors=True)
    return _grade(folder, students, *options, watch=watch)


def _portable(folder: Path) -> Cost:
    """Grade with an empty stand-in for Pyodide's distribution, so plotting calls do nothing."""
    with (
        serving(Host(Path(tempfile.mkdtemp(dir=folder)))) as distribution,
        mock.patch.dict(os.environ, REGRETBOOK_PYODIDE_URL=distribution.address),
    ):
        _ours(folder, 1, "--sandbox", "portable")  # the first run makes the image
        return _ours(folder, CLASS, "--sandbox", "portable")


def _grade(folder: Path, students: int, *options: str, watch: bool = False) -> Cost:
    arguments = "grade", ROOT / "solutions/check-1.ipynb", "class.zip", "--out", "out", *options
    spent = cost(TOOLS / "regretbook", *arguments, cwd=folder, watch=watch)
    table = csv.DictReader((folder / "out/grades.csv").read_text().splitlines())
    scores = {int(row["student"].split()[0][1:]): float(row["score"]) for row in table}
    _check("regretbook", scores, students)
    return spent


def _regrades(folder: Path) -> tuple[float, float]:
    """Grade the whole download again: the medians after a new mark, and after a new notebook."""
    marks, notebooks = [], []
    for student in range(5):
        _write_overrides(folder / "marks.csv", range(student + 1))
        marks.append(_grade(folder, CLASS, "--overrides", "marks.csv").wall)
    for student in range(5):
        write_download(folder / "class.zip", CLASS, resubmitted=range(10, 11 + student))
        notebooks.append(_grade(folder, CLASS).wall)
    return statistics.median(marks), statistics.median(notebooks)


def _write_overrides(path: Path, students: range) -> None:
    """Give each student, by id, the total that they have earned, so that it can be checked."""
    lines = [f"{n + 100},total,{work_of(n)[2]},I have checked this.\n" for n in students]
    path.write_text("student,question,score,comment\n" + "".join(lines))


def _nbgrader(peers: Path, folder: Path, students: int) -> Cost:
    course, nbgrader = Path(tempfile.mkdtemp(dir=folder)), peers.with_name("nbgrader")
    (course / "source/hw").mkdir(parents=True)
    nbformat.write(nbgrader_master(), course / "source/hw/hw.ipynb")
    cost(nbgrader, "generate_assignment", "hw", cwd=course)
    handout = nbformat.read(course / "release/hw/hw.ipynb", 4)
    for student in range(students):
        (course / f"submitted/{student}/hw").mkdir(parents=True)
        (course / f"submitted/{student}/hw/hw.ipynb").write_text(filled(handout, student))
    spent = cost(nbgrader, "autograde", "hw", cwd=course)
    cost(nbgrader, "export", cwd=course)
    table = csv.DictReader((course / "grades.csv").read_text().splitlines())
    _check("nbgrader", {int(row["student_id"]): float(row["score"]) for row in table}, students)
    return spent


def _otter(peers: Path, folder: Path) -> float:
    otter, seconds, scores = peers.with_name("otter"), 0.0, {}
    nbformat.write(otter_master(), folder / "hw.ipynb")
    cost(otter, "assign", "hw.ipynb", "dist", cwd=folder)
    handout = nbformat.read(folder / "dist/student/hw.ipynb", 4)
    [autograder] = folder.glob("dist/autograder/*.zip")
    for student in range(OTTER_SAMPLE):
        (folder / "hw.ipynb").write_text(filled(handout, student))
        seconds += cost(otter, "run", "-a", autograder, "hw.ipynb", cwd=folder).wall
        tests = json.loads((folder / "results.json").read_text())["tests"]
        scores[student] = sum(test.get("score", 0) for test in tests)
    _check("otter", scores, OTTER_SAMPLE)
    return seconds
