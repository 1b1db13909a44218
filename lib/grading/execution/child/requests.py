"""Answer the parent's requests. Each is a line of JSON, and so is each reply.

| request                             | value in the reply                        |
|-------------------------------------|-------------------------------------------|
| ``["begin", prelude, staff_id]``    | none                                      |
| ``["run", number, source]``         | none                                      |
| ``["answer", name]``                | see ``Witness.report``                    |
| ``["ids"]``                         | the ids for which numbers were drawn      |
| ``["call", name, parameters, cases]`` | what the function returned on each case |

A reply has a ``value`` or an ``error``, and lists as ``muffled`` the failures that stopped nothing.
"""

import dis
import json
import random
import traceback
from typing import Any

import numpy as np

from lib.grading.execution.child import muffled, stand_ins
from lib.grading.execution.child.shell import make_shell
from lib.grading.execution.child.witness import Witness
from lib.questions.plain import call_each

_encode, _decode = json.JSONEncoder().encode, json.JSONDecoder().decode


class Child:
    """An interpreter for one notebook. Making it is the slow part, and can be done in advance."""

    def __init__(self) -> None:
        self.shell = make_shell()
        self.witness = Witness(self.shell.user_ns)
        muffled.install()
        stand_ins.install()

    def reply(self, line: str) -> str:
        """Carry out a request. The reply is in ASCII, with no newline."""
        try:
            return _encode({"value": self._do(_decode(line)), "muffled": _muffled(None)})
        except BaseException as error:
            return _encode({"error": _describe(error), "muffled": _muffled(error)})

    def _do(self, request: Any) -> Any:
        match request:
            case "begin", prelude, staff_id:
                random.seed(0)
                np.random.seed(0)  # noqa: NPY002 (a notebook that sets no seed gets one mark, always)
                self.witness.staff_id = staff_id
                exec(prelude, self.shell.user_ns)
                self.witness.note_assignments()
            case "run", number, source:
                self.witness.cell = number
                try:
                    self.shell.execute(source)
                finally:
                    self.witness.note_assignments()
            case "answer", name:
                return self.witness.report(name)
            case ("ids",):
                return self.witness.ids
            case "call", name, parameters, cases:
                return call_each(self.shell.user_ns[name], parameters, cases)
        return None


def _muffled(raised: BaseException | None) -> list[list[Any]]:
    return [_describe(error) for error in muffled.take(raised)]


def _describe(error: BaseException) -> list[Any]:
    """Return the built-in type, the name, the text, the line, and whether a cell raised it."""
    lines, deliberate, step = [], False, error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if in_cell := code.co_filename.startswith("<ipython"):
            lines.append(step.tb_lineno)
        deliberate = in_cell and dis.opname[code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
        step = step.tb_next
    if isinstance(error, SyntaxError):
        lines.append(error.lineno or 0)
        text = str(error.msg)
    else:
        text = traceback.format_exception_only(error)[0].partition(": ")[2].strip()
    # The parent may be an older Python, which lacks such private types as _IncompleteInputError.
    public = (kind for kind in type(error).__mro__ if not kind.__name__.startswith("_"))
    base = next(kind for kind in public if kind.__module__ == "builtins")
    return [base.__name__, type(error).__name__, text[:500], lines[0] if lines else 0, deliberate]
