"""Take one notebook to its end, whatever its cells do, within the time for a whole notebook."""

import contextlib
import errno
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from lib.grading.execution import limits
from lib.grading.execution.run import Answer, Mishap, Run
from lib.grading.execution.sandbox import Sandbox
from lib.grading.execution.session import GARBLED, Cause, Failure, Session
from lib.problem_sets.notebook import Cell
from lib.questions.plain import FUNCTION, plain
from lib.questions.problem_set import STUDENT_ID
from lib.questions.variants import tidy_id

_SHARE_OF_TIME_LEFT = 1 / 4
_MOST_CHECKS = 5


@dataclass(frozen=True)
class Script:
    """All that a child is sent. ``calls`` has each function's parameters and cases, by group."""

    prelude: str
    staff_id: str
    cells: list[Cell]
    files: Mapping[str, bytes]
    names: list[str]
    calls: Mapping[str, Sequence[tuple[Sequence[str], Any]]]


class Unfinished(Exception):
    """A notebook could not be brought to its end. The message follows the words "The notebook"."""


class _Restart(Exception):
    pass


@dataclass(frozen=True)
class _Report:
    """A child's reply to "answer": the value, its cells, and each check's cell and value."""

    value: Any
    cells: tuple[int, ...]
    checks: list[tuple[int, Any]]


class Trial:
    """Runs scripts for one notebook. A step that has killed a child is never sent again."""

    def __init__(self, sandbox: Sandbox, timeout: float, deadline: float) -> None:
        self.sandbox, self.timeout, self.deadline = sandbox, timeout, deadline
        self.causes: set[Cause] = set()
        self._seconds = 0.0
        self._fatal: dict[object, Failure] = {}

    @property
    def repeatable(self) -> bool:
        """Whether the same would happen another time."""
        return not self.causes & {"limit", "crowding"}

    def run(self, script: Script) -> Run:
        """Run the cells in order, then read the answers, then call the functions.

        Once the answers are read they stand, and running out of time costs only the calls left.
        """
        run: Run | None = None
        outcomes: dict[tuple[str, int], list[Any] | Failure] = {}
        while True:
            try:
                with self._session(script) as session:
                    latest = self._read_answers(session, script)
                    run = run or latest
                    for name, index, request in _calls(script, run):
                        if (name, index) not in outcomes:
                            outcomes[name, index] = self._ask(session, (name, index), request, list)
                            run.muffled += _muffled(session, question=name)
                    run.caveats = session.caveats()
                    if not session.repeatable:
                        self.causes.add("limit")
            except _Restart:
                continue
            except Unfinished as cause:
                if not run:
                    raise
                skipped = Failure(f"was not called, because the notebook {cause}", "limit")
                for name, index, _ in _calls(script, run):
                    outcomes.setdefault((name, index), skipped)
            break
        for (name, _), outcome in outcomes.items():
            results = _results(_noted(outcome, run, question=name))
            answer = run.answers[name]
            run.answers[name] = replace(answer, calls=[*(answer.calls or ()), results])
        return run

    @contextlib.contextmanager
    def _session(self, script: Script) -> Iterator[Session]:
        if len(self._fatal) > limits.RESTARTS:
            raise Unfinished(f"ended Python more than {limits.RESTARTS} times")
        code = "\n".join(cell.source for cell in script.cells)
        try:
            with self.sandbox.session(code, script.files) as session:
                yield session
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            self.causes.add("crowding")
            raise Unfinished("could not start, because the temporary disk is full") from None

    def _read_answers(self, session: Session, script: Script) -> Run:
        """Run the cells and read the values. No hidden case has been sent, so none can show."""
        run = Run(id_from_staff=bool(script.staff_id))

        def ask(request: list[Any], shape: Any, cell: int = 0, question: str = "") -> Any:
            outcome = self._ask(session, (request[0], cell, question), request, shape)
            run.muffled += _muffled(session, cell, question)
            return _noted(outcome, run, cell, question)

        ask(["begin", script.prelude, script.staff_id], None)
        for cell in script.cells:
            ask(["run", cell.number, cell.source], None, cell=cell.number)
        numbers = {cell.number for cell in script.cells}
        for name in script.names:
            report = ask(["answer", name], _Report, question=name)
            if isinstance(report, Failure):
                report = _Report(None, (), [])
            cells = tuple(cell for cell in dict.fromkeys(report.cells) if cell in numbers)
            run.answers[name] = Answer(plain(report.value), cells)
            if checks := [check for check in report.checks[-_MOST_CHECKS:] if check[0] in numbers]:
                run.at_checks[name] = [Answer(plain(value), (cell,)) for cell, value in checks]
        if STUDENT_ID in run.answers:
            run.student_id = script.staff_id or tidy_id(run.answers[STUDENT_ID].value)
            ids = ask(["ids"], list[str])
            if not isinstance(ids, Failure):
                run.other_ids = sorted({tidy_id(plain(one)) for one in ids} - {run.student_id, ""})
        return run

    def _ask(self, session: Session, step: object, request: list[Any], shape: Any) -> Any:
        """Return a reply of the given type, or a failure. If it was fatal, start again."""
        if step in self._fatal:
            session.muffled = ()
            return self._fatal[step]
        whole, left = limits.notebook_seconds(self.timeout), self.deadline - time.monotonic()
        if self._seconds > whole or left < 0:
            self.causes.add("limit")
            limit = f"the limit of {whole:g} s" if left >= 0 else "the time limit"
            raise Unfinished(f"ran past {limit} for a whole notebook")
        before = session.seconds
        outcome = session.ask(request, self.timeout, left * _SHARE_OF_TIME_LEFT)
        self._seconds += session.seconds - before
        if not isinstance(outcome, Failure):
            try:
                return msgspec.convert(outcome, shape)
            except msgspec.ValidationError:
                outcome = GARBLED
        self.causes.add(outcome.cause)
        if outcome.fatal:
            self._fatal[step] = outcome
            raise _Restart
        return outcome


def _calls(script: Script, run: Run) -> Iterator[tuple[str, int, list[Any]]]:
    """Yield each function's name, the index of a group of its cases, and the request for it."""
    for name, answer in run.answers.items():
        if answer.value == FUNCTION:
            for index, group in enumerate(script.calls.get(name, ())):
                yield name, index, ["call", name, *group]


def _noted(outcome: Any, run: Run, cell: int = 0, question: str = "") -> Any:
    """Add an outcome to a run, if it is a failure."""
    if isinstance(outcome, Failure):
        run.mishaps.append(_mishap(outcome, cell, question))
    return outcome


def _muffled(session: Session, cell: int = 0, question: str = "") -> list[Mishap]:
    return [_mishap(failure, cell, question) for failure in session.muffled[:1]]


def _mishap(failure: Failure, cell: int, question: str) -> Mishap:
    """Outside a cell, leave out the notebook's own words, which could quote a hidden case."""
    return Mishap(failure if cell else replace(failure, message="", error=""), cell, question)


def _results(outcome: list[Any] | Failure) -> list[Any] | str:
    if isinstance(outcome, Failure):
        return outcome.summary
    results = plain(outcome)
    return results if isinstance(results, list) else "returned too much"
