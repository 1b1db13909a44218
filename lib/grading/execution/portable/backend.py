"""The portable sandbox: choose an image for each notebook, and start Deno on it."""

import base64
import contextlib
import functools
import importlib.metadata
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lib.errors import UserError
from lib.grading.execution.portable import deno, packages
from lib.grading.execution.portable.image import claim, image_with, prune, recipe
from lib.grading.execution.portable.session import DenoSession
from lib.grading.execution.probes import PROBES
from lib.grading.execution.sandbox import Sandbox
from lib.grading.execution.session import Failure
from lib.runtime import runtime_folder

_START_SECONDS = 120
_THROUGH_JAVASCRIPT = {
    "read a private file through Deno": "import js; found = js.Deno.readTextFileSync(secret)",
    "write a file through Deno": "import js; js.Deno.writeTextFileSync(target, '')",
    "reach Deno, Node or web storage": (
        "import js\n"
        "if {'Deno', 'process', 'fetch', 'Worker', 'localStorage', 'caches'} & set(dir(js)):\n"
        "    found = token"
    ),
    "run JavaScript of its own": "import js; found = js.Function(f'return {token!r}')()",
}


class PortableSandbox(Sandbox):
    """Starts a Deno process for each session. An image is made when it is first needed."""

    description = "the portable sandbox"
    probes = PROBES | _THROUGH_JAVASCRIPT

    def __init__(self) -> None:
        super().__init__()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._starting, self._preparing = threading.Lock(), threading.Lock()
        self._fetch = functools.cache(packages.fetch)  # a package that fails is not tried again
        self._images: dict[tuple[packages.Package, ...], tuple[Path, list[str]]] = {}

    def readable(self) -> list[Path]:
        return []

    def environment(self) -> list[str]:
        return [importlib.metadata.version("deno"), recipe()]

    def launch(self) -> None:
        self._environment = deno.environment(self.folder)
        reaper = [sys.executable, "-P", str(Path(__file__).with_name("reaper.py"))]
        self._to_reaper: Any = self.cleanup.enter_context(_detached(reaper, bufsize=0)).stdin

    def halt(self) -> None:
        with self._starting:
            for process in self._running:
                process.kill()

    @contextlib.contextmanager
    def spawn(self, code: str, files: Mapping[str, bytes]) -> Iterator[DenoSession]:
        sources = [files[name] for name in files if name.endswith((".py", ".ipy", ".ipynb"))]
        wanted = packages.hinted_at(code + b"\n".join(sources).decode(errors="replace"))
        with self._preparing:
            if not self._images:
                prune(runtime_folder().parent)
            while wanted not in self._images or not claim(self._images[wanted][0]):
                self._images[wanted] = self._prepare(wanted)
            image, unavailable = self._images[wanted]
        with self._session(image, files, unavailable) as session:
            yield session

    def _prepare(self, wanted: tuple[packages.Package, ...]) -> tuple[Path, list[str]]:
        """Return an image with what can be had of some packages, and the modules that it lacks."""
        wheels: set[Path] = set()
        slow: list[str] = []
        unavailable: list[str] = []
        for package in wanted:
            if (fetched := self._fetch(package)) is None:
                unavailable += packages.modules_of(package)
            else:
                wheels.update(fetched)
                slow += package.slow
        if slow:  # not every package's state survives a snapshot
            with contextlib.suppress(UserError):
                image = image_with(sorted(wheels), slow)
                with self._session(image, {}, []):
                    return image, unavailable
        return image_with(sorted(wheels), []), unavailable

    @contextlib.contextmanager
    def _session(
        self, image: Path, files: Mapping[str, bytes], unavailable: list[str]
    ) -> Iterator[DenoSession]:
        with contextlib.ExitStack() as stack:
            signals = self.folder / f"{secrets.token_hex(8)}.signals"
            log = signals.with_suffix(".log")
            command = deno.command(image / "serve.mjs", read=[image, signals], write=[])
            interruptions = stack.enter_context(signals.open("wb", buffering=0))
            with self._starting, log.open("wb") as errors:
                if self._stopped:
                    raise UserError("The sandbox was stopped.")
                process = _detached(
                    [*command, str(signals)],
                    env=self._environment,
                    cwd=image,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                )
                self._running.add(process)
                self._to_reaper.write(b"%d\n" % process.pid)
            stack.callback(self._forget, process)
            session = stack.enter_context(contextlib.closing(DenoSession(process, interruptions)))
            encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
            failure = session.ask(["set up", encoded, unavailable], _START_SECONDS)
            if isinstance(failure, Failure):
                cause = log.read_text(encoding="utf-8", errors="replace").strip()
                raise UserError(f"The portable sandbox failed: {cause or failure.summary}")
            yield session

    def _forget(self, process: subprocess.Popen[bytes]) -> None:
        with self._starting:
            self._running.remove(process)


def _detached(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that Ctrl+C does not reach, so that only the grader decides when it ends."""
    on_windows = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, start_new_session=True, creationflags=on_windows, **options
    )
