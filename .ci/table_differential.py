"""Compares `assurance table` with DuckDB on generated tables.

Usage: table_differential.py ASSURANCE [CASE_COUNT [SEED]]

DuckDB writes each table and computes its missing periods, duplicate numbers or balance breaks in SQL. The script
exits 1 if any result differs. It needs the `duckdb` package.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

Result = dict[str, Any]
Findings = list[tuple[Any, ...]]

FILE_FORMATS = {
    "table.csv": "FORMAT csv",
    "table.tsv.gz": "FORMAT csv, DELIMITER '\t'",
    "table.csv.zst": "FORMAT csv",
    "table.jsonl": "FORMAT json",
    "table.json": "FORMAT json, ARRAY true",
    "table.parquet": "FORMAT parquet",
}
# For each cadence: DuckDB's date part, and the format of a period's key.
CADENCES = {
    "hourly": ("hour", "%Y-%m-%dT%H"),
    "daily": ("day", "%Y-%m-%d"),
    "weekly": ("week", "%G-W%V"),
    "monthly": ("month", "%Y-%m"),
    "yearly": ("year", "%Y"),
}
TIME_EXPRESSIONS = ["time", "strftime(time, '%Y/%m/%d %H:%M')", "strftime(time, '%b %-d, %Y %I:%M %p')"]


@dataclass
class Case:
    """A query for the table, the arguments that check it, and DuckDB's findings."""

    query: str
    arguments: list[str]
    expected: Findings
    get_findings: Callable[[Result], Findings]


def list_missing_periods(result: Result) -> Findings:
    return sorted((entry["series"], entry["key"]) for entry in result["coverage"]["missing"])


def list_missing_and_duplicate_numbers(result: Result) -> Findings:
    missing = [(entry["key"], 0) for entry in result["coverage"]["missing"]]
    return sorted(missing + [(entry["key"], entry["count"]) for entry in result["duplicates"]])


def list_balance_breaks(result: Result) -> Findings:
    breaks = result["balance_breaks"]
    return sorted((entry["group"], Decimal(entry["expected"]), Decimal(entry["actual"])) for entry in breaks)


def build_date_case(database: duckdb.DuckDBPyConnection, generator: random.Random) -> Case:
    cadence = generator.choice(list(CADENCES))
    part, key_format = CADENCES[cadence]
    period_count, row_count = generator.randint(5, 60), generator.choice([200, 1_000, 3_000])
    database.execute(f"""
        CREATE OR REPLACE TABLE events AS
        SELECT TIMESTAMP '2003-12-29' + to_seconds(floor(random() * epoch(INTERVAL {period_count} {part}))) AS time,
               'store ' || floor(random() * 4)::INT AS store
        FROM range({row_count})""")
    expected = database.sql(f"""
        WITH present AS (SELECT store, date_trunc('{part}', time) AS period FROM events),
             periods AS (SELECT unnest(generate_series(min(period), max(period), INTERVAL 1 {part})) FROM present)
        SELECT store, strftime(period, '{key_format}')
        FROM (SELECT store, periods.* FROM present, periods EXCEPT FROM present) AS missing(store, period)""")
    query = f"SELECT {generator.choice(TIME_EXPRESSIONS)} AS time, store FROM events"
    arguments = ["--column", "time", "--group-by", "store", "--cadence", cadence]
    return Case(query, arguments, sorted(expected.fetchall()), list_missing_periods)


def build_number_case(database: duckdb.DuckDBPyConnection, generator: random.Random) -> Case:
    key = generator.choice(["number::VARCHAR", "printf('INV-%06d', number)"])
    first, count = generator.randint(1, 90_000), generator.randint(50, 2_000)
    database.execute(f"""
        CREATE OR REPLACE TABLE invoices AS
        SELECT {first} + floor(random() * {count})::INT AS number FROM range({generator.choice([1, 8]) * count})""")
    expected = database.sql(f"""
        SELECT {key}, count(invoices.number)
        FROM (SELECT unnest(generate_series(min(number), max(number))) AS number FROM invoices)
        LEFT JOIN invoices USING (number) GROUP BY ALL HAVING count(invoices.number) != 1""")
    query = f"SELECT {key} AS invoice, 'paid' AS status FROM invoices"
    return Case(query, ["--column", "invoice"], sorted(expected.fetchall()), list_missing_and_duplicate_numbers)


def build_balance_case(database: duckdb.DuckDBPyConnection, generator: random.Random) -> Case:
    database.execute(f"""
        CREATE OR REPLACE TABLE ledger AS
        FROM (SELECT *, sum(amount) OVER (PARTITION BY account ORDER BY id)::DECIMAL(15, 2) AS balance
              FROM (SELECT range AS id, 'account ' || range % 3 AS account,
                           (random() * 2000 - 1000)::DECIMAL(15, 2) AS amount
                    FROM range({generator.choice([60, 2_000, 100_000])})))
        WHERE random() >= {generator.choice([0, 0.001, 0.05])}""")
    expected = database.sql("""
        SELECT account, lag(balance) OVER (PARTITION BY account ORDER BY id) + amount AS expected, balance
        FROM ledger QUALIFY expected != balance""")
    query = f"SELECT account, amount, balance FROM ledger ORDER BY id {generator.choice(['ASC', 'DESC'])}"
    arguments = ["--group-by", "account", "--amount-column", "amount", "--balance-column", "balance"]
    return Case(query, arguments, sorted(expected.fetchall()), list_balance_breaks)


def find_difference(program: str, path: Path, case: Case) -> str | None:
    command = [program, "table", str(path), "--json", "--exit-zero", *case.arguments]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, parse_float=Decimal)
    actual = case.get_findings(result)
    # A duplicate, whose count is above 1, does not change the verdict.
    is_complete = all(isinstance(finding[1], int) and finding[1] > 1 for finding in case.expected)
    if actual == case.expected and result["complete"] == is_complete:
        return None
    differences = sorted(set(actual) ^ set(case.expected))[:5]
    return f"{path.name}: {case.query}\n  {result['summary']}\n  differences: {differences}"


def main() -> int:
    program = sys.argv[1]
    case_count = int(sys.argv[2]) if len(sys.argv) > 2 else 90
    generator = random.Random(int(sys.argv[3]) if len(sys.argv) > 3 else 1)
    # With one thread, DuckDB's random numbers follow its seed.
    database = duckdb.connect(config={"threads": 1})
    database.execute("SELECT setseed(?)", [generator.random()])
    builders = [build_date_case, build_number_case, build_balance_case]
    failure_count = finding_count = 0
    with tempfile.TemporaryDirectory() as directory:
        for index in range(case_count):
            case = builders[index % len(builders)](database, generator)
            file_name, options = generator.choice(list(FILE_FORMATS.items()))
            path = Path(directory, file_name)
            database.execute(f"COPY ({case.query}) TO '{path}' ({options})")
            finding_count += len(case.expected)
            if difference := find_difference(program, path, case):
                print(difference)
                failure_count += 1
    print(f"{case_count - failure_count} of {case_count} tables agree with DuckDB, on {finding_count} findings")
    return 1 if failure_count or not finding_count else 0


if __name__ == "__main__":
    sys.exit(main())
