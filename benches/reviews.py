"""A diff against the log of the session that reviewed it."""

from pathlib import Path

from harness import OURS, Contest, Job, Json, call, counts, same
from logs import LINES, session

# The log never shows the last page of every tenth file, and the added lines are in that page.
ADDED_LINE_COUNT = 40
UNREAD_FILE_INTERVAL = 10


def write_diff(project_directory: Path) -> int:
    """Writes a diff that appends the last lines of every second file, and returns its file count."""
    paths = sorted(project_directory.glob("src/**/*.rs"), key=lambda path: int(path.stem.removeprefix("unit_")))
    first_line = LINES - ADDED_LINE_COUNT + 1
    sections = []
    for path in paths[::2]:
        name = path.relative_to(project_directory)
        added_lines = "".join(f"+{line}\n" for line in path.read_text().splitlines()[-ADDED_LINE_COUNT:])
        header = f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n"
        sections.append(f"{header}@@ -{first_line - 1},0 +{first_line},{ADDED_LINE_COUNT} @@\n{added_lines}")
    (project_directory / "change.diff").write_text("".join(sections))
    return len(sections)


def create_review_contest(file_count: int) -> Contest:
    project_directory, _ = session(file_count)
    required_count = write_diff(project_directory)
    read_count = required_count - file_count // UNREAD_FILE_INTERVAL

    def verify_result(result: Json) -> None:
        counts(read_count, required_count)(result)
        same(result["lines_read"], read_count * ADDED_LINE_COUNT)

    arguments = {"expected_diff": "change.diff", "log": "session.jsonl"}
    return Contest(call(OURS, project_directory, "check_reading_tool", arguments, verify_result), units=file_count)


JOBS = [
    Job(
        "review",
        "A diff of 500 files against a 50 MB log",
        lambda scale: create_review_contest(1000 * scale),
        scales=True,
    ),
    Job("review-small", "A diff of 10 files against a log", lambda _: create_review_contest(20)),
]
