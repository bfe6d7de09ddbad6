"""Folders of dated and numbered files, and globs over them."""

import itertools
import random
import uuid
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from harness import OURS, PEERS, Contest, Job, Json, both_servers, call, counts, kept, same, shell

TOOL = "check_coverage_tool"
DAYS = [date(2014, 1, 1) + timedelta(number) for number in range(3705)]
FILES = 100_000


def words() -> list[str]:
    """27,000 names with no digit in them."""
    syllables = [consonant + vowel for consonant in "bkptvz" for vowel in "aeiou"]
    names = ["".join(parts) for parts in itertools.product(syllables, repeat=3)]
    random.Random(1).shuffle(names)
    return names


def rows_of(day: date, series: str) -> str:
    return "date,item,amount\n" + "".join(f"{day},{series} part {row},{row * 37 + day.day}.50\n" for row in range(20))


@kept
def daily_series(folder: Path, count: int) -> Json:
    """Each series has its own subfolder, and lacks one day."""
    size = 0
    for place, series in enumerate(words()[:count]):
        (folder / series).mkdir()
        for day in DAYS:
            if day != DAYS[100 + place]:
                size += (folder / series / f"{series}_{day}.csv").write_bytes(rows_of(day, series).encode())
    return {"read": count * (len(DAYS) - 1), "required": count * len(DAYS), "bytes": size}


def create_uuid(generator: random.Random) -> uuid.UUID:
    return uuid.UUID(int=generator.getrandbits(128))


