"""What a job is, how its input is kept, and how one run of a contender is timed and verified."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HOME = Path(os.environ["BENCH_DIR"]).resolve()
OURS = Path(os.environ["ASSURANCE_BIN"]).resolve()
PEERS = HOME / "venv/bin"

Json = dict[str, Any]


@dataclass
class Sample:
    seconds: float
    peak_bytes: int | None = None


# One timed run. It raises if its answer is wrong.
Run = Callable[[], Sample]


@dataclass
class Contest:
    ours: Run
    # A peer that can be used in several ways is given each, and its best time counts.
    peers: list[tuple[str, Run]] = field(default_factory=list)
    # Bytes, files or keys: whatever the job shares with its neighbour.
    units: int = 1


@dataclass
class Job:
    name: str
    title: str
    # From a multiple of the usual size.
    contest: Callable[[int], Contest]
    # How many times faster than each peer we must be.
    targets: dict[str, float] = field(default_factory=dict)
    most_megabytes: int | None = None
    # How many times less memory than each peer we must use.
    memory_targets: dict[str, float] = field(default_factory=dict)
    # The job whose time for one unit this one is set against.
    neighbour: str | None = None
    scales: bool = False


class WrongAnswer(Exception):
    pass


def same(got: object, wanted: object) -> None:
    if got != wanted:
        raise WrongAnswer(f"wanted {wanted!r:.300}, got {got!r:.300}")


def kept(write: Callable[..., Json]) -> Callable[..., tuple[Path, Json]]:
    """Runs `write(folder, *arguments)` once. Gives the folder, and what `write` said is true of it."""

    @functools.wraps(write)
    def input_of(*arguments: object) -> tuple[Path, Json]:
        folder = HOME / "inputs" / "-".join([write.__name__, *map(str, arguments)])
        truth = folder.with_suffix(".json")
        if not truth.exists():
            print(f"writing {folder.name}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            truth.write_text(json.dumps(write(folder, *arguments)))
            # Writing back would otherwise compete with the first runs.
            os.sync()
        return folder, json.loads(truth.read_text())

    return input_of


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    def send(self, line: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def request(self, method: str, params: Json) -> tuple[Json, float]:
        """The result, and the time from the request's first byte to the answer's last."""
        assert self.process.stdout
        line = json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode() + b"\n"
        start = time.perf_counter()
        self.send(line)
        answer = self.process.stdout.readline()
        seconds = time.perf_counter() - start
        return json.loads(answer)["result"], seconds

    def peak_bytes(self) -> int:
        # `wait4` would report this script's own size, which a child has until it calls exec.
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024


@contextmanager
def fresh_server(programs: Path, root: Path) -> Iterator[Server]:
    command = [programs / "assurance-mcp", "--root", root]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=1 << 16) as process:
        try:
            server = Server(process)
            client = {"name": "benches", "version": "1"}
            server.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
            server.send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
            yield server
        finally:
            process.kill()


def call(programs: Path, root: Path, tool: str, arguments: Json, verify: Callable[[Json], None]) -> Run:
    def run() -> Sample:
        with fresh_server(programs, root) as server:
            result, seconds = server.request("tools/call", {"name": tool, "arguments": arguments})
            if result.get("isError"):
                raise WrongAnswer(result["content"][0]["text"])
            verify(result["structuredContent"])
            return Sample(seconds, server.peak_bytes())

    return run


def both_servers(root: Path, tool: str, arguments: Json, verify: Callable[[Json], None], units: int = 1) -> Contest:
    ours, python = (call(programs, root, tool, arguments, verify) for programs in (OURS, PEERS))
    return Contest(ours, [("Python", python)], units)


def in_process(work: Callable[[], Any], verify: Callable[[Any], None]) -> Run:
    def run() -> Sample:
        start = time.perf_counter()
        answer = work()
        seconds = time.perf_counter() - start
        verify(answer)
        return Sample(seconds)

    return run


def shell(script: str, folder: Path, *wanted: str) -> Run:
    """Times a script, with our programs on its path. Its output must hold each of `wanted` as whole words."""
    environment = {"PATH": f"{OURS}:{PEERS}:{os.environ['PATH']}", "LC_ALL": "C", "HOME": str(folder)}

    def verify(done: subprocess.CompletedProcess[str]) -> None:
        same((done.returncode, done.stderr), (0, ""))
        for text in wanted:
            if not re.search(rf"(?<!\w){re.escape(text)}(?!\w)", done.stdout):
                raise WrongAnswer(f"no {text!r} in {done.stdout!r:.300}")

    command = ["bash", "-c", script]
    return in_process(
        lambda: subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True), verify
    )


def counts(read: int, required: int) -> Callable[[Json], None]:
    """Verifies the answer of a set, reading or folder check."""

    def verify(answer: Json) -> None:
        found = answer.get("coverage", answer)
        same((found["read"], found["required"], answer["complete"]), (read, required, read == required))

    return verify
