"""Parquet, JSON Lines and ods."""

import json
import zipfile
from datetime import date, timedelta
from pathlib import Path

import duckdb
import polars

from harness import OURS, Contest, Job, Json, call, counts, in_process, kept, same
from tables import NAMES, PLACES, alone, nearly, sales, text_table, truth_of

PARQUET_ROW_COUNT = 1_500_000
KEY_COUNT = 500_000
PARTITION_COUNT = 7_300
ROWS_PER_PARTITION = 200
ODS_ROW_COUNT = 50_000


@kept
def write_parquet(directory: Path, row_count: int) -> Json:
    source_directory, truth = text_table("plain", row_count, 1)
    duckdb.read_csv(str(source_directory / "sales.csv")).write_parquet(str(directory / "sales.parquet"))
    (directory / "note.md").write_text("Figures as recorded.\n")
    return truth | {"file": "sales.parquet"}


@kept
def write_json_lines(directory: Path, record_count: int) -> Json:
    with open(directory / "orders.jsonl", "w") as file:
        for index, sale in enumerate(sales(record_count)):
            record = {"id": index, "date": str(sale.day), "region": sale.region, "amount": sale.figures[2] / 100}
            file.write(json.dumps(record) + "\n")
    return {"count": record_count}


@kept
def write_lake(directory: Path, partition_count: int) -> Json:
    for index in range(partition_count):
        day = date(2005, 1, 1) + timedelta(index)
        order_ids = range(index * ROWS_PER_PARTITION, (index + 1) * ROWS_PER_PARTITION)
        columns = {"day": [day] * ROWS_PER_PARTITION, "id": order_ids, "amount": [n % 997 / 4 for n in order_ids]}
        (directory / f"dt={day}").mkdir()
        polars.DataFrame(columns).write_parquet(directory / f"dt={day}/part-0.parquet", compression="snappy")
    return {"count": partition_count}


def format_ods_cell(value: str | float) -> str:
    attributes = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"<table:table-cell office:value-type={attributes}><text:p>{value}</text:p></table:table-cell>"


@kept
def write_ods(directory: Path, row_count: int) -> Json:
    sums = [0] * len(PLACES)
    rows: list[list[str | float]] = [[*NAMES]]
    for sale in sales(row_count):
        sums = [total + mantissa for total, mantissa in zip(sums, sale.figures)]
        numbers = [mantissa / 10**scale for mantissa, scale in zip(sale.figures, PLACES.values())]
        rows.append([str(sale.day), sale.region, sale.customer, *numbers])
    body = "".join(f"<table:table-row>{''.join(map(format_ods_cell, row))}</table:table-row>" for row in rows)
    table = f'<office:spreadsheet><table:table table:name="Sales">{body}</table:table></office:spreadsheet>'
    content = f"<office:document-content><office:body>{table}</office:body></office:document-content>"
    with zipfile.ZipFile(directory / "sales.ods", "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet", zipfile.ZIP_STORED)
        workbook.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        workbook.writestr("content.xml", content)
    return truth_of(directory / "sales.ods", row_count, sums, PLACES)


def create_parquet_contest(scale: int) -> Contest:
    directory, truth = write_parquet(PARQUET_ROW_COUNT * scale)
    path, verify = directory / truth["file"], nearly(truth)
    query = f"select count(*), {', '.join(f'sum({name})' for name in PLACES)} from read_parquet(?)"
    sums = [polars.len(), polars.col(list(PLACES)).sum()]
    database = duckdb.connect()
    contest = alone(directory, truth)
    contest.peers = [
        ("DuckDB", in_process(lambda: database.execute(query, [str(path)]).fetchone(), verify)),
        ("Polars", in_process(lambda: polars.scan_parquet(path).select(sums).collect().row(0), verify)),
    ]
    return contest


def create_json_keys_contest(scale: int) -> Contest:
    directory, truth = write_json_lines(KEY_COUNT * scale)
    path, key_count = directory / "orders.jsonl", truth["count"]
    arguments = {"folder": str(directory), "expected_range": f"0..{key_count - 1}", "found_file": path.name}
    query = "select count(*) from range(?) anti join read_json(?) on range = id"
    expected = polars.LazyFrame({"id": range(key_count)})
    database = duckdb.connect()

    def count_missing_with_polars() -> int:
        return expected.join(polars.scan_ndjson(path), on="id", how="anti").collect().height

    def count_missing_with_duckdb() -> object:
        return database.execute(query, [key_count, str(path)]).fetchall()[0][0]

    peers = [
        ("DuckDB", in_process(count_missing_with_duckdb, lambda count: same(count, 0))),
        ("Polars", in_process(count_missing_with_polars, lambda count: same(count, 0))),
    ]
    ours = call(OURS, directory, "check_set_coverage_tool", arguments, counts(key_count, key_count))
    return Contest(ours, peers, key_count)


def create_lake_contest(_scale: int) -> Contest:
    directory, truth = write_lake(PARTITION_COUNT)
    pattern, file_count = str(directory / "*/*.parquet"), truth["count"]
    query = "select dt, count(*), min(day), max(day) from read_parquet(?, hive_partitioning = true) group by dt"
    columns = [polars.len(), polars.min("day").alias("first"), polars.max("day").alias("last")]
    database = duckdb.connect()

    def count_groups_with_polars() -> int:
        return polars.scan_parquet(pattern, hive_partitioning=True).group_by("dt").agg(columns).collect().height

    def verify_count(count: int) -> None:
        same(count, file_count)

    peers = [
        ("DuckDB", in_process(lambda: len(database.execute(query, [pattern]).fetchall()), verify_count)),
        ("Polars", in_process(count_groups_with_polars, verify_count)),
    ]
    arguments = {"folder": str(directory)}
    ours = call(OURS, directory, "check_coverage_tool", arguments, counts(file_count, file_count))
    return Contest(ours, peers, file_count)


def create_ods_contest(scale: int) -> Contest:
    directory, truth = write_ods(ODS_ROW_COUNT * scale)
    path = directory / truth["file"]
    sums = [polars.len(), polars.col(list(PLACES)).sum()]
    contest = alone(directory, truth)
    contest.peers = [("Polars", in_process(lambda: polars.read_ods(path).select(sums).row(0), nearly(truth)))]
    return contest


JOBS = [
    Job(
        "parquet", "1.5 M rows of Parquet, all totals", create_parquet_contest, {"DuckDB": 1, "Polars": 1}, scales=True
    ),
    Job(
        "jsonl-keys",
        "Keys from 500,000 JSON Lines records",
        create_json_keys_contest,
        {"DuckDB": 2, "Polars": 2},
        most_megabytes=72,
        scales=True,
    ),
    Job("parquet-lake", "Row counts and dates of 7,300 Parquet files", create_lake_contest, {"DuckDB": 2, "Polars": 2}),
    Job("ods", "50,000 rows of ods, all totals", create_ods_contest, {"Polars": 1}, scales=True),
]
