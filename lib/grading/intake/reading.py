"""Parse each notebook once, and say what its text shows. That guides choices, never marks."""

import re
import threading
from dataclasses import dataclass
from functools import cached_property

from lib.errors import UserError
from lib.grading.record.model import Files
from lib.grading.source_text import defining_cell, typed_ids
from lib.problem_sets.notebook import Notebook, parse_notebook
from lib.problem_sets.written import answer_cells
from lib.questions import ProblemSet
from lib.questions.problem_set import names_in

_RUN = re.compile(r"""%run +(?:-\w+ +)*(?:["']([^"'\n]+)["']|(\S+))""")
_IMPORT = re.compile(r"^[ \t]*(?:import|from) +(\w+)", re.M)
_COLAB_ACCOUNT = re.compile(rb'"userId": *"(\d+)"')
_QUOTED_FILE = re.compile(r"""["']([^"'\n]{1,200}\.\w{1,8})["']""")


@dataclass(frozen=True)
class Reading:
    """A file read as a notebook. ``damage`` completes the words "The file ...", if it is none."""

    problems: ProblemSet
    notebook: Notebook
    damage: str = ""

    @cached_property
    def code(self) -> str:
        """All its code."""
        return "\n".join(cell.source for cell in self.notebook.code)

    @cached_property
    def declared(self) -> set[str]:
        """The problem sets that it says it is."""
        return names_in(self.code) or {self.notebook.problem_set} - {""}

    @cached_property
    def objection(self) -> str:
        """Why it cannot be graded as this problem set, or an empty string."""
        if self.damage:
            return self.damage
        if self.declared and self.problems.name not in self.declared:
            return f"is the problem set {min(self.declared)}, not {self.problems.name}"
        has_prose = any(question.by_hand for question in self.problems)
        cells = self.notebook.cells if has_prose else self.notebook.code
        names = re.compile(rf"\b({'|'.join(self.problems.questions)})\b")
        if any(names.search(cell.source) for cell in reversed(cells)):
            return ""
        if has_prose and self.declared:
            return ""
        return "has none of the answers' variables" if self.code else "has no code"

    @cached_property
    def written(self) -> list[list[tuple[str, str]]]:
        """The text and the pictures of each written answer that is not blank."""
        answers = filter(None, answer_cells(self.notebook, self.problems).values())
        return [[(cell.source, cell.attachments) for cell in cells] for cells in answers]

    @cached_property
    def answered(self) -> int:
        """How many questions seem to have an answer."""
        if self.objection:
            return 0
        names = [question.name for question in self.problems if not question.by_hand]
        return sum(1 for name in names if defining_cell(self.notebook, name)) + len(self.written)

    @cached_property
    def typed_id(self) -> str:
        """The first student id in it, or an empty string."""
        return next(iter(typed_ids(self.notebook)), "")

    @cached_property
    def runs(self) -> set[str]:
        """The names of the files that it runs with ``%run``, without their folders."""
        names = {"".join(found).rpartition("/")[2] for found in _RUN.findall(self.code)}
        return names | {f"{name}.py" for name in names}

    @cached_property
    def uses(self) -> set[str]:
        """The names of the files that it seems to run, import or open, without their folders."""
        modules = {f"{name}.py" for name in _IMPORT.findall(self.code)}
        opened = {name.rpartition("/")[2] for name in _QUOTED_FILE.findall(self.code)}
        return self.runs | modules | opened


class Reader:
    """Readings by digest. It is safe to use from several threads."""

    def __init__(self, problems: ProblemSet, files: Files) -> None:
        self._problems, self._files = problems, files
        self._readings: dict[str, Reading] = {}
        self._lock = threading.Lock()  # one notebook at a time, since it may be 100 MB

    def read(self, digest: str, problem: str = "") -> Reading:
        """Read a stored file. One that could not be stored has a ``problem`` and no digest."""
        if not digest:
            return Reading(self._problems, Notebook([]), problem or "cannot be read")
        with self._lock:
            if digest not in self._readings:
                self._readings[digest] = self._parse(self._files.get(digest))
            return self._readings[digest]

    def accounts(self, digest: str) -> set[str]:
        """Return the Colab accounts under which a stored notebook's cells were run."""
        return set(map(bytes.decode, _COLAB_ACCOUNT.findall(self._files.get(digest))))

    def _parse(self, content: bytes) -> Reading:
        try:
            return Reading(self._problems, parse_notebook(content))
        except UserError as error:
            return Reading(self._problems, Notebook([]), str(error))
