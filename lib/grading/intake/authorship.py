"""Tell whether two hand-ins of one name come from one author, by what no classmate has."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from lib.grading.intake.reading import Reader, Reading
from lib.grading.lms.names import is_notebook
from lib.grading.record.model import Submission, Upload
from lib.grading.source_text import defining_cell

# The ids that Jupyter and Colab give a new cell. Those of an exercise's own cells are words.
_RANDOM_ID = re.compile(r"[0-9a-f]{8}(-[-0-9a-f]{27})?|(?=.*[A-Z])(?=.*[a-z])[-\w]{12}")
_LONG_PHRASE, _LONG_CELL = 20, 150  # in characters
_RARE_CELLS, _LARGE_CLASS = 3, 10


class Authorship:
    """Compares new files with earlier ones. It reads the class only when first asked."""

    def __init__(self, known: list[Submission], reader: Reader) -> None:
        self._known, self._reader = known, reader

    def differs(self, new: Iterable[Upload], old: Submission) -> bool:
        """Whether they were run under different Colab accounts."""
        ours, theirs = self._accounts(new), self._accounts(old.uploads)
        return bool(ours and theirs) and not ours & theirs

    def is_same(self, new: list[Upload], old: Submission) -> bool:
        """Whether they have more in common than two students would by chance."""
        if notebooks_in(new) & notebooks_in(old.uploads):
            return True
        if old.person.key in self._named_by_id:
            return True
        only_old = {old.person.key}
        if any(self._with_trace.get(trace) == only_old for trace in self._traces(new)):
            return True
        rare = sum(self._with_cell.get(source) == only_old for source in self._cells(new))
        return rare >= _RARE_CELLS and len(self._known) >= _LARGE_CLASS

    @cached_property
    def _named_by_id(self) -> set[str]:
        """In a class where most names have a number of their own, those are logins or ids."""
        plain = [old.person for old in self._known if not old.person.system]
        numbers = {p.key: re.findall(r"\d+", " ".join((*p.folders, p.name))) for p in plain}
        own = {key for keys in _holders(numbers).values() if len(keys) == 1 for key in keys}
        return own if len(own) > max(len(plain) / 2, 2) else set()

    @cached_property
    def _with_trace(self) -> dict[str, set[str]]:
        return _holders({old.person.key: self._traces(old.uploads) for old in self._known})

    @cached_property
    def _with_cell(self) -> dict[str, set[str]]:
        return _holders({old.person.key: self._cells(old.uploads) for old in self._known})

    def _traces(self, uploads: Iterable[Upload]) -> Iterator[str]:
        """Yield the things of which one is enough."""
        yield from self._accounts(uploads)
        for reading in self._readings(uploads):
            yield from (cell.id for cell in reading.notebook.cells if _RANDOM_ID.fullmatch(cell.id))
            yield from _own_words(reading)

    def _cells(self, uploads: Iterable[Upload]) -> set[str]:
        return {c.source for reading in self._readings(uploads) for c in reading.notebook.cells}

    def _readings(self, uploads: Iterable[Upload]) -> list[Reading]:
        return [self._reader.read(digest) for digest in notebooks_in(uploads)]

    def _accounts(self, uploads: Iterable[Upload]) -> set[str]:
        return {one for digest in notebooks_in(uploads) for one in self._reader.accounts(digest)}


def notebooks_in(uploads: Iterable[Upload]) -> set[str]:
    """Return the digests of the notebooks among some files."""
    return {upload.digest for upload in uploads if upload.digest and is_notebook(upload.name)}


def _own_words(reading: Reading) -> list[str]:
    """Return the long answer cells, and the long comments and written lines in answers."""
    names = [question.name for question in reading.problems if not question.by_hand]
    code = [cell.source for name in names if (cell := defining_cell(reading.notebook, name))]
    phrases = [comment for source in code for comment in re.findall("#(.*)", source)]
    phrases += [line for cells in reading.written for text, _ in cells for line in text.split("\n")]
    texts = [source.strip() for source in code if len(source) >= _LONG_CELL]
    texts += [phrase for phrase in map(str.strip, phrases) if len(phrase) >= _LONG_PHRASE]
    handed_out = "\n".join(q.handout() + q.placeholder() for q in reading.problems)
    return [text for text in texts if text not in handed_out]


def _holders(things_by_key: Mapping[str, Iterable[str]]) -> dict[str, set[str]]:
    holders = defaultdict(set)
    for key, things in things_by_key.items():
        for thing in things:
            holders[thing].add(key)
    return holders
