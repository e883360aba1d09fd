"""The system calls that a child may make. Whatever is not listed here fails."""

from __future__ import annotations

import errno
import fcntl
import os
import termios
from collections.abc import Callable, Iterator

import pyseccomp as seccomp

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev lseek sendfile close close_range
    dup dup2 dup3 pipe pipe2 eventfd2 fsync fdatasync ftruncate flock fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat
    brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy
    futex set_robust_list set_tid_address rseq arch_prctl exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack pause alarm getitimer setitimer wait4 waitid
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp
    getrlimit getrandom getcpu getpriority uname sysinfo
    sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_max sched_get_priority_min
"""
# These fail as "not permitted". The rest fail as "not implemented", so that the C library falls
# back from a new call, such as clone3, to an old one whose arguments a filter can see.
REFUSED = """
    socket socketpair fork vfork execve execveat ptrace process_vm_readv process_vm_writev
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    truncate link linkat mknod mknodat setxattr lsetxattr fsetxattr setpriority setsid setpgid
"""
# Not F_SETOWN, which has the kernel signal another process.
FCNTLS = ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK", "SETLKW")
IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD")
GPU_IOCTL_TYPES = (ord("F"), 0, ord("G"))  # NVIDIA's driver, its unified memory, and WSL's
GPU_CALLS = "sendmsg recvmsg mbind set_mempolicy mlock munlock"  # on what the driver has opened
PR_SET_NAME, PR_GET_NAME = 15, 16
CLONE_THREAD = 0x10000
ALLOW, REFUSE = seccomp.ALLOW, seccomp.ERRNO(errno.EPERM)

Rule = tuple[int, str, list[seccomp.Arg]]


def syscall_filter(gpu: bool) -> Callable[[], None]:
    """Add the rules once; the function returned puts all of a child's threads under them."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.CTL_TSYNC, 1)
    for action, name, conditions in _rules(gpu):
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    def load() -> None:
        for name in ("kill", "tgkill"):  # a child may signal only itself
            rules.add_rule(ALLOW, name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
            rules.add_rule(REFUSE, name, seccomp.Arg(0, seccomp.NE, os.getpid()))
        rules.load()

    return load


def _rules(gpu: bool) -> Iterator[Rule]:
    def equal(index: int, value: int) -> list[seccomp.Arg]:
        return [seccomp.Arg(index, seccomp.EQ, value)]

    def masked(index: int, mask: int, value: int) -> list[seccomp.Arg]:
        return [seccomp.Arg(index, seccomp.MASKED_EQ, mask, value)]

    yield from ((ALLOW, name, []) for name in ALLOWED.split())
    yield from ((REFUSE, name, []) for name in REFUSED.split())
    yield ALLOW, "clone", masked(0, CLONE_THREAD, CLONE_THREAD)
    yield REFUSE, "clone", masked(0, CLONE_THREAD, 0)
    # Before Linux 6.2, Landlock lets O_TRUNC empty any file that may be read.
    for name, flags in (("open", 1), ("openat", 2)):
        yield ALLOW, name, masked(flags, os.O_TRUNC, 0)
        yield ALLOW, name, masked(flags, os.O_ACCMODE, os.O_WRONLY)
        yield ALLOW, name, masked(flags, os.O_ACCMODE, os.O_RDWR)
    yield ALLOW, "prlimit64", equal(0, 0)
    yield from ((ALLOW, "prctl", equal(0, option)) for option in (PR_SET_NAME, PR_GET_NAME))
    yield from ((ALLOW, "fcntl", equal(1, getattr(fcntl, f"F_{name}"))) for name in FCNTLS)
    yield from ((ALLOW, "ioctl", equal(1, getattr(termios, name))) for name in IOCTLS)
    if gpu:
        yield from ((ALLOW, name, []) for name in GPU_CALLS.split())
        yield from ((ALLOW, "ioctl", masked(1, 0xFF00, kind << 8)) for kind in GPU_IOCTL_TYPES)
