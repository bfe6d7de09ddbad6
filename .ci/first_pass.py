"""Settles most mutants in one build, where cargo-mutants would build once for each.

Every function gets a copy of its body for each of its mutants, and a variable picks one when the tests run.
A mutant meets only the tests that reach its function, the quickest first. Those that are caught or do not
compile are recorded for `cargo mutants --iterate`, which tries the rest in the ordinary way.

Run by `.ci/mutants` in its copy of the workspace, with the output of `cargo mutants --list --json` as input.
"""

import json
import os
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from multiprocessing import Pool
from operator import attrgetter
from pathlib import Path
from typing import Any

LIBRARY = f"crates/{os.environ['MUTATED_CRATE']}/src/lib.rs"
TARGET = ["--package", f"assurance-{os.environ['MUTATED_CRATE']}", "--test", os.environ["TEST_TARGET"]]
SWITCH = """
pub fn mutant(function: usize) -> usize {
    use std::sync::{LazyLock, atomic::AtomicBool, atomic::Ordering::Relaxed};
    static CHOSEN: LazyLock<usize> = LazyLock::new(|| std::env::var("MUTANT").unwrap().parse().unwrap());
    static REACHED: [AtomicBool; 1 << 16] = [const { AtomicBool::new(false) }; 1 << 16];
    if *CHOSEN == 0 && !REACHED[function].swap(true, Relaxed) {
        eprintln!("<reached {function}>");
    }
    *CHOSEN
}
"""
SIGNATURE = re.compile(rb"^ *(pub(\([^)]+\))? )?(?P<const>const )?fn [^{]*\{", re.MULTILINE)
# Processor time, so that a busy machine does not pass for an endless loop.
SECONDS_FOR_A_TEST = 3


@dataclass(frozen=True)
class Mutant:
    number: int
    name: str
    file: str
    function: int
    body: range
    mutated_body: bytes


def main(results: Path) -> None:
    listed = json.load(sys.stdin)
    sources = {file: Path(file).read_bytes() for file in {LIBRARY, *(entry["file"] for entry in listed)}}
    try:
        candidates = switchable(listed, sources)
        program, viable = build(candidates, sources)
    finally:
        for file, source in sources.items():
            Path(file).write_bytes(source)
    record(results / "unviable.txt", sorted(set(candidates) - set(viable), key=lambda mutant: mutant.number))
    tests = tests_by_function(program)
    batches = [(program, list(batch), tests[function]) for function, batch in groupby(viable, attrgetter("function"))]
    with Pool() as pool:
        caught = [mutant for batch in pool.starmap(catch, batches, chunksize=1) for mutant in batch]
    record(results / "caught.txt", caught)
    print(f"First pass: of {len(listed)} mutants, {len(caught)} caught and {len(candidates) - len(viable)} unviable")


def catch(program: str, mutants: list[Mutant], tests: list[str]) -> list[Mutant]:
    """The mutants are of one function, so the test that caught one is the likeliest to catch the next."""
    caught = []
    for mutant in mutants:
        if test := next((test for test in tests if run(program, test, mutant.number).returncode), None):
            tests = [test, *(other for other in tests if other != test)]
            caught.append(mutant)
        else:
            print(f"survived {mutant.name}", flush=True)
    return caught


def switchable(listed: list[dict[str, Any]], sources: dict[str, bytes]) -> list[Mutant]:
    """Those in a function that can hold several bodies: one that is not `const` and returns no `impl`."""

    def place(entry: dict[str, Any], span: dict[str, Any]) -> range:
        lines = sources[entry["file"]].decode().split("\n")
        start, end = (
            len("\n".join([*lines[: at["line"] - 1], lines[at["line"] - 1][: at["column"] - 1]]).encode())
            for at in (span["start"], span["end"])
        )
        return range(start, end)

    in_functions = [entry for entry in listed if entry["function"]]
    functions = list(dict.fromkeys((entry["file"], place(entry, entry["function"]["span"])) for entry in in_functions))
    mutants = []
    for number, entry in enumerate(in_functions, start=1):
        file, source, change = entry["file"], sources[entry["file"]], place(entry, entry["span"])
        outermost = max((span for name, span in functions if name == file and change.start in span), key=len)
        signature = SIGNATURE.search(source, source.rfind(b"\n", 0, outermost.start) + 1, outermost.stop)
        if signature and not signature["const"] and not re.search(rb"\) ->.*\bimpl\b", signature[0], re.DOTALL):
            body = range(signature.end() - 1, outermost.stop)
            text = source[body.start : change.start] + entry["replacement"].encode() + source[change.stop : body.stop]
            mutants.append(Mutant(number, entry["name"], file, functions.index((file, outermost)), body, text))
    return mutants


