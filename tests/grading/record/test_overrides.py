"""Nothing that an instructor wrote is ignored or guessed at."""

import io

import openpyxl
import pytest

from lib.errors import UserError
from lib.grading.record.decisions import Slot
from tests.notebooks import OWN_NUMBERS, RIGHT, contents, notebook

HEADER = "student,question,score,comment\n"
WRONG = notebook("q1 = 20.09", "q2 = 'a'")
CLASS = {"ann.ipynb": notebook(*RIGHT), "bob.ipynb": WRONG, "cy.pdf": b"%PDF"}


def test_marks_outlive_regrades_and_go_with_their_row(course):
    table = HEADER + "bob,q1,0.5,Nearly <i>\ncy,total,3,On paper\n"
    marked = {"ann": ("4", "graded"), "bob": ("0.5", "graded"), "cy": ("3", "graded")}
    assert course.marks(CLASS, overrides={"mine.csv": table}) == marked
    assert course.marks(CLASS) == marked
    page = (course.out / "feedback/bob.html").read_text(encoding="utf-8")
    assert "Nearly &lt;i&gt;" in page
    assert "Mind the sign." in page
    course.file("mine.csv", HEADER + "bob,q1,0.5,Nearly <i>\n")
    assert course.marks() == marked | {"cy": ("", "needs-review")}
    assert "no overrides file has them any more: the total of cy." in course.said


def test_files_add_up_in_one_run_and_across_runs(course):
    first = {"a.csv": HEADER + "bob,q1,1,\n", "b.csv": HEADER + "bob,q2,1,\nbob,q1,1,\n"}
    assert course.marks(CLASS, overrides=first)["bob"][0] == "2"
    assert course.marks(overrides={"c.csv": HEADER + "bob,q3,1,\n"})["bob"][0] == "3"
    course.file("b.csv", HEADER)
    assert course.marks()["bob"][0] == "2"


def test_a_file_that_is_gone_keeps_its_marks_until_another_takes_over(course):
    course.grade(CLASS, overrides={"a.csv": HEADER + "bob,q1,1,\nbob,q2,1,\n"})
    (course.folder / "a.csv").unlink()
    assert course.marks()["bob"][0] == "2"
    assert "is gone. Its marks are kept" in course.said
    assert course.marks(overrides={"b.csv": HEADER + "bob,q1,0.5,\n"})["bob"][0] == "1.5"


def test_what_is_refused_is_named_and_changes_nothing(course):
    course.grade(CLASS, overrides={"a.csv": HEADER + "bob,q1,1,\n"})
    before = contents(course.out)
    for table, message in {
        HEADER + "bob,q1,0.5,": r"a\.csv, line 2, and .*b\.csv, line 2, disagree on q1 of bob",
        "student,problem,score\nann,q1,1": "'problem' is not a known column",
        "student,question,new score\nann,q1,1": "'new score' is not a known column",
        "student,q1\nann,1": "'q1' is a column, but goes in a row",
        "student,question,score,mark\nann,q1,1,0": "'score' and 'mark' mean the same",
        "student,score\nann,1": "a score, but no question",
        HEADER + "ann,,1,": "a score, but no question",
        HEADER + "zed,q1,1,": "'zed' is neither among the submissions",
        HEADER + "ann,q9,1,": "'q9' is none of q1, q2, q3, q4, total",
        HEADER + "ann,q1,40,": "not between 0 and 1",
        HEADER + "ann,total,-1,": "use the column adjustment",
        HEADER + "ann,q1,3/4,": "not a number",
        HEADER + "ann,q1,0,5,good": "too many cells",
        HEADER + "ann,q1,1,\nann,q1,0,": "line 3: an earlier row, on line 2",
        "student,adjustment\nann,a bit": "not an adjustment",
        "student,question,adjustment\nann,q1,-1": "for the whole set",
        "student,adjustment\nall late,10%": "would add to late work",
        "ann,q1,0,\n" + HEADER + "cy,total,1,": "line 1: this row is above the header",
        "student,partner\nann,Ann": "this very student",
    }.items():
        with pytest.raises(UserError, match=message):
            course.grade({"dan.ipynb": WRONG}, overrides={"b.csv": table})
        assert contents(course.out) == before


