"""Make the child before the snapshot is taken, and carry on from there in each process.

| request beyond the child's          | value in the reply |
|-------------------------------------|--------------------|
| ``["set up", files, unavailable]``  | none               |
| ``["noticed"]``                     | see ``noticed``    |
"""

import base64
import contextlib
import gc
import importlib
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

from lib.grading.execution.child.requests import Child
from lib.grading.execution.portable.guest import integers, missing, noticed, system

_COMMON = (
    *("decimal", "fractions", "statistics", "numpy.linalg", "numpy.ma", "numpy.random"),
    "lib.theory",
)
_TRAPS_FLOATS = re.compile(r"FloatingPointError|(errstate|seterr)\([^)]*raise")
_child: Child


def prepare(modules: list[str]) -> str:
    """Do all that is the same for every notebook, and return the loops to watch, as JSON."""
    global _child
    system.install()
    _child = Child()
    for name in (*_COMMON, *modules):
        importlib.import_module(name)
    integers.install()
    loops = integers.loops()
    noticed.clear()
    gc.collect()
    gc.freeze()
    return json.dumps(loops)


def resume(nap: Callable[[float], bool]) -> None:
    """Take up the work in a new process."""
    system.nap = nap


def reply(line: str, overflowed: bool) -> str:
    """Carry out a request. ``overflowed`` is what JavaScript has noticed so far."""
    if overflowed:
        noticed.add("integer")
    if line.startswith('["set up"'):
        _set_up(*json.loads(line)[1:])
        return json.dumps({"value": None, "muffled": []})
    if line.startswith('["noticed"'):
        return json.dumps({"value": sorted(noticed), "muffled": []})
    if _TRAPS_FLOATS.search(line):
        noticed.add("float")
    return _child.reply(line)


def _set_up(files: dict[str, str], unavailable: list[str]) -> None:
    for name, content in files.items():
        with contextlib.suppress(OSError, ValueError):  # a cell that needs the file will be flagged
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(base64.b64decode(content))
    sys.path.insert(0, str(Path.cwd()))
    sys.meta_path.append(missing.Unavailable(unavailable))
    importlib.invalidate_caches()