def build(mutants: list[Mutant], sources: dict[str, bytes]) -> tuple[str, list[Mutant]]:
    """The test program and the mutants in it. The compiler stops after each kind of error, so this takes rounds."""
    while True:
        places = {file: write(file, source, mutants) for file, source in sources.items()}
        command = ["cargo", "test", *TARGET, "--no-run", "--quiet", "--message-format=json"]
        cargo = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False)
        messages = [json.loads(line) for line in cargo.stdout.splitlines()]
        if cargo.returncode == 0:
            return next(message["executable"] for message in messages if message.get("executable")), mutants
        errors = [message["message"] for message in messages if message.get("message", {}).get("level") == "error"]
        broken = set()
        for span in (span for error in errors for span in error["spans"] if span["is_primary"]):
            while span["expansion"]:
                span = span["expansion"]["span"]
            broken |= {mutant for place, mutant in places.get(span["file_name"], []) if span["byte_start"] in place}
        if not broken:
            sys.exit("".join(error["rendered"] for error in errors[:5]) + "The model and its tests do not build.")
        mutants = [mutant for mutant in mutants if mutant not in broken]


def write(file: str, source: bytes, mutants: list[Mutant]) -> list[tuple[range, Mutant]]:
    """Returns the bytes that each mutant takes up."""
    text, copied, places = bytearray(), 0, []
    for mutant in sorted((mutant for mutant in mutants if mutant.file == file), key=lambda mutant: mutant.body.start):
        if copied <= mutant.body.start:
            text += source[copied : mutant.body.start + 1] + b"let chosen_mutant = crate::mutant(%d);" % mutant.function
            copied = mutant.body.start + 1
        branch = b"if chosen_mutant == %d { return %s; }" % (mutant.number, mutant.mutated_body)
        places.append((range(len(text), len(text) + len(branch)), mutant))
        text += branch
    Path(file).write_bytes(text + source[copied:] + (SWITCH.encode() if file == LIBRARY else b""))
    return places


def tests_by_function(program: str) -> dict[int, list[str]]:
    timed = []
    for test in re.findall(r"^(.+): test$", subprocess.check_output([program, "--list"], text=True), re.MULTILINE):
        start, outcome = time.monotonic(), run(program, test, 0)
        if outcome.returncode:
            sys.exit(f"{outcome.stderr.decode()[-2000:]}\n{test} fails, or takes too long, with no mutant.")
        timed.append((time.monotonic() - start, test, re.findall(rb"<reached (\d+)>", outcome.stderr)))
    tests = defaultdict(list)
    for _, test, functions in sorted(timed):
        for function in functions:
            tests[int(function)].append(test)
    return tests


def run(program: str, test: str, mutant: int) -> subprocess.CompletedProcess[bytes]:
    def cap() -> None:
        # Half as much with no mutant, so that a test that is merely slow never counts as a catch.
        seconds = SECONDS_FOR_A_TEST * (2 if mutant else 1)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    # With all its bodies, a function takes more stack.
    variables = os.environ | {"MUTANT": str(mutant), "RUST_MIN_STACK": str(64 << 20)}
    command = [program, "--exact", "--nocapture", test]
    return subprocess.run(command, env=variables, capture_output=True, preexec_fn=cap, check=False)


def record(file: Path, mutants: list[Mutant]) -> None:
    with file.open("a") as names:
        names.writelines(f"{mutant.name}\n" for mutant in mutants)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
