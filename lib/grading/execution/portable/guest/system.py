"""Sleep and ``await`` without JavaScript's event loop, and notice what WebAssembly cannot do."""

import asyncio
import os
import subprocess
import threading
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from lib.grading.execution.child.muffled import is_harmless
from lib.grading.execution.portable.guest import noticed

_LONGEST_NAP = 0.05
_NO_SUCH_COMMAND = 127
nap: Callable[[float], bool] = bool
"""Sleeps, and says if it was interrupted. JavaScript supplies it after the snapshot."""


def install() -> None:
    """Undo Pyodide's changes to ``asyncio``, which need a browser's turn to come round."""
    time.sleep = _sleep  # type: ignore[assignment]
    asyncio._set_running_loop(None)
    asyncio.set_event_loop_policy(None)
    asyncio.get_event_loop_policy()._loop_factory = _Loop  # type: ignore[attr-defined]
    asyncio.set_event_loop(_Loop())
    os.system = _skip_command
    subprocess.call = lambda args, *_, **__: os.system(str(args))
    threading.Thread.start = _noting("thread", threading.Thread.start)  # type: ignore[method-assign]


def _skip_command(command: object) -> int:
    """A shell command that fails does not stop a cell, so neither does one that cannot start."""
    return 0 if is_harmless(str(command)) else _NO_SUCH_COMMAND


def _noting(what: str, function: Callable[..., Any]) -> Any:
    def noting(*arguments: Any, **options: Any) -> Any:
        noticed.add(what)
        return function(*arguments, **options)

    return noting


def _sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if nap(min(float(left), _LONGEST_NAP)):
            raise KeyboardInterrupt


class _Loop(asyncio.BaseEventLoop):
    """An event loop with timers and no sockets."""

    _selector = SimpleNamespace(select=lambda seconds: _sleep(1 if seconds is None else seconds))

    def _process_events(self, events: None) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        """No other thread can be waiting."""