def names_of(shape: str) -> Iterator[str]:
    chance, names = random.Random(1), words()
    match shape:
        case "flat":
            return (f"{series}_{day}.csv" for series in names[:27] for day in DAYS if day != DAYS[100])
        case "numbered":
            return (f"INV-{number:06}.csv" for number in range(1, FILES + 2) if number != 777)
        case "small":
            return (f"{series}_2024-{month:02}.csv" for series in names[:9000] for month in range(1, 13) if month != 5)
        case "hive":
            return (
                f"{table}/year={day.year}/month={day:%m}/day={day:%d}/part-{part:05}-{create_uuid(chance)}.c000.parquet"
                for table in names[:9]
                for day in DAYS
                if day != DAYS[100]
                for part in range(3)
            )
        case "uuid":
            return (f"{create_uuid(chance)}.csv" for _ in range(FILES))
        case "numbers":
            return ("_".join(str(chance.randrange(1000)) for _ in range(20)) + ".csv" for _ in range(FILES))
        case _:
            ids = (f"{uuid.UUID(int=chance.getrandbits(128))}.csv" for _ in range(FILES // 2))
            return itertools.chain(
                ids, (f"{names[number % 250]} {names[number // 250]}.csv" for number in range(FILES // 2))
            )


@kept
def renamed(folder: Path, shape: str) -> Json:
    """The daily files under other names. Hard links are quick to make, and as slow to list as any file."""
    for name, file in zip(names_of(shape), daily_series(27)[0].glob("*/*")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).hardlink_to(file)
    files = sum(1 for _ in folder.rglob("*.*"))
    return {"files": files, "gaps": {"flat": 27, "numbered": 1, "small": 9000, "hive": 9}.get(shape, 0)}


@kept
def monthly_reports(folder: Path) -> Json:
    for month in [date(year, number, 1) for year in (2024, 2025) for number in range(1, 13)]:
        if month not in (date(2025, 3, 1), date(2025, 7, 1)):
            rows = "".join(f"{month.replace(day=day)},{day}.50\n" for day in range(1, 29))
            (folder / f"report_{month:%Y-%m}.csv").write_text("date,amount\n" + rows)
    return {"read": 22, "required": 24}


def beside_find(folder: Path, ours_tool: str, arguments: Json, read: int, required: int, files: int) -> Contest:
    ours = call(OURS, folder, ours_tool, arguments, counts(read, required))
    return Contest(ours, [("`find`", shell("find . -type f -size +0 | wc -l", folder, str(files)))], files)


def names_only(scale: int) -> Contest:
    folder, truth = daily_series(27 * scale)
    files = truth["read"]
    contest = beside_find(folder, TOOL, {"open_files": False}, files, truth["required"], files)

    def verify(answer: Json) -> None:
        same(sum(len(period["files"]) for period in answer["periods"]), files)

    contest.peers.append(("Python, listing", call(PEERS, folder, "list_dated_files_tool", {}, verify)))
    return contest


def with_rows(scale: int) -> Contest:
    folder, truth = daily_series(27 * scale)
    cat = shell("find . -type f -exec cat {} + | wc -c", folder, str(truth["bytes"]))
    ours = call(OURS, folder, TOOL, {}, counts(truth["read"], truth["required"]))
    return Contest(ours, [("`find -exec cat`", cat)], truth["read"])


def shaped(shape: str) -> Contest:
    folder, truth = renamed(shape)
    files, arguments = truth["files"], {"open_files": False}
    periods = files // 3 if shape == "hive" else files
    contest = beside_find(folder, TOOL, arguments, periods, periods + truth["gaps"], files)
    if shape in ("unrelated", "uuid", "numbers"):
        contest.ours = call(OURS, folder, TOOL, arguments, lambda answer: same(answer["unmatched_count"], files))
    return contest


@kept
def write_object_listing(directory: Path) -> Json:
    """The output of `aws s3 ls --recursive` for 27 tables with 10 parts a day. Each table lacks one day."""
    tables, days = words()[:27], [day for day in DAYS if day != DAYS[100]]
    with (directory / "listing.txt").open("w") as file:
        for table, day, part in itertools.product(tables, days, range(10)):
            file.write(f"2024-03-02 04:10:09      52000 events/{table}/dt={day}/part-{part:05}.parquet\n")
    return {"read": len(tables) * len(days), "required": len(tables) * len(DAYS)}


def create_object_listing_contest(_scale: int) -> Contest:
    directory, expected = write_object_listing()
    ours = call(OURS, directory, TOOL, {"listing_file": "listing.txt"}, counts(**expected))
    return Contest(ours, units=expected["read"] * 10)


def listing(_scale: int) -> Contest:
    folder, truth = daily_series(27)
    ours = call(OURS, folder, "list_dated_files_tool", {}, lambda answer: same(answer["count"], len(DAYS)))
    return Contest(ours, units=truth["read"])


def globs(_scale: int) -> Contest:
    folder, truth = daily_series(27)
    arguments = {"expected_glob": ["**/*.csv"], "found_glob": ["**/*.csv", "!**/*_2020-*"]}
    return beside_find(
        folder, "check_set_coverage_tool", arguments, truth["read"] - 27 * 366, truth["read"], truth["read"]
    )


def everyday(_scale: int) -> Contest:
    folder, truth = monthly_reports()
    return both_servers(folder, TOOL, {}, counts(**truth))


def everyday_command(_scale: int) -> Contest:
    folder, _ = monthly_reports()
    python = shell(f"'{PEERS}/assurance' check .", folder, "22 of 24")
    return Contest(shell("assurance check . --exit-zero", folder, "22 of 24"), [("Python", python)])


JOBS = [
    Job("names", "100,000 files in 27 daily series, names only", names_only, {"`find`": 1}, scales=True),
    Job(
        "rows",
        "The same, every file's 20 rows checked",
        with_rows,
        {"`find -exec cat`": 2},
        most_megabytes=100,
        scales=True,
    ),
    Job("names-flat", "100,000 files in one folder", lambda _: shaped("flat"), neighbour="names"),
    Job("names-numbered", "A numbered run of 100,000", lambda _: shaped("numbered"), neighbour="names"),
    Job("names-unrelated", "100,000 names in no series", lambda _: shaped("unrelated"), neighbour="names"),
    Job("names-many-series", "9,000 monthly series of a year each", lambda _: shaped("small"), {"`find`": 1}),
    Job("names-hive", "100,000 files in hive partitions", lambda _: shaped("hive"), {"`find`": 1}),
    Job("names-uuid", "100,000 UUID names", lambda _: shaped("uuid"), {"`find`": 1}),
    Job("names-numbers", "100,000 names with 20 numbers each", lambda _: shaped("numbers"), neighbour="names"),
    Job("listing-file", "A listing file of 1,000,000 objects", create_object_listing_contest, most_megabytes=300),
    Job("names-listed", "100,000 files listed by period", listing, neighbour="names"),
    Job("globs", "Two sets of globs over 100,000 files", globs, neighbour="names"),
    Job("folder-small", "22 monthly files", everyday),
    Job("folder-small-command", "22 monthly files, `assurance check`", everyday_command),
]
