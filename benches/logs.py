"""A client's log against the files that it read."""

import json
import random
import shutil
import subprocess
from pathlib import Path

from harness import OURS, Contest, Job, Json, Sample, call, counts, kept, same, shell

LINES = 440
PAGE = 110


def records(project: Path, file: Path, first: int, lines: list[str], name: str) -> list[Json]:
    """One page of a file, as Claude Code logs it."""
    shared = {"cwd": str(project), "sessionId": "bench", "isSidechain": False, "version": "2.1.200"}
    use = {
        "type": "tool_use",
        "id": name,
        "name": "Read",
        "input": {"file_path": str(file), "offset": first, "limit": PAGE},
    }
    shown = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, first))
    result = {"type": "tool_result", "tool_use_id": name, "content": shown}
    copy = {
        "filePath": str(file),
        "content": "\n".join(lines),
        "startLine": first,
        "numLines": len(lines),
        "totalLines": LINES + 1,
    }
    return [
        shared | {"type": "assistant", "uuid": f"{name}-call", "message": {"role": "assistant", "content": [use]}},
        shared
        | {
            "type": "user",
            "uuid": name,
            "parentUuid": f"{name}-call",
            "message": {"role": "user", "content": [result]},
            "toolUseResult": {"type": "text", "file": copy},
        },
    ]


@kept
def session(folder: Path, files: int) -> Json:
    """Each file is read a page at a time, and every tenth is left without its last page."""
    chance = random.Random(1)
    with open(folder / "session.jsonl", "w") as log:
        for number in range(files):
            file = folder / f"src/part_{number // 50}/unit_{number}.rs"
            lines = [
                f'    let value_{line} = compute("{chance.getrandbits(48):x}", {number});' for line in range(LINES)
            ]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("\n".join(lines) + "\n")
            for start in range(0, LINES - (0 if number % 10 else PAGE), PAGE):
                page = records(folder, file, start + 1, lines[start : start + PAGE], f"read-{number}-{start}")
                log.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in page)
    # agentcov takes its files from git.
    subprocess.run("git init --quiet && git add src", shell=True, cwd=folder, check=True, capture_output=True)
    return {"lines_read": files * LINES - files // 10 * PAGE, "lines_required": files * LINES}


def reading(files: int) -> Contest:
    folder, truth = session(files)

    def verify(answer: Json) -> None:
        counts(files - files // 10, files)(answer)
        same({name: answer[name] for name in truth}, truth)

    def agentcov() -> Sample:
        shutil.rmtree(folder / ".agentcov", ignore_errors=True)
        script = "agentcov backfill --agent claude --path session.jsonl && agentcov summary"
        return shell(script, folder, f"{truth['lines_read']}/{truth['lines_required']}")()

    ours = call(OURS, folder, "check_reading_tool", {"expected_glob": ["src/**/*.rs"], "log": "session.jsonl"}, verify)
    return Contest(ours, [("agentcov", agentcov)], files)


@kept
def write_truncated_session(directory: Path, file_count: int) -> Json:
    """The log of `session`, then a read that the client truncated, so that the hook makes both of its passes."""
    project, _ = session(file_count)
    file = project / "src/part_0/unit_0.rs"
    call, result = records(project, file, 1, file.read_text().splitlines()[:PAGE], "truncated")
    call["message"]["content"][0]["input"] = {"file_path": str(file)}
    result["toolUseResult"]["file"]["truncatedByTokenCap"] = True
    log = directory / "session.jsonl"
    log.write_text((project / "session.jsonl").read_text() + f"{json.dumps(call)}\n{json.dumps(result)}\n")
    (directory / "event.json").write_text(json.dumps({"cwd": str(project), "transcript_path": str(log)}))
    return {"unread": f"{LINES - PAGE + 1}-{LINES}"}


def build_hook_contest(scale: int) -> Contest:
    directory, expected = write_truncated_session(100 * scale)
    return Contest(shell("assurance session --hook < event.json", directory, "block", expected["unread"]))


JOBS = [
    Job(
        "log",
        "50 MB client log against 1,000 files",
        lambda scale: reading(1000 * scale),
        {"agentcov": 10},
        scales=True,
    ),
    Job("log-small", "A log of 20 files", lambda _: reading(20)),
    Job("session-hook", "`session --hook` on a 5 MB log", build_hook_contest, scales=True),
]
