"""Confine a process for good: Landlock for files, seccomp for the rest, and no privileges."""

import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import socket
import sys
import sysconfig
import tempfile
import termios
from pathlib import Path
from typing import Literal

import psutil

from lib.grading.execution import limits

PACKAGE = Path(__file__).parents[3]
NOBODY = 65534
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts
    /usr/local/share/fonts /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /etc/mime.types
    /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
    /sys/fs/cgroup
"""
# Every other system call fails. Missing on purpose: sockets, the owners, modes, times and
# attributes of files (which Landlock does not guard), shared memory, tracing and io_uring.
_CALLS = """
    read write readv writev pread64 pwrite64 preadv pwritev open openat creat close close_range
    lseek dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync truncate ftruncate
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 fadvise64
    getdents getdents64 getcwd chdir fchdir umask readlink readlinkat
    mkdir mkdirat rmdir rename renameat renameat2 link linkat unlink unlinkat symlink symlinkat
    mmap munmap mremap mprotect madvise msync mincore brk membarrier mbind
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    futex set_tid_address set_robust_list rseq arch_prctl sched_yield sched_getaffinity getcpu
    fork vfork execve exit exit_group wait4 waitid
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups
    getresuid getresgid getrlimit getrusage getrandom sysinfo uname
"""
_NEW_NAMESPACE_OR_PARENT = 0x7E028000
_PLAIN_FCNTL = (0, 1, 2, 3, 4, 1030)  # descriptors and flags; no locks, leases or signals
_PLAIN_IOCTL = [termios.TCGETS, termios.TIOCGWINSZ, termios.FIONREAD, termios.FIONBIO]
_PLAIN_IOCTL += [termios.FIOCLEX, termios.FIONCLEX]
_DIE_WITH_PARENT = 1
_SET_SECCOMP, _FILTER, _NO_NEW_PRIVILEGES, _CAPABILITIES_V3 = 22, 2, 38, 0x20080522
_CREATE_RULESET, _ASK_VERSION, _GUARDS_TRUNCATION = 444, 1, 3  # Landlock's call, flag and version

Isolation = Literal["landlock", "other-user", "none"]
"""How a submission is kept from the key. The second is for root in a container without Landlock."""


def readable() -> list[Path]:
    """List what a submission may read. Not ``sys.path``: that can hold a whole checkout."""
    places: list[str | Path] = [
        *_SYSTEM.split(),
        *site.getsitepackages(),
        PACKAGE,
    ]
    places += [
        entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")
    ]
    places += [sysconfig.get_path("stdlib"), Path(sys.prefix, "pyvenv.cfg")]
    places += [
        Path(base, part) for base in (sys.prefix, sys.base_prefix) for part in ("bin", "lib")
    ]
    return sorted({path.resolve() for path in map(Path, places) if path.exists()})


def obstacle() -> str:
    """Say why Landlock and seccomp cannot be used, or return an empty string."""
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "libseccomp is not installed"
    # nono_py could say, but it takes a tenth of a second to load, and only the server needs it.
    if ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, _ASK_VERSION) >= _GUARDS_TRUNCATION:
        return ""
    return "the kernel lacks Landlock as of Linux 6.2"


class Guards:
    """Guards that the fork server prepares once, and each child applies to itself."""

    def __init__(self, isolation: Isolation, memory: int) -> None:
        self.isolation, self.memory, self.in_use = isolation, memory, 0
        self.libc = ctypes.CDLL(None, use_errno=True)
        if isolation == "landlock":
            import nono_py

            self.files = nono_py.CapabilitySet()
            self.files.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
            for path in readable():
                allow = self.files.allow_path if path.is_dir() else self.files.allow_file
                allow(str(path), nono_py.AccessMode.READ)
            self.filter = _seccomp_filter(signals=nono_py.detect_abi().has_scoping)
        elif isolation == "other-user":
            self.filter = _seccomp_filter(signals=False)

    def note_memory_in_use(self) -> None:
        """Measure the address space that children start with, which does not count against them."""
        self.in_use = psutil.Process().memory_info().vms

    def set_process_option(self, option: int, value: int) -> None:
        """Call ``prctl``, on a system that has it."""
        if sys.platform == "linux":
            self.libc.prctl(option, value, 0, 0, 0)

    def enter(self, scratch: str) -> None:
        """Confine this process, and all that it starts, to a scratch folder."""
        os.chdir(scratch)
        caps = {
            resource.RLIMIT_FSIZE: limits.FILE_SIZE,
            resource.RLIMIT_NOFILE: limits.OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        if sys.platform == "linux":
            caps[resource.RLIMIT_AS] = self.in_use + self.memory
            with contextlib.suppress(OSError):  # short of memory, the kernel ends this first
                Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        for kind, cap in caps.items():
            with contextlib.suppress(ValueError):  # the limit is lower already
                resource.setrlimit(kind, (cap, cap))
        if self.isolation == "landlock":
            import nono_py

            self.files.allow_path(scratch, nono_py.AccessMode.READ_WRITE)
            self.files.allow_path(f"/proc/{os.getpid()}", nono_py.AccessMode.READ)
            nono_py.apply_landlock(self.files)
        elif self.isolation == "other-user":
            for path in (Path(), *Path().rglob("*")):
                os.chown(path, NOBODY, NOBODY)
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            if not all(os.access(path, os.R_OK) for path in (os.__file__, __file__, scratch)):
                raise RuntimeError("Python and regretbook must be readable by every user")
        # A change of user would undo this, and the filter would refuse it.
        self.set_process_option(_DIE_WITH_PARENT, signal.SIGKILL)
        if self.isolation != "none":
            self._give_up_privileges()

    def _give_up_privileges(self) -> None:
        header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
        program = _Program(len(self.filter) // 8, self.filter)
        if (
            self.libc.capset(header, nothing)
            or self.libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
            or self.libc.prctl(_SET_SECCOMP, _FILTER, ctypes.byref(program), 0, 0)
        ):
            raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _seccomp_filter(signals: bool) -> bytes:
    """Compile the filter. Signals are allowed only if Landlock keeps them inside the sandbox."""
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for call in [*_CALLS.split(), *(["kill", "tgkill"] if signals else [])]:
        rules.add_rule(ALLOW, call)
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _NEW_NAMESPACE_OR_PARENT, 0))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be seen; libc falls back
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    # asyncio needs a pair of stream sockets, which can reach nothing but each other.
    rules.add_rule(
        ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    )
    for call, commands in (("fcntl", _PLAIN_FCNTL), ("ioctl", _PLAIN_IOCTL)):
        for command in commands:
            rules.add_rule(ALLOW, call, Arg(1, EQ, command))
    for call in ("setsid", "setpgid"):  # they report success, but nothing leaves the group
        rules.add_rule(ERRNO(0), call)
    # Locks succeed too, as SQLite needs, but none is taken, so no notebook can hold up another.
    rules.add_rule(ERRNO(0), "flock")
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        rules.add_rule(ERRNO(0), "fcntl", Arg(1, EQ, command))
    with tempfile.TemporaryFile() as compiled:
        rules.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()
