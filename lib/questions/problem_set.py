"""A set of questions, as its author and its students meet it in a notebook."""

import base64
import functools
import inspect
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from lib.questions.plain import FUNCTION, plain
from lib.questions.question import KINDS, Question
from lib.questions.shown import NO_ID, Given, NoNumbers, Shown, show_value
from lib.questions.variants import VARIANTS, Draw, Numbers, tidy_id

FORMAT = 1
STUDENT_ID = "student_id"
HINT_AFTER, EXPLANATION_AFTER = 2, 3
"""The number of tries, not known to be right, after which each is shown."""
_LOADING = re.compile(r"""load_exercises\(\s*["']([\w.-]+)["'],\s*["']([\w+/=]+)["']""")


class ProblemSet:
    """Questions under one name. ``format`` is the version of the notebook format, now 1.

    ``files`` names the data files, beside the solution notebook, that students get too.
    """

    def __init__(
        self, name: str, title: str, *, format: int, intro: str = "", files: Sequence[str] = ()
    ) -> None:
        if format != FORMAT:
            raise ValueError(
                f"This problem set is in format {format!r}, and this regretbook reads format "
                f"{FORMAT}. Upgrade regretbook."
            )
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"{name!r} cannot name a file. Use a name such as 'homework-5'.")
        if isinstance(files, str | PurePath):
            raise ValueError(f"`files` is a list of names, like [{str(files)!r}].")
        self.name, self.title, self.intro = name, title, inspect.cleandoc(intro)
        self.files = [PurePath(file).as_posix() for file in files]
        self.questions: dict[str, Question] = {}
        self.replaced: set[str] = set()
        """The names that were added twice, as they are when an author runs a cell again."""
        self.public_cells: list[str] = []
        """The text of the author's own cells that students get. Loading a solution fills it."""
        self.student_id = ""
        """The id that was last passed to ``given``."""
        self._tries: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions.values())

    @property
    def personal(self) -> bool:
        """Whether students get numbers of their own."""
        return any(question.given for question in self)

    @property
    def points(self) -> float:
        """The full score."""
        return math.fsum(question.points for question in self)

    def add(self, question: Question) -> Shown:
        """Add a question, and show it as students will see it."""
        if question.same_numbers_as:
            question = self._with_shared_numbers(question)
        if question.name in self.questions:
            self.replaced.add(question.name)
        self.questions[question.name] = question
        if question.is_drill:
            question = question.worded(self.numbers(question, self.student_id))
        return Shown(question.statement())

    def _with_shared_numbers(self, question: Question) -> Question:
        source = self.questions.get(question.same_numbers_as)
        if not source or not source.given:
            raise ValueError(
                f"Question {question.name!r}: `same_numbers_as` must name an earlier question "
                "that has `given`."
            )
        question.require(
            question.practice == source.practice,
            "questions that share numbers must all be practice, or all be private",
        )
        question.require(
            all(source.given.get(name, draw) == draw for name, draw in question.given.items()),
            f"it draws one of the numbers of {source.name} in another way",
        )
        return replace(
            question,
            given={**source.given, **question.given},
            same_numbers_as=source.same_numbers_as or source.name,
        )

    def numbers(self, question: Question, student: str) -> Numbers:
        """Return a student's numbers for a question. ``student`` comes from ``tidy_id``."""
        if question.is_drill:  # it is published for some variants only, and the id picks one
            variant = Draw(0, VARIANTS - 1).value(self._seed(question, student))
            return self._draw(question, str(variant))
        return self._draw(question, student)

    def variants(self, question: Question) -> list[Numbers]:
        """Return each different set of numbers that a drill has. Other questions have none."""
        if not question.is_drill:
            return []
        drawn = (self._draw(question, str(variant)) for variant in range(VARIANTS))
        return list({json.dumps(plain(numbers)): numbers for numbers in drawn}.values())

    def _seed(self, question: Question, owner: str) -> str:
        return f"{self.name}/{question.same_numbers_as or question.name}/{owner}"

    def _draw(self, question: Question, owner: str) -> Numbers:
        seed = self._seed(question, owner)
        return {name: draw.value(f"{seed}/{name}") for name, draw in question.given.items()}

    def given(self, student_id: Any) -> "Mine":
        """Return a student's numbers: ``mine.q1`` shows those of q1, and ``mine.q1.S`` is one."""
        student = tidy_id(plain(student_id))
        if student != self.student_id:
            self._tries.clear()
        self.student_id = student
        return Mine(self, student)

    def check(self, name: str, value: Any) -> Shown:
        """Give feedback on an answer; after more tries, a hint and then the explanation."""
        question = self.questions[name]
        if question.key is not None and question.given and not self.student_id:
            return Shown(NO_ID)
        numbers = self.numbers(question, self.student_id)
        verdict = question.mark(question.collect(value), numbers)
        question = question.worded(numbers)
        if verdict.outcome in ("wrong", "unmarked"):
            self._tries[name] += 1
        tries, right = self._tries[name], verdict.outcome == "right"
        parts = [f"**{verdict.headline}**", *verdict.feedback]
        if verdict.outcome == "unmarked":
            if (answer := plain(value)) != FUNCTION:
                parts.append(show_value(answer))
            parts.append("That does not say whether it is right: it is marked after you hand in.")
        if question.hint and not right and tries >= HINT_AFTER:
            parts.append(f"**Hint.** {question.hint}")
        if question.explanation and (right or tries >= EXPLANATION_AFTER):
            parts.append(f"**Explanation.** {question.explanation}")
        return Shown("\n\n".join(parts))

    def pack(self, practice: bool = True) -> str:
        """Return what students may see, encoded so that a glance spoils no practice answer.

        Without ``practice`` it holds no key: of the practice questions, only drills' draws remain.
        """
        questions = [
            {"kind": type(q).__name__, **q.published(self.variants(q) if practice else [])}
            for q in self
            if practice or q.given or not q.practice
        ]
        data = {"format": FORMAT, "title": self.title, "files": self.files, "questions": questions}
        return base64.b64encode(json.dumps(data).encode()).decode()


