"""Notice the failures that do not stop a cell: errors that it catches, and commands that fail.

Either may leave a wrong answer behind, in a notebook that was right on the student's machine.
"""

import ast
import builtins
import functools
import os
import re
import subprocess
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

_MOST = 20
_HOOK = "__note_failure__"
INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|uv|apt|apt-get)\b.*\b(install|add|update)\b")
_ONLY_PRINTS = (
    r"(ls|pwd|cat|head|tail|wc|echo|grep|which|whoami|date|df|du|free|lscpu|uname|nvidia-smi"
    r"|\S+ --version|pip3? (list|show|freeze))( [^>`]*)?"
)
_HARMLESS = re.compile(rf"|#.*|.*{INSTALLS.pattern}.*|{_ONLY_PRINTS}")
_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|>&|&>|\\\n|[^;|&\n])+""")
_UNCHECKED = re.compile(r"""(?:"[^"]*"|'[^']*'|\\\n|[^;|\n])+""")  # "&&" passes a failure on
_GO_BETWEENS = {"IPython", "asyncio", "lib", "os", "subprocess", "threading"}

_errors: dict[object, BaseException] = {}
_processes: list["subprocess.Popen[Any]"] = []


class CommandError(OSError):
    """A command failed, or may have. It is never raised."""


def take(raised: BaseException | None) -> list[BaseException]:
    """Return the failures since the last call, but for the error that ended the request."""
    for process in _processes:
        if process.returncode is None:
            note_command(process.args, "was not waited for, and may have failed")
        elif process.returncode:
            note_command(process.args, f"failed with status {process.returncode}")
    errors = [error for error in _errors.values() if error is not raised]
    _errors.clear()
    _processes.clear()
    return [] if isinstance(raised, subprocess.CalledProcessError) else errors


def is_harmless(script: str) -> bool:
    """Say whether a shell script only prints or installs, so that no answer can depend on it."""
    return all(_HARMLESS.fullmatch(command.strip()) for command in _COMMAND.findall(script))


def note_command(command: object, fate: str) -> None:
    """Note a command that may not have done its work."""
    text = _text(command).strip()
    _note(CommandError(f"{text[:80]!r} {fate}"), text)


def note_script(script: str) -> None:
    """Note a script of several commands. Its status is the last one's, and hides the others'."""
    before_the_last = _UNCHECKED.findall(script.strip())[:-1]
    if not all(map(is_harmless, before_the_last)):
        note_command(script, "may have failed part of the way")


def _note(error: BaseException, place: object) -> None:
    if len(_errors) < _MOST:
        _errors.setdefault(place, error)


def _note_current_error() -> None:
    if error := sys.exception():
        _note(error, (type(error), sys._getframe(1).f_lineno))


def _text(command: object) -> str:
    return " ".join(map(str, command)) if isinstance(command, list | tuple) else str(command)


class WatchHandlers(ast.NodeTransformer):
    """Have each ``try`` and ``with`` note an error on its way to being handled."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.expr):  # it has no statements, and walking it takes time
            return node
        self.generic_visit(node)
        if isinstance(node, ast.Try | ast.TryStar | ast.With):
            watch: Any = ast.parse(f"try: pass\nexcept Exception: {_HOOK}(); raise").body[0]
            for part in ast.walk(watch):
                ast.copy_location(part, node)
            watch.body, node.body = node.body, [watch]
        return node


def install() -> None:
    """Watch the two ways of starting a command, which ``!``, ``%%bash`` and the rest all use."""
    setattr(builtins, _HOOK, _note_current_error)
    os.system = _watching_system(os.system)
    subprocess.Popen.__init__ = _watching_popen(subprocess.Popen.__init__)  # type: ignore[method-assign]


def _watching_system(system: Callable[[Any], int]) -> Any:
    @functools.wraps(system)
    def watched(command: Any) -> int:
        status = system(command)
        if not is_harmless(str(command)) and _is_for_the_notebook():
            if status:
                note_command(command, f"failed with status {status >> 8 or status}")
            note_script(str(command))
        return status

    return watched


def _watching_popen(start: Callable[..., None]) -> Any:
    @functools.wraps(start)
    def watched(process: "subprocess.Popen[Any]", args: Any, *more: Any, **options: Any) -> None:
        is_read = options.get("stdout") is not None
        if (not is_read and is_harmless(_text(args))) or not _is_for_the_notebook():
            return start(process, args, *more, **options)
        try:
            start(process, args, *more, **options)
        except OSError as error:
            _note(error, _text(args))
            raise
        _processes.append(process)
        if options.get("shell"):
            note_script(_text(args))
        return None

    return watched


def _is_for_the_notebook() -> bool:
    """Leave out a library's own commands, such as Matplotlib's search for fonts."""
    frame: FrameType | None = sys._getframe()
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in _GO_BETWEENS:
        frame = frame.f_back
    file = frame.f_code.co_filename if frame else ""
    return not re.search(r"[/-]packages/|/lib/python", file)
