"""Sets of keys: typed, from files, from a range and from retrieved chunks."""

import random
from pathlib import Path

from harness import HOME, OURS, Contest, Job, Json, both_servers, call, counts, kept, shell

TOOL = "check_set_coverage_tool"


def two_sides(count: int) -> tuple[list[str], list[str]]:
    """Both shuffled, and the found side lacks every fiftieth key."""
    expected = [f"INV-{number:08}" for number in range(1, count + 1)]
    found = [key for place, key in enumerate(expected) if place % 50]
    shuffle = random.Random(1).shuffle
    shuffle(expected)
    shuffle(found)
    return expected, found


@kept
def key_files(folder: Path, count: int) -> Json:
    expected, found = two_sides(count)
    (folder / "expected.txt").write_text("\n".join(expected) + "\n")
    (folder / "found.txt").write_text("\n".join(found) + "\n")
    (folder / "others.txt").write_text("\n".join(found).replace("INV", "ORD") + "\n")
    (folder / "found.csv").write_text("id,state\n" + ",paid\n".join(found) + ",paid\n")
    return {"read": len(found), "required": count}


def typed(count: int) -> Contest:
    expected, found = two_sides(count)
    return both_servers(HOME, TOOL, {"expected": expected, "found": found}, counts(len(found), count), count)


def from_files(scale: int, found: str = "found.txt") -> Contest:
    folder, truth = key_files(1_000_000 * scale)
    read, required = truth["read"] if found == "found.txt" else 0, truth["required"]
    ours = call(OURS, folder, TOOL, {"expected_file": "expected.txt", "found_file": found}, counts(read, required))
    comm = shell(f"comm -23 <(sort expected.txt) <(sort {found}) | wc -l", folder, str(required - read))
    return Contest(ours, [("`sort`, `comm`", comm)], required)


def from_sources(**arguments: str) -> Contest:
    folder, truth = key_files(1_000_000)
    return Contest(call(OURS, folder, TOOL, arguments, counts(**truth)), units=truth["required"])


def at_the_command_line(scale: int) -> Contest:
    contest = from_files(scale)
    folder, truth = key_files(contest.units)
    script = "assurance diff --expected expected.txt --found found.txt --exit-zero"
    contest.ours = shell(script, folder, f"{truth['read']} of {truth['required']}")
    return contest


def retrieval(_scale: int) -> Contest:
    documents = [f"acme/contract-{number}.md" for number in range(12)]
    chunks = [{"text": "A clause. " * 80, "metadata": {"source": documents[number % 8]}} for number in range(20)]
    arguments = {"expected_documents": documents, "retrieved_chunks": chunks}
    return both_servers(HOME, "check_retrieval_coverage_tool", arguments, counts(8, 12))


JOBS = [
    Job("keys", "100,000 keys over MCP", lambda scale: typed(100_000 * scale), {"Python": 20}, scales=True),
    Job("keys-files", "1,000,000 keys from files", from_files, {"`sort`, `comm`": 2}, scales=True),
    Job("keys-command", "1,000,000 keys, `assurance diff`", at_the_command_line, neighbour="keys-files"),
    Job(
        "keys-all-missing",
        "1,000,000 keys, none found",
        lambda scale: from_files(scale, "others.txt"),
        neighbour="keys-files",
    ),
    Job(
        "keys-range",
        "A range of 1,000,000 against a file",
        lambda _: from_sources(expected_range="INV-00000001..INV-01000000", found_file="found.txt"),
        neighbour="keys-files",
    ),
    Job(
        "keys-column",
        "1,000,000 keys against a CSV column",
        lambda _: from_sources(expected_file="expected.txt", found_file="found.csv", found_column="id"),
        neighbour="keys-files",
    ),
    Job("keys-small", "50 keys", lambda _: typed(50)),
    Job("retrieval-small", "20 chunks against 12 documents", retrieval),
]
