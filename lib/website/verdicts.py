"""Mark in advance everything that a reader can enter, so that the page only looks verdicts up."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from lib.questions import Choice, Choices, Function, Number, Order, notation
from lib.questions.comparing import ROUNDING_NOISE, Window, window
from lib.questions.markup import to_html
from lib.questions.problem_set import EXPLANATION_AFTER, HINT_AFTER
from lib.questions.question import Question
from lib.questions.reading import as_list
from lib.questions.verdict import Verdict, wrong


def entry_of(question: Question) -> str:
    """Say how a question is answered on a page. An empty string means that it needs a notebook."""
    match question:
        case Question(practice=False):
            return ""
        case Number(length=1) | Function(is_formula=True):
            return "formula"
        case Choice():
            return "choice"
        case Choices():
            return "choices"
        case Order():
            return "order"
    return ""


def prepared(variants: Sequence[Question]) -> dict[str, Any]:
    """Return a table for each wording of a question. Each text is a place in one pool of HTML."""
    pool: dict[str, int] = {}

    def place(markdown: str) -> int:
        return pool.setdefault(markdown, len(pool))

    def short(verdict: Verdict) -> list[object]:
        return [verdict.outcome, *map(place, (f"**{verdict.headline}**", *verdict.feedback))]

    tables = []
    for question in variants:
        texts = {"hint": question.hint, "explanation": question.explanation}
        helps = [
            {"kind": kind, "text": place(f"**{kind.title()}.** {text}")}
            for kind, text in texts.items()
            if text
        ]
        prompt = place(str(question.prompt))
        tables.append(_verdicts(question, short) | {"prompt": prompt, "helps": helps})
    return {
        "tables": tables,
        "pool": [to_html(markdown) for markdown in pool],
        "helpAfter": {"hint": HINT_AFTER, "explanation": EXPLANATION_AFTER},
    }


def notation_tables() -> dict[str, Any]:
    """Return the tables by which the notebook reads a formula, for the page to read it by."""
    return {
        "mostCharacters": notation.MOST_CHARACTERS,
        "greek": notation.GREEK,
        "beforeNormalising": _for_javascript(notation.BEFORE_NORMALISING),
        "rewrites": _for_javascript(notation.REWRITES),
        "label": notation.LABEL,
        "refusals": notation.REFUSALS,
        "afterRefusals": _for_javascript(notation.AFTER_REFUSALS),
    }


def _for_javascript(rewrites: list[tuple[str, str]]) -> list[tuple[str, str]]:
    escapes = {r"\g<0>": "$&", r"\1": "$1", r"\2": "$2", r"\3": "$3", "\\\\": "\\"}
    escape = re.compile("|".join(map(re.escape, escapes)))
    return [(old, escape.sub(lambda found: escapes[found[0]], new)) for old, new in rewrites]


def _verdicts(question: Question, short: Callable[[Verdict], list[object]]) -> dict[str, Any]:
    match question:
        case Number():
            return {
                "parameters": [],
                "cases": [[]],
                "rules": [[_ends(windows), short(v)] for windows, v in question.rules({})],
                "otherwise": short(question.otherwise),
            }
        case Function():
            [cases] = question.groups.values()
            return {
                "parameters": question.parameters,
                "cases": cases,
                "rules": [[_ends(windows), short(v)] for windows, v in _formula_rules(question)],
                "otherwise": short(wrong("That is not the formula. Check each step.")),
            }
        case Order():
            return {"letters": {key: short(v) for key, v in _order_verdicts(question).items()}}
        case Choice() | Choices():
            sizes = range(1, len(question.options) + 1) if isinstance(question, Choices) else [1]
            picks = ("".join(c) for n in sizes for c in itertools.combinations(question.options, n))
            return {"letters": {pick: short(question.mark(pick)) for pick in picks}}
    raise TypeError(f"A {type(question).__name__} cannot be answered on a page.")


def _formula_rules(question: Function) -> list[tuple[list[Window], Verdict]]:
    """List the results of the key and of each known wrong formula, with their verdicts."""
    known = [question.key_calls, *(calls for calls, _ in question.wrong_calls)]
    return [
        ([window(x, question.digits, ROUNDING_NOISE) for x in as_list(got)], question.mark(calls))
        for calls in known
        if isinstance(got := calls.groups[0], list)
    ]


def _ends(windows: list[Window]) -> list[list[float | str]]:
    """Spell out an infinite end, which JSON cannot hold."""
    spelled = {math.inf: "Infinity", -math.inf: "-Infinity"}
    return [[spelled.get(end, end) for end in ends] for ends in windows]


def _order_verdicts(question: Order) -> dict[str, Verdict]:
    """Walk the sound beginnings of the proof. What comes next depends only on the set of steps.

    The key "ac>b" is the verdict on taking step b after a and c; "ac" is the verdict on stopping.
    """
    verdicts: dict[str, Verdict] = {}
    waiting: list[list[str]] = [[]]
    while waiting:
        begun = waiting.pop()
        done = "".join(sorted(begun))
        if done in verdicts:
            continue
        verdicts[done] = question.mark(begun)
        for step in sorted(set(question.options) - set(begun)):
            if verdict := question.misstep(begun, step):
                verdicts[f"{done}>{step}"] = verdict
            else:
                waiting.append([*begun, step])
    return verdicts
