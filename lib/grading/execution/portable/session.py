"""A Deno process at the other end of two pipes. Threads tend them, as Windows cannot poll one."""

import contextlib
import queue
import re
import subprocess
import threading
from dataclasses import replace
from typing import IO, BinaryIO

import psutil

from lib.grading.execution import limits
from lib.grading.execution.session import ENDED, WATCH_SECONDS, Failure, Session

_CAVEATS = {
    "float": "It traps NumPy's floating-point errors, which the portable sandbox does not raise.",
    "integer": "A NumPy integer overflowed. The portable sandbox gives it 32 bits, and not 64.",
    "package": "It imports a package that could not be fetched. Grade again with a network.",
    "plot": "It uses a value from Matplotlib, which was not fetched. Grade again with a network.",
    "thread": "It starts a thread, which the portable sandbox cannot do.",
}
_NEEDS_64_BITS = re.compile(r"int32|C long|C ssize_t|index-sized|too big|[Mm]aximum allowed")
_NEEDS_A_SYSTEM = re.compile(r"module '(os|posix|signal|socket|time)' has no attribute")
_ASIDE_SECONDS = 10
_STRETCH_SECONDS, _LEAST_SHARE = 1.0, 0.025


class DenoSession(Session):
    """A running child. A byte added to ``interruptions`` interrupts it."""

    def __init__(self, process: subprocess.Popen[bytes], interruptions: BinaryIO) -> None:
        self.process, self._interruptions = process, interruptions
        self._usage = psutil.Process(process.pid)
        self._processor_time = self._stretch = self._work_in_stretch = 0.0
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._threads = [
            threading.Thread(target=self._write, args=[process.stdin], daemon=True),
            threading.Thread(target=self._read, args=[process.stdout], daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """End the process, and the threads."""
        self.process.kill()
        self.process.wait()
        self._requests.put(b"")
        while self._threads[1].is_alive():
            with contextlib.suppress(queue.Empty):
                self._replies.get(timeout=0.001)
        self._threads[0].join()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            for request in iter(self._requests.get, b""):
                pipe.write(request)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while chunk := pipe.readline(2**16):
                self._replies.put(chunk)
        self._replies.put(b"")

    def send(self, data: memoryview) -> int:
        self._requests.put(bytes(data))
        return len(data)

    def receive(self) -> bytes:
        try:
            return self._replies.get(timeout=WATCH_SECONDS)
        except queue.Empty:
            raise TimeoutError from None

    def interrupt(self) -> None:
        self._interruptions.write(b"!")

    def charge(self, elapsed: float) -> float:
        """Charge for processor time, and in full for a stretch with next to none, which is sleep.

        Windows and macOS do not tell a process that sleeps from one that waits for its turn.
        """
        before = self._processor_time
        with contextlib.suppress(psutil.Error):
            self._processor_time = sum(self._usage.cpu_times()[:2])
        worked = min(elapsed, self._processor_time - before)
        self._stretch += elapsed
        self._work_in_stretch += worked
        if self._stretch < _STRETCH_SECONDS:
            return worked
        slept = self._stretch if self._work_in_stretch < _LEAST_SHARE * self._stretch else 0
        self._stretch = self._work_in_stretch = 0.0
        return worked + slept

    def excess(self) -> Failure | None:
        if self._memory() > limits.MEMORY:
            return Failure(
                f"used more than {limits.MEMORY >> 20} MB of memory", "limit", fatal=True
            )
        return None

    def _memory(self) -> int:
        with contextlib.suppress(psutil.Error):
            return int(self._usage.memory_info().rss)
        return 0

    def diagnose(self, failure: Failure) -> Failure:
        if failure == ENDED:
            with contextlib.suppress(subprocess.TimeoutExpired):
                if self.process.wait(_ASIDE_SECONDS) == 0:  # the notebook itself called exit
                    return replace(failure, cause="code")
        if failure.builtin == "MemoryError":  # what it holds must not starve the rest
            return replace(failure, fatal=True)
        if _NEEDS_64_BITS.search(failure.message) or _NEEDS_A_SYSTEM.search(failure.message):
            return replace(failure, cause="machine")
        return failure

    def caveats(self) -> list[str]:
        noticed = self.ask(["noticed"], _ASIDE_SECONDS)
        if not isinstance(noticed, list):
            return ["It disturbed the portable sandbox's checks."]
        self.repeatable = "package" not in noticed and "plot" not in noticed
        return [text for name, text in _CAVEATS.items() if name in noticed]
