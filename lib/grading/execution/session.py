"""The parent's side of one child: send a request, and hold the child to its limits meanwhile."""

import builtins
import contextlib
import json
import math
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from lib.grading.execution import limits

WATCH_SECONDS = 0.1
_GRACE_SECONDS = 1.0
_LONGEST_GAP = 1.0  # between two looks at a child; past it, the grader itself was held up
_MOST_SLOWDOWN = 50  # however busy the machine, a request ends within so many timeouts
_MOST_MUFFLED = 20
_SLIPS = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, NameError),
    *(RecursionError, StopIteration, SyntaxError, SystemExit, TypeError, ValueError),
)
# These look like slips, but are right in the Python or the NumPy that a student may have had.
_OTHER_VERSION = re.compile(
    r"SyntaxError: f-string|AttributeError: .*was removed in"
    r"|AttributeError: module 'numpy' has no attribute '(trapz|in1d|row_stack)'"
)

Cause = Literal["code", "machine", "limit", "crowding"]
"""What seems to be at fault: the student's code; something that the grading machine may lack; a
limit; or a shortage that another notebook, running at the same time, may have brought about."""


@dataclass(frozen=True)
class Failure:
    """Why a request gave no value.

    ``summary`` is in the grader's own words, whereas ``message`` and ``error``, the exception's
    name, may hold the notebook's. ``fatal`` says that the child is of no more use.
    """

    summary: str
    cause: Cause
    message: str = ""
    error: str = ""
    fatal: bool = False
    builtin: str = ""
    """The nearest built-in type of the exception, which cannot quote a hidden case."""


ENDED = Failure("ended Python", "machine", fatal=True)
GARBLED = Failure("disturbed the grader's connection", "machine", fatal=True)


class Session(ABC):
    """One child, which answers each line of JSON with another. ``seconds`` is its time so far.

    A back end supplies the transport and the measurements. The rules are all in ``ask``.
    """

    seconds = 0.0
    repeatable = True
    """False if ``caveats`` found that the child lacked something that may be there next time."""
    muffled: Sequence[Failure] = ()
    """What went wrong in the last request without stopping it, if the code may not be to blame."""
    _watched = 0.0

    @abstractmethod
    def send(self, data: memoryview) -> int:
        """Send some of the data and say how much, as a socket with a ``WATCH_SECONDS`` timeout."""

    @abstractmethod
    def receive(self) -> bytes:
        """Return some bytes, or none if the child has ended. It times out as ``send`` does."""

    @abstractmethod
    def interrupt(self) -> None:
        """Raise ``KeyboardInterrupt`` in the child."""

    @abstractmethod
    def charge(self, elapsed: float) -> float:
        """Return how much of the last ``elapsed`` seconds was not spent waiting for a processor."""

    @abstractmethod
    def excess(self) -> Failure | None:
        """Return a fatal failure if the child is past a limit other than time."""

    def diagnose(self, failure: Failure) -> Failure:
        """Add what the back end knows of a failure's cause."""
        return failure

    def caveats(self) -> list[str]:
        """List, as sentences for staff, how the back end may have changed the answers so far."""
        return []

    def ask(self, request: Sequence[Any], timeout: float, wall_seconds: float = math.inf) -> Any:
        """Return the value that the child replies with, or a ``Failure``.

        Past ``timeout`` seconds of its own, or ``wall_seconds`` by the clock, the child is
        interrupted. Soon after that it is given up.
        """
        reply = self._exchange(json.dumps(request).encode() + b"\n", timeout, wall_seconds)
        outcome, muffled = (reply, []) if isinstance(reply, Failure) else _read(reply)
        self.muffled = [one for one in map(self.diagnose, muffled) if one.cause != "code"]
        return self.diagnose(outcome) if isinstance(outcome, Failure) else outcome

    def _exchange(self, request: bytes, timeout: float, wall_seconds: float) -> bytearray | Failure:
        unsent, reply = memoryview(request), bytearray()
        started, spent, waited = time.monotonic(), 0.0, 0.0
        self._watched = self._watched or started
        wall_seconds = min(wall_seconds, _MOST_SLOWDOWN * timeout)
        too_slow: Failure | None = None
        while not reply.endswith(b"\n"):
            try:
                if unsent:
                    unsent = unsent[self.send(unsent) :]
                    continue
                if not (chunk := self.receive()):
                    raise ConnectionError
                reply += chunk
            except TimeoutError:
                pass
            except ConnectionError:
                return replace(too_slow, fatal=True) if too_slow else ENDED
            if len(reply) > limits.ANSWER_SIZE:
                size = f"{limits.ANSWER_SIZE >> 20} MB"
                return Failure(f"gave more than {size} of answer", "limit", fatal=True)
            if (now := time.monotonic()) - self._watched < WATCH_SECONDS:
                continue
            elapsed = min(now - max(self._watched, started), _LONGEST_GAP)
            charged, self._watched = self.charge(elapsed), now
            self.seconds += charged
            spent, waited = spent + charged, waited + elapsed
            if failure := self.excess():
                return failure
            if reply.endswith(b"\n") or (spent <= timeout and waited <= wall_seconds):
                continue
            if too_slow:
                return replace(too_slow, fatal=True)
            limit = timeout if spent > timeout else round(wall_seconds, 1)
            summary = f"ran past the time limit of {limit:g} s"
            too_slow = Failure(summary, "limit", error="KeyboardInterrupt")
            timeout, wall_seconds = spent + _GRACE_SECONDS, waited + 10 * _GRACE_SECONDS
            self.interrupt()
        return too_slow or reply


def _read(reply: bytearray) -> tuple[Any, list[Failure]]:
    """Return a reply's value or failure, and its muffled failures."""
    with contextlib.suppress(ValueError, RecursionError):
        match json.loads(reply):
            case {"value": value, "muffled": list(errors)}:
                return value, [_failure(one) for one in errors[:_MOST_MUFFLED]]
            case {"error": error, "muffled": list(errors)}:
                return _failure(error), [_failure(one) for one in errors[:_MOST_MUFFLED]]
    return GARBLED, []


def _failure(error: object) -> Failure:
    match error:
        case [str(base), str(name), str(text), int(line), bool(deliberate)]:
            kind = getattr(builtins, base, None)
            if isinstance(kind, type) and issubclass(kind, BaseException):
                where = f" (line {line})" if 0 < line < 1000 else ""
                message = f"{name}: {text}"[:500].removesuffix(": ") + where
                message = message.encode(errors="replace").decode()  # no lone surrogates
                cause = "machine" if _OTHER_VERSION.match(message) else _cause(kind, deliberate)
                summary = f"raised {kind.__name__}{where}"
                return Failure(summary, cause, message, name[:100], builtin=kind.__name__)
    return GARBLED


def _cause(kind: type[BaseException], deliberate: bool) -> Cause:
    """Blame the code only for a common slip, or for an error that it raises itself."""
    if issubclass(kind, MemoryError):
        return "limit"
    if issubclass(kind, OSError | ImportError):
        return "machine"
    return "code" if deliberate or issubclass(kind, _SLIPS) else "machine"
