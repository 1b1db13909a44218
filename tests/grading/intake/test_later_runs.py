"""A later download updates those who are in it, and nobody else."""

import json

import pytest

from tests.grading.intake.classes import FULL, Course, canvas_roster, dated_zip, flagged, work
from tests.notebooks import notebook

MOODLE = "Ann Lee_21_assignsubmission_file/hw.ipynb"


@pytest.mark.parametrize(
    ("pattern", "again", "label"),
    [
        ("s{0}_1{0}_90{0}_hw.ipynb", "s7_17_99999_hw-1.ipynb", "s7 (17)"),
        ("s{0}_1{0}_90{0}_hw.ipynb", "s7_LATE_17_99999_final.ipynb", "s7 (17)"),
        ("S{0}_{0}_assignsubmission_file/a.ipynb", "S7_7_assignsubmission_file/b.ipynb", "S7 (7)"),
        ("s{0}.ipynb", "s7.ipynb", "s7"),
        ("s{0}/hw.ipynb", "s7/hw.ipynb", "s7/hw"),
        ("stat_401_2023000{0}_hw.ipynb", "stat_401_20230007_hw.ipynb", "stat_401_20230007_hw"),
    ],
)
def test_one_resubmission_changes_one_row(tmp_path, pattern, again, label):
    course = Course(tmp_path)
    first = course.take({pattern.format(number): work(number) for number in range(1, 177)})
    second = course.take({again: FULL})
    assert [name for name in second if second[name] != first[name]] == [label]
    assert (len(second), flagged(second), course.graded(label)) == (176, [], FULL)
    assert course.arrivals.given == {first[label].person.key}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("quiz.ipynb", "quiz.ipynb"),
        ("ann/submission/hw.ipynb", "bob/submission/hw.ipynb"),
        ("stat_401_20231234_hw.ipynb", "stat_401_20235678_hw.ipynb"),
        ("regrets_401_20231234_hw.ipynb", "regrets_401_20235678_hw.ipynb"),
        ("ann_1_20231234_hw.ipynb", "bob_1_20235678_hw.ipynb"),
        ("Wei Li_13_assignsubmission_file/a.ipynb", "Wei Lin_13_assignsubmission_file/a.ipynb"),
        ("Ann Lee_13_assignsubmission_file/a.ipynb", "Group A_13_assignsubmission_file/a.ipynb"),
    ],
)
def test_a_newcomer_never_replaces_someone_with_a_like_name(tmp_path, first, second):
    course = Course(tmp_path)
    course.take({first: work(1)})
    rows = course.take({second: work(2)})
    assert {course.graded(label) for label in rows} == {work(1), work(2)}
    assert len(course.take({second: work(2)}, into="run2")) == 2


def test_a_namesake_in_another_section_is_kept_apart_and_flagged(tmp_path):
    course = Course(tmp_path)
    course.take({"ann.ipynb": work(1), "bob.ipynb": work(2)}, into="monday")
    rows = course.take({f"{n}.ipynb": work(n) for n in ("ann", "cy", "di")}, into="friday")
    assert (course.graded("ann"), flagged(rows)) == (work(1), ["friday/ann"])


def test_a_file_of_the_same_name_with_another_student_id_is_kept_apart(tmp_path):
    course = Course(tmp_path)
    course.take({"lee.ipynb": notebook("student_id = 'a1'", "q1 = 1")}, into="inbox")
    rows = course.take({"lee.ipynb": notebook("student_id = 'b2'", "q1 = 1")}, into="inbox")
    assert (len(rows), flagged(rows)) == (2, ["inbox/lee"])


def test_an_old_download_that_comes_last_replaces_nothing(tmp_path):
    course = Course(tmp_path)
    course.take({"all.zip": dated_zip({MOODLE: work("new")}, day=9)})
    rows = course.take({"all.zip": dated_zip({MOODLE: work("old")}, day=2)})
    assert (course.graded("Ann Lee (21)"), flagged(rows)) == (work("new"), ["Ann Lee (21)"])


def test_two_downloads_at_once_go_by_their_dates(tmp_path):
    course = Course(tmp_path)
    new, old = dated_zip({MOODLE: work("new")}, day=9), dated_zip({MOODLE: work("old")}, day=2)
    rows = course.take({"a.zip": new, "b.zip": old})
    assert (course.graded("Ann Lee (21)"), flagged(rows)) == (work("new"), [])


def test_a_student_who_goes_back_to_an_earlier_file_is_flagged(tmp_path):
    course = Course(tmp_path)
    for day, version in enumerate("aba", 1):
        rows = course.take({"all.zip": dated_zip({MOODLE: work(version)}, day)})
    assert flagged(rows) == ["Ann Lee (21)"]


