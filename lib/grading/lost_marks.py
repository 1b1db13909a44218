"""Find the reasons to think that a student who lost marks was right all the same.

A wrong answer, a blank and a student's own error are not among them: a long list gets ignored.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lib.grading.dependence import Dependence
from lib.grading.execution.run import Answer, Mishap, Run
from lib.grading.record.model import Doubt
from lib.grading.source_text import defining_cell, typed_ids
from lib.problem_sets.notebook import Cell, Notebook
from lib.questions.plain import as_text, plain
from lib.questions.problem_set import STUDENT_ID, question_names_in
from lib.questions.question import Question
from lib.questions.shown import value_shown_in
from lib.questions.variants import Numbers, tidy_id
from lib.questions.verdict import RIGHT, Verdict


@dataclass(frozen=True)
class Loss:
    """A question that did not get all its points."""

    question: Question
    numbers: Numbers
    verdict: Verdict
    answer: Answer

    def beaten_by(self, other: Answer) -> bool:
        """Say whether another answer would have earned more."""
        try:
            return self.question.mark(other.for_marking, self.numbers).credit > self.verdict.credit
        except Exception:  # the author's code, on an answer that does not count
            return False


def explain_losses(losses: list[Loss], notebook: Notebook, run: Run) -> list[Doubt]:
    """Return at most one doubt for each loss, and those that bear on all of them."""
    if not losses:
        return []
    doubts = [Doubt("Run differs from the student's", caveat) for caveat in run.caveats]
    cells = {cell.number: cell for cell in notebook.code}
    lost = {loss.question.name for loss in losses}
    suspect = [
        mishap
        for mishap in run.mishaps
        if (not mishap.question or mishap.question in lost)
        and _may_be_the_graders(mishap, cells.get(mishap.cell))
    ]
    if suspect:  # later failures tend to follow from the first
        doubts.append(_failed_here(suspect[0], cells.get(suspect[0].cell)))
    code = Dependence(notebook)
    if not doubts:
        doubts += _muffled(losses, run, code)
    if any(loss.question.given for loss in losses):
        doubts += _other_ids(notebook, run)
    for loss in losses:
        doubt = next(_reasons(loss, notebook, run), None)
        if not doubt and not suspect:
            doubt = _deleted_cell(loss, run, code)
        if doubt:
            doubts.append(replace(doubt, question=loss.question.name))
    return doubts


def cell_meant_for(name: str, notebook: Notebook, run: Run) -> Mishap | None:
    """Return the failure of a cell that would have set a variable, and did not get to."""
    failed = {mishap.cell: mishap for mishap in run.mishaps}
    answer = run.answers[name]
    set_in = answer.cells[0] if answer.cells and answer.value is not None else 0
    later = [cell for cell in notebook.code if cell.number in failed and cell.number > set_in]
    cell = defining_cell(Notebook(later), name)
    return failed[cell.number] if cell else None


def _may_be_the_graders(mishap: Mishap, cell: Cell | None) -> bool:
    """Go by how the cell ran for the student. Only if that is unknown, go by the kind of error."""
    if cell and cell.saved_error and cell.saved_error == mishap.failure.error:
        return False
    has_prompt = cell is not None and bool(re.search(r"\binput\(", cell.source))
    return _ran_for_the_student(cell) or has_prompt or mishap.failure.cause != "code"


def _ran_for_the_student(cell: Cell | None) -> bool:
    return cell is not None and cell.ran and not cell.saved_error


def _failed_here(mishap: Mishap, cell: Cell | None) -> Doubt:
    if mishap.failure.cause in ("limit", "crowding"):
        kind, lead = "Met a limit", "Marks may have been lost to a limit."
    elif _ran_for_the_student(cell):
        kind, lead = "Ran for the student, failed here", "A cell that ran for the student failed."
    else:
        kind, lead = "Failed here", "Marks may have been lost to something that the grader lacks."
    return Doubt(kind, f"{lead} {mishap.text[:200].rstrip('.')}.", mishap.question, mishap.cell)


def _muffled(losses: list[Loss], run: Run, code: Dependence) -> list[Doubt]:
    """Doubt the first failure that stopped nothing, if a lost answer could have felt it."""
    if not run.muffled:
        return []
    names = [loss.question.name for loss in losses]
    computed = {name for name in names if not code.is_typed_out(name)}
    for mishap in run.muffled:
        if mishap.question in computed or (computed and not mishap.question):
            text = f"The notebook went on after a failure. {mishap.text[:200].rstrip('.')}."
            return [Doubt("Went on after a failure", text, mishap.question, mishap.cell)]
    return []


def _deleted_cell(loss: Loss, run: Run, code: Dependence) -> Doubt | None:
    """Find a name that an answer needed and no cell sets, unless the student saw that error."""
    name = loss.question.name
    errors = [mishap for mishap in run.mishaps if mishap.failure.builtin == "NameError"]
    if not errors:
        return None
    messages = {mishap.cell: mishap.failure.message for mishap in errors}
    in_a_call = any(mishap.question == name for mishap in errors)
    unquoted = getattr(loss.question, "options", ())
    for cell in code.cells_behind(name):
        message = "" if cell.saved_error else messages.get(cell.number, "")
        lacking = [one for one in code.lacking(cell, own_count=False) if f"'{one}'" in message]
        if in_a_call and not cell.saved_error:
            lacking += code.lacking(cell, own_count=True)
        if lacking := [one for one in lacking if one not in unquoted]:
            text = f"{name} needs {lacking[0]}, which no cell sets. Was that cell deleted?"
            return Doubt("Needs a cell that is not there", text, cell=cell.number)
    return None


def _other_ids(notebook: Notebook, run: Run) -> list[Doubt]:
    shown = [tidy_id(cell.shown_id) for cell in notebook.code]
    typed = [] if run.id_from_staff else typed_ids(notebook)
    others = sorted({*run.other_ids, *shown, *typed} - {run.student_id, ""})
    if not others:
        return []
    listed = ", ".join(other[:40] for other in others[:3])
    text = f"It was marked for the {STUDENT_ID} {run.student_id}, but has numbers for {listed} too."
    return [Doubt("More than one student id", text)]


def _reasons(loss: Loss, notebook: Notebook, run: Run) -> Iterator[Doubt]:
    """Yield the doubts about one loss, the most telling first."""
    name, answer = loss.question.name, loss.answer
    for earlier in run.at_checks.get(name, []):
        if loss.beaten_by(earlier):
            check = earlier.cells[0]
            text = f"{name} was better at its check in cell {check} than at the notebook's end."
            yield Doubt("Answer changed after its check", text, cell=max((check, *answer.cells)))
    own_cell = answer.cells[0] if answer.cells else 0
    if name in run.in_saved_order and loss.beaten_by(run.in_saved_order[name]):
        text = f"{name} is better if the cells run in the order that the student likely used."
        yield Doubt("Cells ran in another order", text, cell=own_cell)
    if loss.verdict.outcome == "malformed":
        text = f"{name} is there, but could not be read."
        yield Doubt("Answer could not be read", text, cell=own_cell)
    if cell := _passed_check(loss, notebook):
        text = f"The saved check in cell {cell.number} shows that {name} did better than here."
        yield Doubt("Check passed for the student", text, cell=cell.number)
    if cell := _stale_numbers(loss, notebook):
        text = f"Cell {cell.number} shows other numbers than those for which {name} was marked."
        yield Doubt("Answered for other numbers", text, cell=cell.number)
    releases = [names for cell in notebook.code if (names := question_names_in(cell.source))]
    if releases and not any(name in names for names in releases):
        text = f"The notebook is from an earlier release, which had no {name}."
        yield Doubt("Earlier release", text)
    if loss.verdict.outcome == "unanswered" and (cell := _stray_answer(notebook, loss.question)):
        text = f"{name} is not set, but cell {cell.number} may answer it."
        yield Doubt("Answer in the wrong place", text, cell=cell.number)


def _passed_check(loss: Loss, notebook: Notebook) -> Cell | None:
    """Find a saved check that says more for an answer than the grader found."""
    name, calls = loss.question.name, loss.answer.calls
    never_returns = calls is not None and all(isinstance(group, str) for group in calls)
    for cell in notebook.code:
        if re.findall(r"""\.check\(["'](\w+)""", cell.source)[-1:] == [name] and (
            f"**{RIGHT.headline}**" in cell.saved_text
            or (never_returns and f"`{name}` passes the example" in cell.saved_text)
            or loss.beaten_by(Answer(value_shown_in(cell.saved_text)))
            or (loss.answer.value is None and f"`{name}` can be read" in cell.saved_text)
        ):
            return cell
    return None


def _stale_numbers(loss: Loss, notebook: Notebook) -> Cell | None:
    """Find numbers that were drawn for another id, or by another release of the question."""
    for cell in notebook.code:
        if cell.source.strip() == f"mine.{loss.question.name}":
            shown = dict(re.findall(r"(?m)^- `(\w+) = ([^`…]*?)(?: …)?`$", cell.saved_text))
            for name, value in loss.numbers.items():
                text = as_text(plain(value))[:100]
                if shown.get(name, text)[:100] != text:
                    return cell
    return None


def _stray_answer(notebook: Notebook, question: Question) -> Cell | None:
    """Find a cell that has an answer, but does not put it in the question's variable."""
    name, given = question.name, r" *=(?!=| *\.\.\.) *\S"
    in_text = re.compile(rf"\b{name}{given}|^def +{name}\(", re.IGNORECASE | re.MULTILINE)
    ways = [
        rf"^# *{name}{given}",  # in a comment
        rf"^(?!{name})(?i:{name}){given}|^def +(?!{name})(?i:{name})\(",  # in other capitals
        rf"""\.check\(["']{name}["'], *(?!{name}\b)\S""",  # in the check alone
        rf"^{name} *=.*\b(input|print)\(",  # typed at a prompt, or only printed
        rf"""^{name} *= *\.\.\.\s*#? *(-?\.?\d|["'](?!["']))""",  # after the placeholder
    ]
    in_code = re.compile("|".join(ways), re.MULTILINE)
    for cell in notebook.cells:
        is_prompt = cell.source.startswith(f"### {name} (") and question.handout() == cell.source
        if not is_prompt and (in_code if cell.kind == "code" else in_text).search(cell.source):
            return cell
    return None