class Mine:
    """A student's numbers, by question."""

    def __init__(self, problems: ProblemSet, student_id: str) -> None:
        self._problems, self.student_id = problems, student_id

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._problems.questions:
            raise AttributeError(f"There is no question {name!r}.")
        if not self.student_id:
            return NoNumbers(NO_ID)
        question = self._problems.questions[name]
        numbers = self._problems.numbers(question, self.student_id)
        prompt = question.worded(numbers).body() if question.is_drill else ""
        return Given(self.student_id, numbers, prompt)

    def __repr__(self) -> str:
        if not self.student_id:
            return "Type your id above, in quotes, and run this cell again."
        return (
            f"Your id is `{self.student_id}`. If you have changed it, your numbers have changed "
            "too: run all the cells below again."
        )

    _repr_markdown_ = __repr__


def load_exercises(name: str, packed: str) -> ProblemSet:
    """Return the problem set that ``pack`` wrote."""
    data = json.loads(base64.b64decode(packed))
    problems = ProblemSet(name, data["title"], format=data["format"], files=data.get("files", ()))
    for fields in data["questions"]:
        fields["given"] = {name: Draw(**draw) for name, draw in fields["given"].items()}
        question = KINDS[fields.pop("kind")](**fields)
        problems.questions[question.name] = question
    return problems


def names_in(source: str) -> set[str]:
    """Return the names of the problem sets that some code declares or loads."""
    calls = ("ProblemSet", "load_exercises")  # a pattern with a fixed start is found far sooner
    patterns = (call + r"""\(\s*["']([\w.-]+)["']""" for call in calls)
    return {name for pattern in patterns for name in re.findall(pattern, source)}


def exercises_in(source: str) -> ProblemSet:
    """Return the problem set in an exercise notebook's code, without running the code."""
    found = _LOADING.search(source)
    if not found:
        raise ValueError("This is not an exercise notebook. Write one with `regretbook release`.")
    return load_exercises(*found.groups())


@functools.lru_cache(maxsize=256)  # a whole class has the same first cell
def question_names_in(source: str) -> list[str] | None:
    """Return the questions that a student's code loads, or ``None`` if that cannot be told."""
    if not (found := _LOADING.search(source)):
        return None
    try:
        return [str(q["name"]) for q in json.loads(base64.b64decode(found[2]))["questions"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
