"""Have Linux keep a worker from the instructor's files and from the network.

Landlock rules what can be opened. A seccomp filter refuses the calls that Landlock does not see
on every kernel. Neither needs privileges, and both bind every process that the worker starts.
"""

import errno
import os
import socket
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import wavelab
from wavelab.datasets.downloads import FILES, cache_folder

_SYSTEM = (
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/lib",
    "/nix/store", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom",
    "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
)  # fmt: skip

#: The ways to a socket, and to the keys that the kernel holds for the user.
_REFUSED = ("socket", "connect", "bind", "io_uring_setup", "keyctl", "add_key", "request_key")

#: These change a file without opening it. They succeed and do nothing, so copying still works.
#: Older releases of libseccomp know fchmodat2, setxattrat, removexattrat and file_setattr only by
#: their numbers.
_IGNORED = (
    "chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "utime", "utimes",
    "futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr",
    "fremovexattr", 452, 463, 466, 469,
)  # fmt: skip


class NotConfined(Exception):
    """A worker could apply less than was promised, and so ran no student's code."""


def obstacle() -> str:
    """Why this system cannot confine a submission, or nothing if it can."""
    if sys.platform != "linux":
        return "only Linux can"
    if _landlock_version() < 3:  # before that, any file could be emptied
        return "that takes Linux 6.2 or later, with Landlock switched on"
    return "" if _has_seccomp() else "libseccomp is not installed"


def _landlock_version() -> int:
    with suppress(ImportError, OSError):  # a container may forbid even the question
        import landlockpy

        return landlockpy.abi_version()
    return 0


@cache
def _has_seccomp() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError):
        return False
    return True


def installed() -> list[str]:
    """Where packages are installed. With another HOME, Python would miss those of the user."""
    return [path for path in sys.path if path.endswith("-packages")]


def readable() -> list[Path]:
    """Python, its libraries and the data. Of a checkout, that is the package and no more."""
    paths: list[str | Path] = [
        *_SYSTEM,
        *installed(),
        sys.executable,
        sysconfig.get_path("stdlib"),
        Path(sys.base_prefix, "lib"),
        Path(sys.prefix, "pyvenv.cfg"),
        Path(wavelab.__file__).parent,
        *(cache_folder() / file.name for file in FILES.values()),
    ]
    return [Path(path).resolve() for path in paths if Path(path).exists()]


def require_hidden(private: Iterable[Path]) -> None:
    """Refuse to go on if a submission could read one of these files or folders."""
    libraries = readable()
    for path in private:
        for library in filter(path.resolve().is_relative_to, libraries):
            raise ValueError(f"submissions can read all of {library}, so move {path} out of it")


def confine(folder: Path) -> str:
    """From now on, as far as the system allows, write only in ``folder`` and open no socket.

    Returns
    -------
    str
        What stays open and why, or nothing if the confinement is whole. Each restriction is tried
        out after it is applied, so that a library which silently does less is noticed.
    """
    # Files come last, since the search for libseccomp reads some that are then closed.
    restrictions: list[tuple[str, Callable[[], None], Callable[[], object]]] = [
        ("the network", _restrict_calls, lambda: socket.socket().close()),
        ("files", partial(_restrict_files, folder), lambda: next(folder.parent.iterdir())),
    ]
    shortfalls = []
    for what, restrict, forbidden_act in restrictions:
        try:
            restrict()
        except Exception as error:  # missing, or of a version that works in another way
            shortfalls.append(f"it was not kept from {what} ({type(error).__name__}: {error})")
            continue
        with suppress(PermissionError):
            forbidden_act()
            shortfalls.append(f"it could still reach {what}")
    return ", and ".join(shortfalls)


def _restrict_files(folder: Path) -> None:
    from landlockpy import AccessFS, RestrictFlag, Ruleset, Scope

    read, write = AccessFS.READ_FILE | AccessFS.EXECUTE, AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    arrange = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REFER | AccessFS.READ_DIR
    remove = AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in readable():
            rules.allow_path(path, read | AccessFS.READ_DIR if path.is_dir() else read)
        rules.allow_path(os.devnull, read | write)
        rules.allow_path(folder, read | write | arrange | remove)
        rules.restrict(RestrictFlag.TSYNC)


def _restrict_calls() -> None:
    import pyseccomp

    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for names, result in ((_REFUSED, errno.EACCES), (_IGNORED, 0)):
        for name in names:
            calls.add_rule(pyseccomp.ERRNO(result), name)
    # A pair of datagram sockets can send to any address. Streams talk only to each other.
    datagram = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, socket.SOCK_DGRAM, socket.SOCK_DGRAM)
    calls.add_rule(pyseccomp.ERRNO(errno.EACCES), "socketpair", datagram)
    calls.load()
