"""From a download to submissions: list the files, tell whose they are, and choose the notebook."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from lib.errors import UserError
from lib.grading.intake.choosing import Chosen, choose
from lib.grading.intake.claims import Claims
from lib.grading.intake.history import History
from lib.grading.intake.listing import list_files, shared_depth
from lib.grading.intake.naming import Naming
from lib.grading.intake.plain import group_plain
from lib.grading.intake.reading import Reader
from lib.grading.intake.returning import give_back, recognise
from lib.grading.intake.roster import Roster
from lib.grading.lms import Gradebook
from lib.grading.record.model import Files, Person, Submission
from lib.questions import ProblemSet

__all__ = ["Arrivals", "Chosen", "Intake", "MemoryFiles"]


@dataclass(frozen=True)
class Arrivals:
    """Everyone, in the order of their labels; the keys of those in this download; and lines on
    the files that are nobody's work."""

    submissions: list[Submission]
    given: set[str]
    remarks: list[str]


class MemoryFiles:
    """A store of files for a run that keeps no record."""

    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def put(self, content: bytes) -> str:
        """Keep some bytes, and return their digest."""
        digest = hashlib.sha256(content).hexdigest()
        self._contents[digest] = content
        return digest

    def get(self, digest: str) -> bytes:
        """Return the bytes that have this digest."""
        return self._contents[digest]


class Intake:
    """The first step of grading one problem set. A gradebook, if there is one, is the roster."""

    def __init__(self, problems: ProblemSet, files: Files, gradebook: Gradebook | None) -> None:
        self._files = files
        self._reader = Reader(problems, files)
        self._naming = Naming((problems.name, problems.title))
        self._roster = Roster(gradebook, self._naming)

    def identify(self, inputs: list[Path], known: list[Submission], skip: set[Path]) -> Arrivals:
        """Add a download to what earlier calls returned, and match everyone to the roster.

        With no inputs, it only matches.
        """
        files = list_files(inputs, self._files, skip)
        if len(files) == 1 and files[0].unopened and inputs[0].is_file():
            raise UserError(f"{inputs[0]} {files[0].problem}. Download it again.")
        shared = shared_depth(files)
        claims = Claims(known, self._roster, self._naming, self._reader)
        named, loose, doubts = claims.sort(files, shared)
        groups, left_out = group_plain(loose, shared, self._naming, self._reader)
        plain = recognise(groups, doubts, known, self._roster, self._naming, self._reader)
        if inputs and not named and not plain:
            raise UserError(f"There are no submissions in {', '.join(map(str, inputs))}.")
        history = History(give_back(known, plain))
        given = history.add([*named, *plain])
        history.name_blackboard_students(self._roster.logins, self._naming.titles, self._files)
        submissions = self._roster.match(history.labelled())
        return Arrivals(
            sorted(submissions, key=lambda s: s.person.label.casefold()),
            given,
            left_out,
        )

    def choose(self, submission: Submission, preferred: str = "") -> Chosen:
        """Choose the notebook to grade, or take the one whose digest is ``preferred``."""
        return choose(submission, preferred, self._reader)

    def choose_folder(self, folder: Path) -> Chosen:
        """Take all that is in a folder for one student's, and choose their notebook."""
        depth = len(folder.absolute().parts) - 1
        files = sorted(list_files([folder], self._files, set()), key=lambda file: file.modified)
        uploads = tuple(file.upload(depth, file.parts[depth:]) for file in files if not file.hollow)
        return self.choose(Submission(Person("", ""), uploads))
