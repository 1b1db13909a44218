"""A clean process that forks one child for each notebook.

It starts with an empty environment and never sees a key or a submission, so no child can find
either in its memory. It can also fork another server, which imports one more slow module. When the
grader goes, however it goes, the servers end every child and empty their folder.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import NoReturn, cast

from lib.grading.execution.child.requests import Child
from lib.grading.execution.linux import stand_ins
from lib.grading.execution.linux.guards import Guards, Isolation
from lib.grading.execution.linux.preloading import preload, rehearse_questions
from lib.grading.execution.linux.shared import REQUEST_SIZE, remove

_ADOPT_ORPHANS = 36


def serve(control: socket.socket, guards: Guards, child: Child) -> None:
    """Serve requests to start a child, to end one, and to start a server, until the grader goes."""
    guards.set_process_option(_ADOPT_ORPHANS, 1)
    rehearse_questions()
    guards.note_memory_in_use()
    gc.freeze()  # a child's collector would otherwise copy every page
    children: set[int] = set()
    servers: list[int] = []
    try:
        while (received := socket.recv_fds(control, REQUEST_SIZE, 1, socket.MSG_WAITALL))[0]:
            request = json.loads(received[0])
            if "end" in request:
                children.remove(pid := request["end"])
                _end(pid)
            else:
                with socket.socket(fileno=received[1][0]) as channel:
                    if not (pid := os.fork()):
                        control.close()
                        _become(request, channel, guards, child)
                if "module" in request:
                    servers.append(pid)
                else:
                    children.add(pid)
            control.sendall(pid.to_bytes(4))
    except ConnectionError:
        pass
    finally:
        for pid in children:
            _end(pid)
        for pid in servers:
            os.waitpid(pid, 0)


def _become(
    request: dict[str, str], channel: socket.socket, guards: Guards, child: Child
) -> NoReturn:
    try:
        if "module" in request:
            with contextlib.suppress(Exception):  # a notebook that needs it will meet the error
                preload(request["module"])
            serve(channel, guards, child)
        else:
            _serve_notebook(channel, request["scratch"], guards, child)
    finally:
        os._exit(0)


def _serve_notebook(channel: socket.socket, scratch: str, guards: Guards, child: Child) -> None:
    os.setpgid(0, 0)
    os.dup2(1, 2)  # standard output is the null device already
    os.environ.pop("XDG_CACHE_HOME")
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    tempfile.tempdir = None
    sys.path.insert(0, scratch)
    try:
        guards.enter(scratch)
    except Exception as error:
        channel.sendall(f"{error}\n".encode())
        return
    channel.sendall(b"\n")
    gc.enable()
    pid = os.getpid()
    for line in channel.makefile():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        reply = child.reply(line)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if os.getpid() != pid:  # the cell forked, and this is the copy
            return
        channel.sendall(reply.encode() + b"\n")


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)


def main(handle: str, isolation: str, memory: str) -> None:
    """Be the first server, in the sandbox's folder."""
    try:
        guards = Guards(cast(Isolation, isolation), int(memory))
    except (RuntimeError, ImportError, OSError) as error:
        sys.exit(str(error))
    stand_ins.install()
    serve(socket.socket(fileno=int(handle)), guards, Child())
    remove(Path.cwd())
    os._exit(0)  # there is nothing to save, and tearing down the modules takes a while
