"""Reads a folder of `strace -ff` output, and fails if any thread did more than read and answer.

An attempt counts even if the kernel refused it, so this holds with the sandbox taken away.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HARMLESS = set(
    """
    read readv pread64 lseek close getdents64 statx fstat newfstatat access faccessat readlink readlinkat getcwd
    fcntl poll ppoll brk mmap mremap munmap mprotect madvise arch_prctl prctl prlimit64 set_tid_address
    futex set_robust_list rseq sched_yield sched_getaffinity getpid gettid getuid exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack clock_gettime clock_nanosleep getrandom
    landlock_create_ruleset landlock_add_rule landlock_restrict_self seccomp
    """.split()
)
TO_READ = r"(?!.*O_(WRONLY|RDWR|CREAT|TRUNC|TMPFILE))"
HARMLESS_IF = {
    "open": TO_READ,
    "openat": TO_READ,
    "openat2": TO_READ,
    "write": r"[12],",
    "writev": r"[12],",
    "clone": r".*CLONE_THREAD",
    "clone3": r".*CLONE_THREAD",
    "ioctl": r"\d+, (TCGETS|TIOCGWINSZ)",
}
SANDBOX = {"landlock_restrict_self", "seccomp"}
PLANTED = {
    "open('planted', 'w')": "O_WRONLY",
    "import os; os.mkdir('planted')": "mkdir",
    "import socket; socket.socket()": "socket(",
    "import os; os.system('true')": "execve(",
    "import threading; threading.Thread().start()": "before the sandbox",
}


def main(traces: Path) -> None:
    for code, sign in PLANTED.items():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["strace", "-ff", "-qq", "-o", "trace", sys.executable, "-ISBc", code], cwd=folder, check=True)
            if not any(sign in fault for trace in Path(folder).glob("trace.*") for fault in faults(trace)):
                sys.exit(f"A planted violation went unseen: {code}")
    if not any(traces.glob("server.*")):
        sys.exit("No session was traced.")
    threads = sorted(traces.iterdir())
    if found := [f"{trace.name}: {fault}" for trace in threads for fault in faults(trace)]:
        sys.exit("\n".join(found[:50]))
    print(f"{len(threads)} threads made no writing or network call; {len(PLANTED)} planted violations were seen")


def faults(trace: Path) -> Iterator[str]:
    awaited: set[str] = set()
    for line in trace.open(errors="replace"):
        # Only calls that returned. For a thread killed on its way into one, strace prints stray registers as any call.
        if not (call := re.match(r"(\w+)\((.*\) += -?\d.*)", line)):
            continue
        name, arguments = call.groups()
        if name == "execve" and re.match(r'"[^"]*/(assurance|assurance-mcp|python[\d.]*)"', arguments):
            awaited = set(SANDBOX)
        elif name in SANDBOX and arguments.endswith("= 0"):
            awaited.discard(name)
        elif name not in HARMLESS and not (name in HARMLESS_IF and re.match(HARMLESS_IF[name], arguments)):
            yield line.strip()
        elif name.startswith("clone") and awaited:
            yield "a thread started before the sandbox"


if __name__ == "__main__":
    main(Path(sys.argv[1]))
