"""Evaluate arithmetic that was given as text, such as "e^S log M". No code is run.

The page's formula.js has the same grammar, and one table of cases tests both.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence

from lib.questions.notation import GREEK, plain_text
from lib.questions.verdict import Malformed

_CONSTANTS = {"e": math.e, "pi": math.pi, "π": math.pi, "inf": math.inf}
_OF_ONE = "exp expm1 log log1p sqrt sin cos tan sinh cosh tanh atanh floor ceil"
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in _OF_ONE.split()},
    **{"ln": math.log, "abs": abs, "min": min, "max": max, "pow": math.pow},
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_UNREADABLE = "That text is not a formula. Write it like `0.25`, `1/3` or `2*exp(-1)`."
_AMBIGUOUS = "That could be read in two ways. Add brackets, as in `1/(2*e)` or `(1/2)*e`."


def evaluate(text: str, cases: Sequence[Mapping[str, float]] = ({},)) -> list[float]:
    """Return a formula's value in each case, or NaN where it has none. It must have some.

    >>> evaluate("2 r²", [{"r": 1}, {"r": 3}])
    [2.0, 18.0]
    """
    label, formula = plain_text(text)
    if label in _with_greek(cases[0]):
        raise Malformed("Give one value or formula, with no equation.")
    try:
        values = [_Reader(formula, _with_greek(case)).whole() for case in cases]
    except RecursionError:
        raise Malformed("That is nested too deeply.") from None
    if all(math.isnan(value) for value in values):
        raise Malformed("That has no value. Look for `1/0`, `log(-1)` or a huge power.")
    return values


def _with_greek(variables: Mapping[str, float]) -> dict[str, float]:
    """Let the variable eta be written η."""
    return {GREEK.get(name, name): value for name, value in variables.items()} | dict(variables)


def _compute(rule: Callable[..., float], *arguments: float) -> float:
    """Apply a rule. The result is NaN if it has no value there, or meets an infinity."""
    try:
        value = float(rule(*arguments))
    except (ArithmeticError, ValueError):
        return math.nan
    return value if all(map(math.isfinite, [value, *arguments])) else math.nan


class _Reader:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, text: str, variables: Mapping[str, float]) -> None:
        self.values = _CONSTANTS | dict(variables)
        # Longest first, so that "Slog" is S times log, and "exp" is not e times something.
        names = sorted([*self.values, *_FUNCTIONS, "frac", "root"], key=len, reverse=True)
        by_lower_case = {name.lower(): name for name in names}
        pattern = rf"(\s*)({_NUMBER}|{'|'.join(names)}|\S)"
        self.tokens = [
            (word if word in names else by_lower_case.get(word.lower(), word), bool(space))
            for space, word in re.findall(pattern, text, re.IGNORECASE)
        ]
        self.last, self.in_bars = "", False

    @property
    def next(self) -> str:
        return self.tokens[0][0] if self.tokens else ""

    def take(self, token: str) -> bool:
        if not self.tokens or self.next != token:
            return False
        self.last, _ = self.tokens.pop(0)
        return True

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise Malformed(_UNREADABLE)

    def factor_follows(self) -> bool:
        """Say whether what comes next is multiplied with no sign, as the S of 2S is."""
        opens = self.next in (*_CLOSERS, "frac", "root") or (self.next == "|" and not self.in_bars)
        return opens or self.next in self.values or self.next in _FUNCTIONS

    def whole(self) -> float:
        value = self.sum()
        if self.tokens:
            raise Malformed(_UNREADABLE)
        return value

    def sum(self) -> float:
        value = self.product()
        while self.take("+") or self.take("-"):
            rule = operator.add if self.last == "+" else operator.sub
            value = _compute(rule, value, self.product())
        return value

    def product(self) -> float:
        value = self.power()
        while True:
            if self.take("/"):
                value = _compute(operator.truediv, value, self.power())
                if self.factor_follows():  # 1/2n
                    raise Malformed(_AMBIGUOUS)
            elif self.take("*") or self.factor_follows():
                value = _compute(operator.mul, value, self.power())
            else:
                return value

    def power(self) -> float:
        if self.take("-"):
            return -self.power()
        if self.take("+"):
            return self.power()
        value = self.atom()
        if self.take("%"):
            if self.factor_follows():  # Python's remainder
                raise Malformed(_UNREADABLE)
            return _compute(operator.truediv, value, 100)
        if self.take("^"):
            signed = self.next == "-"
            value = _compute(math.pow, value, self.power())
            if self.factor_follows() and self.next not in _FUNCTIONS:
                _, spaced = self.tokens[0]
                if signed or not (spaced or self.last in _CLOSERS.values()):  # e^-2 S, e^2S
                    raise Malformed(_AMBIGUOUS)
        return value

    def bracketed(self, most: float = 1) -> list[float]:
        closer, outside = _CLOSERS[self.next], self.in_bars
        self.take(self.next)
        self.in_bars = False
        parts = [self.sum()]
        while len(parts) < most and self.take(","):
            parts.append(self.sum())
        self.expect(closer)
        self.in_bars = outside
        return parts

    def atom(self) -> float:
        if self.next in _CLOSERS:
            return self.bracketed()[0]
        token = self.next
        self.expect(token)
        if re.fullmatch(_NUMBER, token):
            return float(token) if math.isfinite(float(token)) else math.nan
        if token in self.values:
            return float(self.values[token])
        if token == "|":
            outside, self.in_bars = self.in_bars, True
            value = self.sum()
            self.expect("|")
            self.in_bars = outside
            return _compute(abs, value)
        if token == "frac":
            return _compute(operator.truediv, self.atom(), self.atom())
        if token == "root":
            return _compute(lambda n, x: math.pow(x, 1 / n), self.atom(), self.atom())
        if token in _FUNCTIONS:
            return self.call(token)
        raise Malformed(_UNREADABLE)

    def call(self, name: str) -> float:
        base = [self.atom()] if name == "log" and self.take("_") else []
        fewest, most = {"min": (2, math.inf), "max": (2, math.inf), "pow": (2, 2)}.get(name, (1, 1))
        if self.next in _CLOSERS:
            arguments = self.bracketed(most)
        else:
            arguments = [self.power()]
            # By custom a function ends a logarithm, but only another root ends a root.
            ended = self.next == name or (name in ("log", "ln") and self.next in _FUNCTIONS)
            if self.factor_follows() and not ended:  # log 2n, √2 log M
                raise Malformed(_AMBIGUOUS)
            if name == "exp" and self.next in ("*", "/"):  # exp -S/2
                raise Malformed(_AMBIGUOUS)
        if len(arguments) < fewest:
            raise Malformed(_UNREADABLE)
        return _compute(_FUNCTIONS[name], *arguments, *base)