def test_a_blind_participant_keeps_their_key_when_names_are_shown(tmp_path):
    course = Course(tmp_path)
    [blind] = course.take({MOODLE.replace("Ann Lee", "Participant"): FULL}).values()
    assert course.take({MOODLE: FULL})["Ann Lee (21)"].person.key == blind.person.key


def test_a_new_roster_is_matched_afresh(tmp_path):
    course = Course(tmp_path, canvas_roster(("Ng, Bo", 2, 22, "bn")))
    assert flagged(course.take({"leeann_1_900_hw.ipynb": FULL})) == ["leeann (1)"]
    course.roster = canvas_roster(("Lee, Ann", 1, 11, "al"))
    [row] = course.take_paths([]).values()
    assert (row.doubts, row.members[0].name) == ((), "Lee, Ann")


def test_files_of_anyones_name_that_are_saved_in_turn_to_one_place_stay_apart(tmp_path):
    course = Course(tmp_path)
    course.take({"quiz.ipynb": work(1)}, into="prof/Downloads")
    rows = course.take({"quiz.ipynb": work(2)}, into="prof/Downloads")
    assert {course.graded(label) for label in rows} == {work(1), work(2)}
    assert len(flagged(rows)) == 1


def edited(content, **changes):
    """Return a notebook whose last cell has these fields."""
    parsed = json.loads(content)
    parsed["cells"][-1] |= changes
    return json.dumps(parsed).encode()


def on_colab(content, account):
    return edited(content, metadata={"executionInfo": {"user": {"userId": account}}})


@pytest.mark.parametrize("name", ["ann.ipynb", "ann/hw.ipynb", "ann_2026.ipynb"])
@pytest.mark.parametrize("into", ["first", "second"])
def test_a_replacement_that_only_a_name_supports_is_flagged_and_can_be_undone(tmp_path, name, into):
    course = Course(tmp_path)
    first = course.take({name: work(1), "bob.ipynb": work(2)}, into="first")
    [ann] = set(first) - {"bob"}
    assert flagged(course.take({name: work(3)}, into=into)) == [ann]
    assert course.graded(ann) == work(3)
    rows = course.take({"ann_ng.ipynb": work(3)})
    assert {label: course.graded(label) for label in rows} == {
        ann: work(1),
        "ann_ng": work(3),
        "bob": work(2),
    }
    assert flagged(rows) == [ann]
    assert [doubt.kind for doubt in rows[ann].doubts] == ["Went back to an earlier file"]


def test_three_students_of_one_name_all_get_their_work_back(tmp_path):
    course = Course(tmp_path)
    for number in (1, 2, 3):
        course.take({"ann.ipynb": work(number)}, into="inbox")
    course.take({"ann_ng.ipynb": work(3)})
    rows = course.take({"ann_wu.ipynb": work(2)})
    assert [course.graded(label) for label in rows] == [work(1), work(3), work(2)]


@pytest.mark.parametrize(
    "with_a_trace",
    [
        lambda content: edited(content, id="3f9a01bc"),
        lambda content: edited(content, id="0c5e7d52-8f0a-4c1e-9a57-2b1f6d3e4a90"),
        lambda content: edited(content, id="Zk3_vQp9LmXa"),
        lambda content: on_colab(content, "0123"),
        lambda content: edited(content, source="q3 = 1  # since the weights sum to one"),
    ],
)
def test_a_trace_that_no_classmate_has_shows_a_resubmission(tmp_path, with_a_trace):
    for bob, due in [(work(2), []), (with_a_trace(work(2)), ["ann"])]:
        course = Course(tmp_path / str(len(due)))
        course.take({"ann.ipynb": with_a_trace(work(1)), "bob.ipynb": bob})
        rows = course.take({"ann.ipynb": with_a_trace(work(3))})
        assert (len(rows), flagged(rows), course.graded("ann")) == (2, due, with_a_trace(work(3)))


def test_what_every_exercise_has_shows_nothing(tmp_path):
    course = Course(tmp_path)
    course.take({"ann.ipynb": edited(work(1), id="check-q2_why")})
    assert flagged(course.take({"ann.ipynb": edited(work(3), id="check-q2_why")})) == ["ann"]


def test_in_a_large_class_a_few_rare_cells_show_a_resubmission(tmp_path):
    course, own = Course(tmp_path), ["a = 2", "b = a + 1", "print(b)"]
    course.take({f"{x}{x}x.ipynb": work(x) for x in "bcdefghij"} | {"ann.ipynb": work(1, *own)})
    assert flagged(course.take({"ann.ipynb": work(2, *own)})) == []


def test_a_file_of_the_same_name_from_another_colab_account_is_kept_apart(tmp_path):
    course = Course(tmp_path)
    course.take({"ann.ipynb": on_colab(work(1), "11")})
    rows = course.take({"ann.ipynb": on_colab(work(2), "22")})
    assert (len(rows), len(flagged(rows))) == (2, 1)
