"""An image: a cached folder with all that Deno needs, and a snapshot of Python ready for a cell.

It is made from the course's code and pinned wheels alone, before any notebook is opened in it.
"""

import contextlib
import functools
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from lib.errors import UserError
from lib.grading.execution.portable import deno
from lib.runtime import cached, read_lock, runtime_folder
from lib.runtime.download import pins

_HERE = Path(__file__).parent
_ROOT = _HERE.parents[3]
_COURSE = (
    *("lib/__init__.py", "lib/errors.py", "lib/widgets/figure.css"),
    *("lib/figures/*.py", "lib/questions/*.py", "lib/theory/*.py", "lib/widgets/*.py"),
    *("lib/grading/__init__.py", "lib/grading/execution/__init__.py"),
    *("lib/grading/execution/child/*.py", "lib/grading/execution/portable/__init__.py"),
    "lib/grading/execution/portable/guest/*.py",
)
_HOOKS = {  # in Emscripten's linker, for host/libraries.mjs
    b"getMemory(metadata.memorySize+": b"Module.placeLibrary(metadata.memorySize+",
    b"if(applyRelocs){": b"if(applyRelocs&&!Module.relinking){",
    b'"__wasm_call_ctors"];if(init){': b'"__wasm_call_ctors"];if(init&&!Module.relinking){',
}


_IDLE_SECONDS = 3600


@functools.cache
def recipe() -> str:
    """Return a digest of the runtime, and of all of this package that an image depends on."""
    sources = [path.read_bytes() for path in (Path(__file__), *_scripts(), *_course())]
    return hashlib.sha256(b"\0".join([*pins(), *sources])).hexdigest()[:16]


def image_with(wheels: Sequence[Path], modules: Sequence[str]) -> Path:
    """Return an image that has these wheels beside the runtime's, and these modules imported."""
    runtime = runtime_folder()
    wheels = [*sorted(runtime.glob("*.whl")), *wheels]

    def fill(folder: Path) -> None:
        _copy_programs(runtime, folder)
        _write_archive(_files(wheels), folder)
        _take_snapshot(folder.resolve(), modules)

    inputs = [*map(bytes, wheels), *map(str.encode, modules)]
    return cached(f"sandbox-{recipe()}", inputs, fill).resolve()


def claim(image: Path) -> bool:
    """Keep an image from being pruned for an hour, and say whether it is still there."""
    with contextlib.suppress(OSError):  # the cache may be read-only, or the lock stuck
        os.utime(image)
        with FileLock(f"{image}.lock", timeout=1):
            pass  # a run that had already chosen to prune it has now done so
    return image.is_dir()


def prune(cache: Path) -> None:
    """Remove the images of other versions that no run has claimed for an hour."""
    for folder in cache.glob("sandbox-*"):
        if folder.is_dir() and not folder.name.startswith(f"sandbox-{recipe()}-"):
            # Whoever is building an image holds this lock, and then it is left alone.
            with contextlib.suppress(OSError), FileLock(folder.with_suffix(".lock"), timeout=0):
                if time.time() - folder.stat().st_mtime > _IDLE_SECONDS:
                    # Under its own name, half an image would be taken for a whole one.
                    shutil.rmtree(folder.rename(folder.with_suffix(".draft")))


def _scripts() -> list[Path]:
    return sorted(_HERE.glob("host/*.mjs"))


def _course() -> list[Path]:
    return sorted(path for pattern in _COURSE for path in _ROOT.glob(pattern))


def _copy_programs(runtime: Path, folder: Path) -> None:
    unchanged = ("pyodide.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
    for path in (*_scripts(), *(runtime / name for name in unchanged)):
        shutil.copyfile(path, folder / path.name)
    linker = (runtime / "pyodide.asm.mjs").read_bytes()
    for old, new in _HOOKS.items():
        before, after = linker.split(old)
        linker = before + new + after
    (folder / "pyodide.asm.mjs").write_bytes(linker)
    (folder / "platform.json").write_text(json.dumps(read_lock(runtime)["info"]), encoding="utf-8")


def _files(wheels: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    for path in _course():
        yield path.relative_to(_ROOT).as_posix(), path.read_bytes()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    yield entry.filename, archive.read(entry)


def _write_archive(files: Iterator[tuple[str, bytes]], folder: Path) -> None:
    """Write the files end to end, with the tree that ``host/files.mjs`` finds them by."""
    tree: dict[str, Any] = {}
    with (folder / "files.bin").open("wb") as archive:
        for path, content in files:
            *parents, name = path.split("/")
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[name] = archive.tell(), len(content)
            archive.write(content)
    (folder / "files.json").write_text(json.dumps(tree), encoding="utf-8")


def _take_snapshot(folder: Path, modules: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*deno.command(folder / "build.mjs", read=[folder], write=[folder]), *modules],
            env=deno.environment(Path(scratch)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode or not (folder / "state.json").exists():
        raise UserError(f"The portable sandbox could not be prepared: {done.stderr.strip()}")
