"""Stand-ins for what an honest notebook may use and no sandbox can offer.

They are conveniences and not guards: a notebook that goes round them meets the sandbox.
"""

import builtins
import getpass
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from lib.grading.execution.child import muffled

_MOST_PROMPTS = 100


def install() -> None:
    """Answer prompts, pretend to install packages, and offer Colab's module and folders."""
    prompts = iter(range(_MOST_PROMPTS))

    def press_enter(*_: object, **__: object) -> str:
        if next(prompts, None) is None:
            raise EOFError("nobody is there to type")
        return ""

    builtins.input = getpass.getpass = press_enter
    subprocess.run = _unless_installing(subprocess.run, subprocess.CompletedProcess([], 0, "", ""))
    subprocess.call = _unless_installing(subprocess.call, 0)
    os.system = _unless_installing(os.system, 0)
    os.chdir = _unless_on_colab(os.chdir)
    sys.meta_path.append(InertPackage("google.colab"))
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # n_jobs=-1 then gives the same results, in turn


def _unless_installing(run: Callable[..., Any], success: object) -> Any:
    def stand_in(*arguments: Any, **options: Any) -> Any:
        command = arguments[0] if arguments else options.get("args")
        if not muffled.INSTALLS.search(str(command)):
            return run(*arguments, **options)
        if not muffled.is_harmless(str(command)):  # the rest of its line is skipped with it
            muffled.note_command(command, "was skipped")
        return success

    return stand_in


def _unless_on_colab(change_folder: Callable[[Any], None]) -> Any:
    """Stay put, since the files that the student handed in are beside the notebook."""

    def stand_in(path: Any) -> None:
        if not re.match(r"/content(/|$)|(\./)?g?drive/My ?Drive", str(path)):
            change_folder(path)

    return stand_in


class Inert(ModuleType):
    """A module or an object on which every call succeeds and does nothing."""

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert(name)

    def __call__(self, *_: object, **__: object) -> "Inert":
        return self

    def __iter__(self) -> Iterator[object]:
        return iter(())


class InertPackage(MetaPathFinder, Loader):
    """Last on ``sys.meta_path``, it supplies a package that is not installed."""

    def __init__(self, name: str) -> None:
        self.name = name

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if f"{fullname}.".startswith(f"{self.name}.") or self.name.startswith(f"{fullname}."):
            return ModuleSpec(fullname, self, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Inert(spec.name) if spec.name.startswith(self.name) else ModuleType(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run."""
