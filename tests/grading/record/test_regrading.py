"""Later runs into one folder keep what is there, and run only what has changed."""

import sqlite3

import pytest

from lib.errors import UserError
from lib.grading import batch
from lib.grading.record.decisions import Slot, Text
from lib.grading.reports.folder import publish
from tests.notebooks import OWN_NUMBERS, QUIZ, RIGHT, notebook, rows_in

CLASS = {"ann.ipynb": notebook(*RIGHT), "bob.ipynb": notebook("q1 = 20.09", "q2 = 'a'")}
EXPORT = "Student,ID,Section,Quiz (7)\n Points Possible,,,8\nAnn,1,A,\nBob,2,A,\nCy,3,A,\n"


def test_a_resubmission_updates_one_student_and_keeps_the_rest(course):
    course.grade(CLASS)
    marks = course.marks({"bob.ipynb": notebook(*RIGHT[:3])})
    assert marks == {"ann": ("4", "graded"), "bob": ("3", "needs-review")}  # by its name alone
    assert "kept from earlier runs: 1;" in course.said
    assert "sandbox: 1." in course.said


def test_a_dropped_student_leaves_and_returns_with_their_marks(course):
    course.grade(CLASS, overrides={"mine.csv": "student,question,score\nbob,q1,1\n"})
    (course.folder / "mine.csv").unlink()
    batch.drop(course.out, ["BOB"], None)
    assert list(rows_in(course.out)) == ["ann"]
    assert not list(course.out.glob("feedback/bob*"))
    assert course.marks(CLASS)["bob"] == ("1", "graded")


def test_a_corrected_key_marks_everyone_again_without_running_them(course):
    course.grade(CLASS)
    corrected = [
        cell.replace('key="b"', 'key="a"').replace('{"a": "Not', '{"b": "Not') for cell in QUIZ
    ]
    corrected[corrected.index("q2 = 'b'")] = "q2 = 'a'"
    assert course.marks(solution=corrected) == {"ann": ("3", "graded"), "bob": ("1", "graded")}
    assert "sandbox: 0." in course.said


@pytest.mark.parametrize(
    "change",
    [{"timeout": 30}, {"solution": [cell.replace("(3,)", "(5,)") for cell in QUIZ]}],
    ids=["limit", "hidden case"],
)
def test_everyone_is_run_again_if_the_run_would_differ(course, change):
    course.grade(CLASS)
    course.grade(CLASS, **change)
    assert "sandbox: 2." in course.said


def test_a_notebook_that_met_a_limit_is_run_again(course):
    course.grade(CLASS | {"cy.ipynb": notebook("while True: pass", *RIGHT)}, timeout=1.0)
    course.grade()
    assert "sandbox: 1." in course.said


def test_a_changed_helper_file_runs_its_notebook_again(course):
    def handed_in(value):
        work = notebook("from helper import q1", *RIGHT[1:])
        return {"ann_1_7_quiz.ipynb": work, f"ann_1_{value}0_helper.py": f"q1 = 0.0498 * {value}"}

    assert course.marks(handed_in(1)) == {"ann (1)": ("4", "graded")}
    assert course.marks(handed_in(2))["ann (1)"][0] == "3"


def test_the_gradebook_is_filled_afresh_without_the_flag(course):
    course.grade({"ann_1_7_quiz.ipynb": CLASS["ann.ipynb"]}, gradebook=EXPORT)
    (course.folder / "export.csv").unlink()
    rows = course.grade({"bob_2_8_quiz.ipynb": notebook(*RIGHT[:1])})
    filled = EXPORT.replace("1,A,", "1,A,8").replace("2,A,", "2,A,2")
    assert (course.out / "gradebook.csv").read_text() == filled
    assert [row["full name"] for row in rows.values()] == ["Ann", "Bob"]


def test_two_problem_sets_share_a_folder_and_keep_their_own_marks(course):
    course.grade(CLASS, overrides={"mine.csv": "student,question,score\nbob,q1,0.5\n"})
    other = [QUIZ[0].replace("'quiz'", "'other'"), *QUIZ[1:]]
    assert course.marks({"bob.ipynb": CLASS["bob.ipynb"]}, solution=other) == {
        "bob": ("0", "graded")
    }
    assert course.marks() == {"ann": ("4", "graded"), "bob": ("0.5", "graded")}


def test_thirds_add_up_to_a_whole(course):
    thirds = [cell.replace("key=", "points=1/3, key=") for cell in QUIZ[:7]] + QUIZ[7:]
    row = course.grade(CLASS, solution=thirds)["ann"]
    assert (row["score"], row["max_score"], row["q1"]) == ("2", "2", "0.3333")


def test_an_id_from_staff_is_used_at_the_next_run_and_flagged_until_then(course):
    work = {"ann.ipynb": notebook(*RIGHT, "q5 = 19.0")}  # 2 * 9.5, for the id s102
    assert course.marks(work, solution=OWN_NUMBERS) == {"ann": ("", "needs-review")}
    with course.record() as record:
        [key] = record.sheet("quiz").works
        record.decide("quiz", Slot("id", key), Text("s102"), marker="Kim")
        publish(record, "quiz")
    assert "Run regretbook grade again" in rows_in(course.out)["ann"]["note"]
    batch.regrade(course.out, "quiz", jobs=1)
    assert rows_in(course.out)["ann"]["score"] == "6"


def test_a_record_from_a_later_release_or_a_damaged_one_is_refused(course):
    course.grade(CLASS)
    database = sqlite3.connect(course.out / "record.sqlite")
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(UserError, match="later regretbook"):
        course.grade()
    (course.out / "record.sqlite").write_text("not a database")
    with pytest.raises(UserError, match=r"record\.sqlite cannot be used"):
        course.grade()
    assert (course.out / "record.sqlite").read_text() == "not a database"


def test_a_choice_between_notebooks_holds_until_the_student_hands_in_again(course):
    two = {"ann_1_7_quiz.ipynb": notebook(*RIGHT), "ann_1_8_old.ipynb": notebook(*RIGHT[:1])}
    assert course.marks(two, gradebook=EXPORT)["ann (1)"][0] == "4"
    with course.record() as record:
        [(key, work)] = record.sheet("quiz").works.items()
        [other] = [upload for upload in work.submission.uploads if upload.name == "old.ipynb"]
        record.decide("quiz", Slot("notebook", key), Text(other.digest), marker="Kim")
    assert course.marks(two)["ann (1)"] == ("1", "graded")
    assert course.marks({"ann_1_9_quiz.ipynb": notebook(*RIGHT, "1")})["ann (1)"] == ("4", "graded")
