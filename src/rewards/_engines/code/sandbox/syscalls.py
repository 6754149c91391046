"""The system calls that a program may make. Every other one fails, with EPERM unless a rule below says otherwise."""

import errno
import mmap
import os
from typing import Any

_ALWAYS = """
    read readv pread64 write writev lseek close dup dup2 dup3 pipe pipe2 fstat newfstatat statx
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    brk munmap mremap mprotect madvise
    futex set_robust_list rseq set_tid_address sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit setrlimit
    getpid gettid getuid geteuid getgid getegid getcwd getrandom uname sysinfo
    exit exit_group
"""
_FOR_IMPORTS = "stat lstat access faccessat faccessat2 getdents64"
_FOR_THE_ZYGOTE = "kill wait4 recvmsg sendto prctl getppid"
_FOR_A_BINARY = "execve arch_prctl"
_FOR_A_COMPILER = "clone vfork wait4 readlink readlinkat unlink unlinkat ftruncate umask pwrite64"
_CLONE_THREAD, _CLONE_FILES, _CLOSE_RANGE_UNSHARE = 0x10000, 0x400, 2
"""Threads must share one descriptor table. Otherwise each could fill as many pipes as the whole process is allowed."""
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def compile_filters(*, may_open: bool) -> list[bytes]:
    """Return two seccomp filters: the zygote's allow-list, and a short one that each child adds to it.

    The child's filter denies the calls that only the zygote needs. The kernel compiles a filter each time it is loaded,
    so the long one is loaded only once, and inherited.

    `may_open` allows opening files for reading. Set it only if Landlock limits which files can be opened.
    """
    import pyseccomp as seccomp

    for_imports = _FOR_IMPORTS if may_open else ""
    rules = _allow_list(f"{_FOR_THE_ZYGOTE} clone {for_imports}")
    if may_open:
        rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, _WRITE_FLAGS, 0))
    else:
        # A program that tries `open("input.txt")` gets "no such file", as it would on an online judge.
        rules.add_rule(seccomp.ERRNO(errno.ENOENT), "openat")

    child = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in _FOR_THE_ZYGOTE.split():
        child.add_rule(seccomp.ERRNO(errno.EPERM), name)
    for flag in (_CLONE_THREAD, _CLONE_FILES):
        child.add_rule(seccomp.ERRNO(errno.EPERM), "clone", seccomp.Arg(0, seccomp.MASKED_EQ, flag, 0))
    return [_export_bpf(rules), _export_bpf(child)]


def compile_native_filter(*, is_compiler: bool) -> bytes:
    """Return the seccomp filter for a C++ binary or the compiler. Landlock limits what they can open and execute."""
    import pyseccomp as seccomp

    for_compiler = _FOR_A_COMPILER if is_compiler else ""
    rules = _allow_list(f"{_FOR_IMPORTS} {_FOR_A_BINARY} {for_compiler}")
    if not is_compiler:
        thread = _CLONE_THREAD | _CLONE_FILES
        rules.add_rule(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, thread, thread))
    # Refuse `O_RDONLY | O_TRUNC`. Before Linux 6.2, Landlock lets those flags truncate any readable file.
    rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, _WRITE_FLAGS, 0))
    for mode in (os.O_WRONLY, os.O_RDWR):
        rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    return _export_bpf(rules)


def _allow_list(extras: str) -> Any:
    """Return a filter that allows what every program needs, and the calls named in `extras`."""
    import fcntl
    import termios

    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in f"{_ALWAYS} {extras}".split():
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every architecture has every call
            allow(name)
    # seccomp cannot inspect the flags of `clone3`. On ENOSYS, libc falls back to `clone`, whose flags it can inspect.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # Refuse mappings that are both shared and anonymous. Such memory stays allocated while any page of it is mapped, so
    # the address space limit does not bound it.
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        allow("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, flag, 0))
    if seccomp.resolve_syscall(seccomp.Arch.NATIVE, "close_range") != -1:  # an old libseccomp does not know it
        allow("close_range", seccomp.Arg(2, seccomp.MASKED_EQ, _CLOSE_RANGE_UNSHARE, 0))
    # Make `sched_yield` succeed without yielding. On a busy machine, a loop that yields would use up neither its CPU
    # time nor its idle time.
    rules.add_rule(seccomp.ERRNO(0), "sched_yield")
    # A process may access only its own limits (pid 0), and it cannot raise a hard limit.
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    # F_SETOWN and FIOSETOWN are left out, because they make the kernel signal another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD, termios.TCGETS):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    return rules


def _export_bpf(rules: Any) -> bytes:
    with os.fdopen(os.memfd_create("filter"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
