"""Which cells and names an answer depends on, going by the code alone. It guides only flags."""

import ast
import builtins
import difflib
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from lib.problem_sets.notebook import Cell, Notebook

_MAGIC = re.compile(r"(?m)^([ \t]*(?:\w+ *= *)?)(?:%%\w.*|%time +|%\w.*|!(?!=).*)")
_ALWAYS_THERE = {*dir(builtins), "math", "np", "problems", "mine", "student_id", "display"}


@dataclass(frozen=True)
class _Names:
    """The globals that a cell sets and uses. ``typed`` are those that it sets only to literals."""

    sets: set[str]
    uses: set[str] = field(default_factory=set)
    typed: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """The names whose values it changes in place."""


class Dependence:
    """Parses a notebook when it is first asked about, which the usual notebook never is."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook

    @cached_property
    def _names(self) -> dict[Cell, _Names]:
        return {cell: _names_in(cell.source) for cell in self._notebook.code}

    def is_typed_out(self, name: str) -> bool:
        """Say whether a variable is only ever set to a literal, and so is the same anywhere."""
        setting = [names for names in self._names.values() if name in names.sets | names.changes]
        return bool(setting) and all(name in names.typed for names in setting)

    def cells_behind(self, name: str) -> list[Cell]:
        """Return the cells that set a variable, those that set what they use, and so on."""
        found: dict[Cell, _Names] = {}
        wanted = {name}
        while more := {
            cell: names
            for cell, names in self._names.items()
            if cell not in found and wanted & (names.sets | names.changes)
        }:
            found |= more
            wanted = {used for names in more.values() for used in names.uses}
        return sorted(found, key=lambda cell: cell.number)

    def lacking(self, cell: Cell, *, own_count: bool) -> list[str]:
        """Return the names that a cell uses and no other sets, leaving out plain misspellings.

        ``own_count`` says whether what the cell itself sets is there in time.
        """
        others = [names for one, names in self._names.items() if own_count or one != cell]
        known = _ALWAYS_THERE.union(*(names.sets for names in others))
        lacking = self._names[cell].uses - known
        known |= set(re.findall(r"\w+", cell.source)) - lacking
        return sorted(name for name in lacking if not _is_misspelt(name, known))


def _is_misspelt(name: str, known: set[str]) -> bool:
    """``mth`` is a slip for ``math``, but ``eta2``, ``rates`` and ``S`` may be other names."""
    if len(name) < 3 or name[-1].isdigit():
        return False
    others = {other.lower() for other in known if other not in name and name not in other}
    return bool(difflib.get_close_matches(name.lower(), others, cutoff=0.8))


def _names_in(source: str) -> _Names:
    python = _MAGIC.sub(lambda found: found[1] + ("" if "%time " in found[0] else "id"), source)
    try:
        statements = ast.parse(python).body
        top = symtable.symtable(python, "cell", "exec")
        symbols = list(_globals(top))
        literal = [s for s in statements if isinstance(s, ast.Assign) and _is_literal(s.value)]
        rest = ast.unparse(ast.Module([s for s in statements if s not in literal], []))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _Names(set(re.findall(r"\w+", source)))  # it may have been meant to set any of them
    sets = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in symbols if s.is_referenced()}
    uses |= set(re.findall(r"(?m)^\s*(\w+) *[-+*/]=", python)) & sets
    unchecked = re.sub(r"problems\.check\(.*", "", rest)
    changed = set(re.findall(r"(?m)^\s*(\w+)(?:\[.*\] *[-+*/]?=|\.(?:append|extend)\()", unchecked))
    return _Names(sets, uses, sets - set(re.findall(r"\w+", unchecked)), changed & uses)


def _globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    is_top = table.get_type() == "module"
    yield from (symbol for symbol in table.get_symbols() if is_top or symbol.is_global())
    for child in table.get_children():
        yield from _globals(child)


def _is_literal(value: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(value))
