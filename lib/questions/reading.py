"""Read numbers and letters as people give them."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from lib.questions.formula import evaluate
from lib.questions.plain import SET, TABLE, Plain
from lib.questions.verdict import Malformed

_FILLERS = {"and", "then", "option", "step"}
# A list is cut at the first of these that it has. With "0,5; 1" the comma is thus a decimal comma.
_SEPARATORS = [";", r"(?<!\\),(?!\d)|,(?=\d*\.)", r"(?<=\d)\s+(?=\d)", ",", r"\s+"]
_OUTSIDE_BRACKETS = r"(?![^(]*\))"
# "!a", "b < a", "a/b" and the range "a-c" say more than their letters do.
_NOT_A_LIST_OF_LETTERS = r"[!~¬<←≠=/]|\.\.|^\s*-|^\W*\w\s*[-–]\s*\w\W*$"


def as_array(answer: Plain) -> NDArray[np.float64]:
    """Return a number, or nested lists of numbers, as an array.

    >>> as_array(["79/200", "39.5%", ["0,395"]]).tolist()
    [0.395, 0.395, 0.395]
    """
    answer = without_labels(answer)
    if not isinstance(answer, list):
        return np.array(_number(answer))
    parts = [as_array(p) if isinstance(p, list | dict) else _number(p) for p in answer]
    if len({getattr(part, "shape", ()) for part in parts}) > 1:  # [np.array([a]), b] is [a, b]
        parts = [np.squeeze(part) for part in parts]
    try:
        return np.array(parts, dtype=float)
    except ValueError:
        raise Malformed("The rows have different lengths. Make them the same.") from None


def as_list(answer: Plain, *, several: bool = False) -> list[float]:
    """Return all the numbers in an answer, however they are nested.

    >>> as_list([[1, 2], 3]), as_list("[1/2, exp(0)]", several=True)
    ([1.0, 2.0, 3.0], [0.5, 1.0])
    """
    answer = without_labels(answer)
    if isinstance(answer, list):
        return [number for part in answer for number in as_list(part)]
    if isinstance(answer, str) and several:
        return [_number(part) for part in _split(answer.strip())]
    return [_number(answer)]


def _split(text: str) -> list[str]:
    if re.fullmatch(r"\[[^\[\]]*\]|\([^()]*\)", text):
        text = text[1:-1]
    for separator in _SEPARATORS:
        parts = re.split(f"(?:{separator}){_OUTSIDE_BRACKETS}", text)
        if len(parts) > 1:
            break
    return [part for part in parts if part.strip()]


def without_labels(answer: Plain) -> Plain:
    """Return the values of a table, or any other answer as it is."""
    return answer[TABLE] if isinstance(answer, dict) and TABLE in answer else answer


def _number(answer: Plain) -> float:
    if isinstance(answer, str):
        [value] = evaluate(answer)
        return value
    if isinstance(answer, bool) or not isinstance(answer, int | float):
        raise Malformed("A real number is needed here, such as `0.25` or `np.exp(-1)`.")
    return float(answer)


def as_letters(answer: Plain, options: Collection[str]) -> list[str]:
    """Return the letters in an answer, in the order given.

    >>> as_letters("(C), then a", "abc")
    ['c', 'a']
    """
    if isinstance(answer, dict):
        answer = answer.get(SET, answer.get(TABLE))
    parts = answer if isinstance(answer, list) else [answer]
    texts = [part for part in parts if isinstance(part, str)]
    text = unicodedata.normalize("NFKC", " ".join(texts)).lower()
    words = re.findall(r"\w+", text)
    letters = [letter for word in words if word not in _FILLERS for letter in word]
    only_letters = len(texts) == len(parts) and not re.search(_NOT_A_LIST_OF_LETTERS, text)
    if not (only_letters and letters and set(letters) <= set(options)):
        raise Malformed(f'Use the letters {min(options)} to {max(options)}, in quotes: `"a"`.')
    return letters
