"""What running a notebook gave. No key has touched it, so it can be stored and marked again."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec

from lib.grading.execution.session import Failure
from lib.questions.function import Calls


@dataclass(frozen=True)
class Answer:
    """A variable's value as plain data, and the cells that made it, its own cell first.

    For a function, ``calls`` has what each group of cases gave: results, or a few words on why not.
    """

    value: Any = None
    cells: tuple[int, ...] = ()
    calls: list[list[Any] | str] | None = None

    @property
    def for_marking(self) -> Any:
        """The answer as ``Question.mark`` takes it."""
        return self.value if self.calls is None else Calls(self.calls)


@dataclass(frozen=True)
class Mishap:
    """A failure in a cell, or else in reading or calling the answer to a question."""

    failure: Failure
    cell: int = 0
    question: str = ""

    @property
    def place(self) -> str:
        """Where it happened, as the start of a sentence."""
        return f"Cell {self.cell}" if self.cell else self.question or "Loading the questions"

    @property
    def text(self) -> str:
        """What happened, in words that the student may see."""
        if self.failure.message:
            return f"{self.place}: {self.failure.message}"
        return f"{self.place} {self.failure.summary}."


@dataclass
class Run:
    """A notebook's answers by name, and the evidence on whether they are what the student saw."""

    answers: dict[str, Answer] = field(default_factory=dict)
    at_checks: dict[str, list[Answer]] = field(default_factory=dict)
    """What an answer was at each check after which it changed. Its one cell is the check's."""
    in_saved_order: dict[str, Answer] = field(default_factory=dict)
    """The answers when the cells run in the order of their execution counts, if that differs."""
    student_id: str = ""
    id_from_staff: bool = False
    other_ids: list[str] = field(default_factory=list)
    """Any other ids for which the notebook drew numbers."""
    mishaps: list[Mishap] = field(default_factory=list)
    muffled: list[Mishap] = field(default_factory=list)
    """Failures that stopped nothing: commands, and caught errors that may be the machine's."""
    caveats: list[str] = field(default_factory=list)
    """Sentences for staff, on how this run differs from the student's without having failed."""
    unfinished: str = ""
    """Why there are no answers at all, in words that follow "The notebook"."""
    repeatable: bool = True
    """False if it met a limit, or lacked something that may be there next time."""

    def to_json(self) -> str:
        """Return the run as text. Unlike strict JSON, it keeps infinities and NaN."""
        return json.dumps(msgspec.to_builtins(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Return the run that ``to_json`` wrote."""
        return msgspec.convert(json.loads(text), cls)