def test_a_file_cannot_overrule_the_page_but_the_page_can_overrule_a_file(course):
    course.grade(CLASS, overrides={"a.csv": HEADER + "bob,q1,1,\n"})
    with course.record() as record:
        [bob] = [row for row in record.sheet("quiz").rows if row.label == "bob"]
        mark = bob.manual_mark("q1", points=0.25)
        record.decide("quiz", Slot("mark", bob.key, "q1"), mark, marker="Kim")
    assert course.marks()["bob"][0] == "0.25"
    assert "in place of its lines 2" in course.said
    with pytest.raises(UserError, match="line 2: Kim has set q1 of bob in the review page"):
        course.grade(overrides={"a.csv": HEADER + "bob,q1,0.5,\n"})


def test_a_changed_answer_raises_a_doubt_that_a_row_for_the_total_clears(course):
    table = HEADER + "bob,q1,0.5,\n"
    own = "q1 = 20.09  # a comment that shows whose it is"
    course.grade(CLASS | {"bob.ipynb": notebook(own)}, overrides={"a.csv": table})
    elsewhere = {"bob.ipynb": notebook(own, "q2 = 'b'")}
    assert course.marks(elsewhere)["bob"] == ("1.5", "graded")
    bob = course.grade({"bob.ipynb": notebook(*RIGHT)})["bob"]
    assert (bob["score"], bob["status"]) == ("3.5", "needs-review")
    assert "The answer to q1 has changed" in bob["note"]
    stands = {"a.csv": table + "bob,total,,The mark stands.\n"}
    assert course.marks(overrides=stands)["bob"] == ("3.5", "graded")
    assert course.marks({"bob.ipynb": notebook("q1 = 7")})["bob"] == ("0.5", "needs-review")


def test_a_mark_for_one_question_leaves_other_doubts(course):
    twin = notebook("student_id = 's102'", "q1 = 20.09", "q5 = 19")
    table = {"a.csv": HEADER + "ann,q1,0.5,\n"}
    rows = course.grade(
        {"ann.ipynb": twin, "bob.ipynb": twin}, solution=OWN_NUMBERS, overrides=table
    )
    assert (rows["ann"]["score"], rows["ann"]["status"]) == ("2.5", "needs-review")
    assert "s102 is also used by bob" in rows["ann"]["note"]


def test_a_file_reads_alike_however_it_was_saved(course):
    text = "Student, Question ,SCORE,Comment\nBOB,Q1,0.5,Très bien\n cy ,Total,3,\n"
    course.grade(CLASS)
    for saved in [
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("cp1252"),
        text.replace(",", "\t").encode("utf-16"),
        text.replace(",", ";").replace("0.5", "0,5").encode(),
        f"Marks for 2027\n,,\n{text}\n,,,\n".encode(),
    ]:
        course.grade(overrides={"a.csv": HEADER})
        marks = course.marks(overrides={"a.csv": saved})
        assert (marks["bob"], marks["cy"]) == (("0.5", "graded"), ("3", "graded"))
        assert "Très bien" in (course.out / "feedback/bob.html").read_text(encoding="utf-8")


def test_one_file_may_have_the_score_and_another_the_comment(course):
    files = {"a.csv": HEADER + "bob,q1,0.5,\n", "b.csv": HEADER + "bob,q1,,Nearly there\n"}
    assert course.marks(CLASS, overrides=files)["bob"][0] == "0.5"
    assert "Nearly there" in (course.out / "feedback/bob.html").read_text(encoding="utf-8")
    course.file("a.csv", HEADER)
    assert course.marks()["bob"][0] == "0"


def workbook(adjustment, number_format="General"):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["student", "adjustment"])
    book.active.append(["ann", adjustment])
    book.active["B2"].number_format = number_format
    book.save(buffer)
    return {"marks.xlsx": buffer.getvalue()}


def test_a_workbooks_cell_means_what_the_spreadsheet_shows(course):
    assert course.marks(CLASS, overrides=workbook(-0.1, "0%"))["ann"][0] == "3.6"
    assert course.marks(overrides=workbook(-0.1))["ann"][0] == "3.9"
    with pytest.raises(UserError, match="the formula in B2 has no saved result"):
        course.grade(overrides=workbook("=-1/2"))
