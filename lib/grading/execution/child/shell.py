"""Run cells as Jupyter does, with nothing to display on and nothing to install from."""

import ast
import contextlib
import fnmatch
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from lib.grading.execution.child import muffled

_ASSIGNMENT_OR_METHOD = re.compile(r"\w+(?: *=|\.\w)")
_SHELL_CELL = re.compile(r"\s*%%(?:script +)?(?:ba)?sh\b.*\n((?s:.*))")


class Shell(InteractiveShell):
    """IPython for one notebook."""

    _shown_error: BaseException | None = None

    def execute(self, source: str) -> None:
        """Run a cell. Raise its error, even one that ``%%capture`` or ``%run`` only shows."""
        self._shown_error = None
        result = self.run_cell(source, store_history=True)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # as Jupyter does after each cell
        if self._shown_error is not None:
            raise self._shown_error
        result.raise_error()
        if script := _SHELL_CELL.match(source):
            muffled.note_script(script[1])

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Keep the first error, for the parent."""
        if self._shown_error is None:
            self._shown_error = sys.exception()

    showsyntaxerror = showindentationerror = showtraceback

    def enable_gui(self, gui: str | None = None) -> None:
        """There are no windows."""

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        self.user_ns["_exit_code"] = subprocess.call(self.var_expand(cmd, depth=1), shell=True)

    def safe_execfile_ipy(self, fname: Any, *args: Any, **kwargs: Any) -> None:
        """Serve ``%run helper.ipynb`` without nbformat, which is slow and which Pyodide lacks."""
        content = Path(fname).read_bytes()
        if Path(fname).suffix == ".ipynb":
            cells = json.loads(content)["cells"]
            sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        else:
            sources = [content.decode()]
        for source in sources:
            self.run_cell(source, silent=True).raise_error()

    def transform_cell(self, raw_cell: str) -> str:
        """Skip IPython's slow tokeniser for plain Python, unless it may be a magic with no %."""
        if "\n" in raw_cell.strip() or _ASSIGNMENT_OR_METHOD.match(raw_cell):
            with contextlib.suppress(SyntaxError, ValueError):
                ast.parse(raw_cell)
                return raw_cell
        return str(InteractiveShell.transform_cell(self, raw_cell))

    def _tee(self, channel: str) -> Any:
        return contextlib.nullcontext()  # IPython would keep all printed text in memory


class _Store(dict[str, Any]):
    """What ``%cd`` and ``%store`` would keep in the user's profile."""

    def keys(self, pattern: str = "*") -> Any:
        return fnmatch.filter(self, pattern)


class _KeepAnswers(ast.NodeTransformer):
    """Make a placeholder, ``q1 = ...``, leave alone an answer that is there already."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        for statement in node.body:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is ...:
                    statement.value = ast.parse(f"globals().get({name!r}, ...)", mode="eval").body
        return node


def make_shell() -> Shell:
    """Return a shell that has run nothing."""
    config = Config(HistoryManager={"enabled": False}, InteractiveShell={"colors": "nocolor"})
    shell = Shell.instance(config=config)
    shell.db = _Store()
    shell.display_formatter.format = lambda *_, **__: ({}, {})  # type: ignore[method-assign,union-attr]
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(lambda line: None, magic_name=installer)
    shell.run_line_magic("load_ext", "storemagic")
    shell.ast_transformers.extend([_KeepAnswers(), muffled.WatchHandlers()])
    shell.run_cell("pass")  # pays IPython's first-use costs once for all
    return shell
