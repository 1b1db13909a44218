"""An answer is read in whatever form it is given, or is said to be unreadable."""

import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy

from lib.questions import Function, Number
from lib.questions.formula import evaluate
from lib.questions.plain import plain
from lib.questions.reading import as_letters
from lib.questions.verdict import Malformed
from tests.questions.typed_answers import READABLE, UNREADABLE, VARIABLES


def verdict(question, value):
    return question.mark(question.collect(value))


@pytest.mark.parametrize("text", READABLE)
def test_a_formula_is_read_as_it_was_meant(text):
    assert evaluate(text, [VARIABLES]) == [pytest.approx(READABLE[text], rel=1e-12)]


@pytest.mark.parametrize("text", [*UNREADABLE, "(" * 149 + "1" + ")" * 150], ids=lambda t: t[:30])
def test_nothing_is_dropped_or_guessed(text):
    with pytest.raises(Malformed):
        evaluate(text, [VARIABLES])


class Tensor:
    """Like PyTorch's, when it records gradients."""

    shape = ()

    def size(self):
        return self.shape

    def tolist(self):
        return 0.25

    def __array__(self):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")


class BareTensor:
    def size(self):
        return (1,)

    def __array__(self, dtype=None, copy=None):
        return np.array([0.25])


@pytest.mark.parametrize(
    "value",
    [
        *(0.25 + 0j, np.sqrt(0.0625 + 0j), np.array([0.25 + 0j]), Tensor(), BareTensor(), "2^-2"),
        *(sympy.Rational(1, 4), sympy.exp(-1.3863), sympy.pi / 12.566, sympy.Matrix([0.25])),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_number_is_right_in_any_wrapping(value):
    assert verdict(Number("q", "?", key=0.25), value).outcome == "right"


@pytest.mark.parametrize(
    "value",
    [
        *([np.array([1.0]), 2], (np.array([[1]]), [2]), {"a": 1, "b": 2}.values()),
        *(pd.Series({"a": 1, "b": 2}), "exp(0), sqrt(4)", "(1, 2)", "[3 - 2; 1 + 1]"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_list_is_right_however_it_is_nested(value):
    assert verdict(Number("q", "?", key=[1, 2], length=2), value).outcome == "right"


@pytest.mark.parametrize(
    ("value", "outcome"),
    [
        *((value, "unanswered") for value in (" ", "...", [..., ...])),
        *((value, "malformed") for value in (1 + 2j, "1/0", [1, ...], {"q": 1}, iter([1]), b"1")),
        (sympy.Symbol("x") + 1, "malformed"),
        (sympy.Id, "malformed"),
        ("exp(1)", "wrong"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_blank_unreadable_and_wrong_are_told_apart(value, outcome):
    assert verdict(Number("q", "?", key=1), value).outcome == outcome


def returning(key):
    return Function("q", "?", parameters=["x"], key=lambda x: key, example=(1,), cases=[(2,)])


TABLE = pd.DataFrame({"low": [1.0, 2.0], "high": [3.0, 4.0]}, index=["a", "b"])
COUNTS = pd.Series({1: 7, -1: 3})


@pytest.mark.parametrize(
    ("key", "got", "outcome"),
    [
        (TABLE, TABLE[["high", "low"]], "right"),
        (TABLE, TABLE.loc[["b", "a"], ["high", "low"]], "right"),
        (TABLE, TABLE.reset_index(drop=True), "right"),
        (TABLE, TABLE.to_numpy(), "right"),
        (TABLE, TABLE.set_axis(["high", "low"], axis=1), "wrong"),
        (TABLE, TABLE.set_axis(["b", "a"]), "wrong"),
        (TABLE, TABLE.set_axis(["x", "y"], axis=1), "wrong"),
        (TABLE, TABLE[["low"]], "wrong"),
        (TABLE.assign(name=["x", "y"]), TABLE.assign(name=["x", "y"]).iloc[:, ::-1], "right"),
        (COUNTS, COUNTS.sort_index(), "right"),
        (COUNTS, {-1: 3, 1: 7}, "right"),
        (COUNTS, pd.Series({-1: 7, 1: 3}), "wrong"),
        (pd.Series([7, 3]), pd.Series({1: 3, 0: 7}), "right"),
        (pd.Series([7, 3]), pd.Series({1: 7, 0: 3}), "wrong"),
        ([1.0, 2.0], TABLE["low"], "right"),
        ((1.0, np.array([2.0, 3.0])), [1, (2, 3)], "right"),
        ((1.0, np.array([2.0, 3.0])), (1, [2, 4]), "wrong"),
        ((True, 0.5), (np.True_, 0.5), "right"),
        ((True, 0.5), (False, 0.5), "wrong"),
        ({"a": 1, "b": [2]}, {"b": [2], "a": 1}, "right"),
        ([1.0, 2.0], [np.array([1.0]), 2.0], "right"),
        ([1.0, 2.0], iter([1.0, 2.0]), "malformed"),
        (1.0, None, "wrong"),
    ],
)
def test_a_result_is_compared_part_by_part_and_by_its_labels(key, got, outcome):
    question = returning(key)
    assert question.faults({}) == []
    assert verdict(question, lambda x: got).outcome == outcome


@pytest.mark.parametrize("key", [math.nan, None, object()], ids=["nan", "none", "object"])
def test_a_key_that_cannot_be_compared_is_a_fault(key):
    assert "cannot be compared" in returning(key).faults({})[0]


def test_plain_data_stays_as_it_is():
    assert plain(plain(TABLE)) == plain(TABLE)


def test_a_practice_formula_may_be_text_as_on_the_page():
    cases = [(1.0,), (3.0,)]
    question = Function(
        "q", "?", parameters=["r"], key=lambda r: 4 * r**2, cases=cases, practice=True
    )
    outcomes = [verdict(question, text).outcome for text in ("4r²", "4r", "sqrt(r - 2)", "4x^2")]
    assert outcomes == ["right", "wrong", "wrong", "malformed"]


def test_a_student_needs_only_numpy():
    script = (
        "import sys; before = set(sys.modules); import lib.questions\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before}"
        " - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name for name in loaded if not name.startswith("_")} == {"lib", "numpy"}


@pytest.mark.parametrize(
    "text", ["(1/2,3/2)", "[0.5,1.5]", "0,5 1,5", "0,5; 1,5", "0,5, 1,5", "[min(1, 0.5), 3/2]"]
)
def test_a_typed_list_is_cut_between_its_numbers(text):
    assert verdict(Number("q", "?", key=[0.5, 1.5], length=2), text).outcome == "right"


@pytest.mark.parametrize("text", ["a-c", "a – c", "a..c", "!a", "-a", "c < a", "a/c", "a != c"])
def test_a_sign_that_changes_what_letters_mean_is_not_dropped(text):
    with pytest.raises(Malformed):
        as_letters(text, "abc")
