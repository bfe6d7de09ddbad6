"""Gaps inside tables."""

import random
from datetime import date, timedelta
from pathlib import Path

import duckdb
import polars

from harness import OURS, Contest, Job, Json, Run, call, counts, in_process, kept, same

TOOL = "check_table_coverage_tool"
STORE_COUNT = 50
DAY_COUNT = 366


@kept
def write_sales(directory: Path, row_count: int) -> Json:
    """Rows in random order. Each store lacks one day."""
    generator = random.Random(1)
    days = [str(date(2024, 1, 1) + timedelta(index)) for index in range(DAY_COUNT)]
    present: set[tuple[int, int]] = set()
    with open(directory / "sales.csv", "w") as file:
        file.write("day,store,customer,quantity,amount\n")
        for _ in range(row_count):
            day, store = generator.randrange(DAY_COUNT), generator.randrange(STORE_COUNT)
            if day == 100 + store:
                day += 1
            present.add((day, store))
            customer, quantity, cents = (generator.randrange(1, limit) for limit in (5_000, 200, 100_000))
            file.write(f"{days[day]},store {store},Client {customer},{quantity},{cents / 100:.2f}\n")
    return {"read": len(present), "required": STORE_COUNT * DAY_COUNT}


@kept
def write_statement(directory: Path, row_count: int) -> Json:
    """One row in 100,000 is missing."""
    generator = random.Random(1)
    balance_cents = break_count = 0
    with open(directory / "statement.csv", "w") as file:
        file.write("date,description,amount,balance\n")
        for index in range(row_count):
            amount_cents = generator.choice([-1, 1]) * generator.randrange(1, 100_000)
            balance_cents += amount_cents
            if index % 100_000 == 50_000:
                break_count += 1
                continue
            day = date(2024, 1, 1) + timedelta(index * DAY_COUNT // row_count)
            file.write(f"{day},Payment {index},{amount_cents / 100:.2f},{balance_cents / 100:.2f}\n")
    return {"break_count": break_count}


def time_count_query(query: str, expected_count: int) -> Run:
    return in_process(lambda: duckdb.connect().sql(query).fetchall(), lambda rows: same(rows, [(expected_count,)]))


def time_count_frame(frame: polars.LazyFrame, expected_count: int) -> Run:
    return in_process(lambda: frame.select(polars.len()).collect().item(), lambda count: same(count, expected_count))


def build_missing_days_contest(scale: int) -> Contest:
    directory, truth = write_sales(1_500_000 * scale)
    path = directory / "sales.csv"
    ours = call(OURS, directory, TOOL, {"source": path.name, "column": "day", "group_by": "store"}, counts(**truth))
    # The peers only count the distinct pairs, which is less than listing the missing ones.
    query = f"SELECT count(*) FROM (SELECT DISTINCT day, store FROM '{path}')"
    frame = polars.scan_csv(path).select("day", "store").unique()
    peers = [("DuckDB", time_count_query(query, truth["read"])), ("Polars", time_count_frame(frame, truth["read"]))]
    return Contest(ours, peers, path.stat().st_size)


def build_balance_contest(scale: int) -> Contest:
    directory, truth = write_statement(1_000_000 * scale)
    path, break_count = directory / "statement.csv", truth["break_count"]
    arguments = {"source": path.name, "column": "date", "amount_column": "amount", "balance_column": "balance"}
    ours = call(OURS, directory, TOOL, arguments, lambda result: same(result["balance_breaks_count"], break_count))
    table = f"read_csv('{path}', types = {{amount: 'DECIMAL(18, 2)', balance: 'DECIMAL(18, 2)'}})"
    query = f"SELECT count(*) FROM (FROM {table} QUALIFY lag(balance) OVER () + amount != balance)"
    rows = polars.scan_csv(path, schema_overrides=dict.fromkeys(["amount", "balance"], polars.Decimal(18, 2)))
    frame = rows.filter(polars.col("balance").shift() + polars.col("amount") != polars.col("balance"))
    peers = [("DuckDB", time_count_query(query, break_count)), ("Polars", time_count_frame(frame, break_count))]
    return Contest(ours, peers, path.stat().st_size)


TARGETS: dict[str, float] = {"DuckDB": 2, "Polars": 2}
JOBS = [
    Job("table-days", "Missing days by 50 groups, 1.5 M rows", build_missing_days_contest, TARGETS, scales=True),
    Job("table-balance", "A running balance, 1,000,000 rows", build_balance_contest, TARGETS, scales=True),
]
