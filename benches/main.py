"""Times assurance beside its peers, verifies every answer, and prints the tables of docs/performance.md.

Inputs and peers are kept in $BENCH_DIR (target/bench). With $ASSURANCE_BIN set, the programs in that
folder are timed and nothing is built. Exit 1 means that an answer was wrong.
"""

import argparse
import fnmatch
import os
import platform
import re
import sys
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import columns
import folders
import formats
import keys
import logs
import reviews
import tables
from harness import HOME, OURS, PEERS, Contest, Job, Run, Sample, WrongAnswer, fresh_server, same

PAGE = Path(__file__).parent.parent / "docs/performance.md"
# A contender sits out the remaining rounds once it has taken this long, start-up included.
SECONDS_EACH = 3


@dataclass
class Result:
    ours: Sample
    peers: dict[str, Sample]
    units: int


def main() -> int:
    jobs = [START, *keys.JOBS, *folders.JOBS, *tables.JOBS, *columns.JOBS, *formats.JOBS, *logs.JOBS, *reviews.JOBS]
    options = arguments(jobs)
    chosen = [job for job in jobs if any(fnmatch.fnmatch(job.name, name) for name in options.jobs or ["*"])]
    if not chosen:
        sys.exit("No job has such a name. --help lists them.")
    results, tenfold, failed, began = {}, {}, False, time.monotonic()
    for job in chosen:
        try:
            results[job.name] = measure(job.contest(1), options.rounds, with_peers=not options.alone)
            print(f"{job.name}: {duration(results[job.name].ours.seconds)}", file=sys.stderr)
            if job.scales and (options.tenfold or not options.jobs):
                tenfold[job.name] = measure(job.contest(10), options.rounds, with_peers=False).ours
        except WrongAnswer as wrong:
            print(f"{job.name}: WRONG: {wrong}", file=sys.stderr)
            failed = True
    print(f"took {time.monotonic() - began:.0f} s", file=sys.stderr)
    text = report([job for job in chosen if job.name in results], results, tenfold)
    print(text)
    if options.write and not failed:
        before, _, after = re.split(r"(?s)(?<=<!-- measured -->\n)(.*)(?=<!-- /measured -->)", PAGE.read_text())
        PAGE.write_text(before + text + after)
    return int(failed)


def arguments(jobs: list[Job]) -> argparse.Namespace:
    listing = "jobs:\n" + "\n".join(f"  {job.name:22}{job.title}" for job in jobs)
    parser = argparse.ArgumentParser(
        "benches/run", None, __doc__, listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="a name, or a pattern such as 'csv*'. Default: all")
    parser.add_argument("--tenfold", action="store_true", help="time the named jobs at ten times the size too")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--rounds", type=int, default=9, help="the most runs of each contender (9)")
    parser.add_argument("--write", action="store_true", help="put the tables of a full run into docs/performance.md")
    options = parser.parse_args()
    if options.write and (options.jobs or options.alone):
        parser.error("--write takes a full run")
    return options


def start(_scale: int) -> Contest:
    def listing(programs: Path) -> Run:
        def run() -> Sample:
            began = time.perf_counter()
            with fresh_server(programs, HOME) as server:
                tools = server.request("tools/list", {})[0]["tools"]
                seconds = time.perf_counter() - began
                same("check_staleness_tool" in [tool["name"] for tool in tools], True)
                return Sample(seconds, server.peak_bytes())

        return run

    return Contest(listing(OURS), [("Python", listing(PEERS))])


START = Job("start", "Start to `tools/list`", start, {"Python": 50}, memory_targets={"Python": 6})


def measure(contest: Contest, rounds: int, with_peers: bool) -> Result:
    """The best time and the worst memory of each. They take turns, so that a busy spell hits all."""
    contenders = [("ours", contest.ours), *(contest.peers if with_peers else [])]
    spent = [0.0] * len(contenders)
    samples: dict[str, list[Sample]] = {name: [] for name, _ in contenders}
    for turn in range(rounds):
        for index, (name, run) in enumerate(contenders):
            # The first run of all may have been the one that filled the file cache.
            if spent[index] < SECONDS_EACH or (turn, index) == (1, 0):
                began = time.perf_counter()
                try:
                    samples[name].append(run())
                except WrongAnswer as wrong:
                    raise WrongAnswer(f"{name}: {wrong}") from None
                spent[index] += time.perf_counter() - began
    best = {
        name: Sample(min(run.seconds for run in runs), max(run.peak_bytes or 0 for run in runs) or None)
        for name, runs in samples.items()
    }
    return Result(best.pop("ours"), best, contest.units)


def report(jobs: list[Job], results: dict[str, Result], tenfold: dict[str, Sample]) -> str:
    targets, others, larger = [], [], []
    for job in jobs:
        result = results[job.name]
        row = [f"`{job.name}`", job.title, shown(result.ours), against_peers(result)]
        if job.targets:
            targets.append([*row, "<br>".join(verdicts(job, result))])
        else:
            others.append([*row, against_neighbour(job, results)])
        if large := tenfold.get(job.name):
            larger.append([row[0], row[2], shown(large), times(large.seconds / result.ours.seconds)])
    columns = ["Job", "What", "Ours", "Peers (their time over ours)"]
    return "".join(
        [
            f"\n{machine()}\n",
            table("Targets", [*columns, "Target"], targets),
            table("Other shapes and sizes", [*columns, "Time a byte, file or key"], others),
            table("Ten times the size", ["Job", "Usual size", "Ten times", "Time grew"], larger),
            "\n",
        ]
    )


def against_peers(result: Result) -> str:
    ours = result.ours.seconds
    return "<br>".join(f"{name} {shown(peer)} ({times(peer.seconds / ours)})" for name, peer in result.peers.items())


def against_neighbour(job: Job, results: dict[str, Result]) -> str:
    if job.neighbour not in results:
        return ""
    own, other = (results[name].ours.seconds / results[name].units for name in (job.name, job.neighbour))
    return f"{times(own / other)} `{job.neighbour}`"


def verdicts(job: Job, result: Result) -> list[str]:
    ours, peak = result.ours.seconds, result.ours.peak_bytes or 0
    checks = {}
    for name, peer in result.peers.items():
        if factor := job.targets.get(name):
            checks[f"{factor:g}x {name}"] = peer.seconds >= factor * ours
        if factor := job.memory_targets.get(name):
            checks[f"1/{factor:g} of its memory"] = (peer.peak_bytes or 0) >= factor * peak
    if job.most_megabytes:
        checks[f"under {job.most_megabytes} MB"] = peak < job.most_megabytes * 1e6
    return [f"{target}: {'met' if is_met else '**missed**'}" for target, is_met in checks.items()]


def table(title: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |\n" for row in [columns, ["---"] * len(columns), *rows]]
    return f"\n### {title}\n\n" + "".join(lines) if rows else ""


def machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    hardware = f"{processor[0]}, {cores} cores, {memory:.0f} GiB, Linux, Python {platform.python_version()}"
    return f"Measured on {date.today()}: {hardware}. Load average at the end: {os.getloadavg()[1]:.1f}."


def shown(sample: Sample) -> str:
    return duration(sample.seconds) + (f", {sample.peak_bytes / 1e6:,.0f} MB" if sample.peak_bytes else "")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.{int(seconds < 0.01)}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:.{(ratio < 20) + (ratio < 1)}f}x"


if __name__ == "__main__":
    sys.exit(main())
