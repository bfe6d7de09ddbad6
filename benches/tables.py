"""Row counts and column totals of text tables and workbooks."""

import gzip
import hashlib
import math
import random
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal, localcontext
from pathlib import Path
from typing import Any

import duckdb
import fastexcel  # noqa: F401 (Polars would import it inside the timed call)
import polars

from harness import OURS, PEERS, Contest, Job, Json, Run, call, in_process, kept, same, shell

TOOL = "check_staleness_tool"
ROWS = 1_400_000
NAMES = ["date", "region", "customer", "quantity", "price", "amount", "tax", "balance"]
PLACES = {"quantity": 0, "price": 2, "amount": 2, "tax": 2, "balance": 2}


@dataclass
class Sale:
    day: date
    region: str
    customer: str
    # In hundredths, but for the quantity.
    figures: list[int]


def sales(count: int) -> Iterator[Sale]:
    """Figures of uneven length and sign, so that no branch on them can be predicted."""
    chance = random.Random(1)
    regions = ["north", "south", "east", "west", "overseas"]
    for _ in range(count):
        quantity, price = chance.randrange(1, 200), int(10 ** chance.uniform(1.5, 5))
        amount = quantity * price * (-1 if chance.random() < 0.1 else 1)
        figures = [quantity, price, amount, amount // 5, chance.randrange(-(10**7), 10**7)]
        day = date(2024, 1, 1) + timedelta(chance.randrange(366))
        yield Sale(day, chance.choice(regions), f"Client {chance.randrange(5000)}, Ltd", figures)


def truth_of(file: Path, rows: int, sums: list[int], places: dict[str, int]) -> Json:
    totals = {name: str(Decimal(units).scaleb(-places[name])) for name, units in zip(places, sums)}
    (file.parent / "note.md").write_text("Figures as recorded.\n")
    return {"file": file.name, "rows": rows, "totals": totals}


MONEY: dict[str, Callable[[float], str]] = {
    "plain": lambda value: f"{value:.2f}",
    "semicolons": lambda value: f"{value:.2f}".replace(".", ","),
    "currency": lambda value: f'"${value:,.2f}"' if value >= 0 else f'"(${-value:,.2f})"',
    "euros": lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
}


@kept
def text_table(folder: Path, style: str, rows: int, repeats: int) -> Json:
    separator, money = ";" if style in ("semicolons", "euros") else ",", MONEY[style]
    sums, lines = [0] * len(PLACES), []
    for sale in sales(rows):
        sums = [total + figure * repeats for total, figure in zip(sums, sale.figures)]
        figures = [str(sale.figures[0]), *(money(units / 100) for units in sale.figures[1:])]
        lines.append(separator.join([str(sale.day), sale.region, f'"{sale.customer}"', *figures]) + "\n")
    with open(folder / "sales.csv", "w", encoding="utf-8") as file:
        file.writelines([separator.join(NAMES) + "\n", *["".join(lines)] * repeats])
    return truth_of(folder / "sales.csv", rows * repeats, sums, PLACES)


@kept
def write_exponent_table(output_directory: Path, row_count: int) -> Json:
    """Writes `rate` as Python's `repr` writes a small float: up to 17 digits and an exponent."""
    generator, amount_total, rate_total = random.Random(2), 0, Decimal(0)
    with localcontext(prec=60), open(output_directory / "rates.csv", "w", encoding="utf-8") as file:
        file.write("date,region,customer,amount,rate\n")
        for sale in sales(row_count):
            amount, rate = sale.figures[2], repr(10 ** generator.uniform(-12, -5))
            amount_total, rate_total = amount_total + amount, rate_total + Decimal(rate)
            file.write(f'{sale.day},{sale.region},"{sale.customer}",{amount / 100:.2f},{rate}\n')
    truth = truth_of(output_directory / "rates.csv", row_count, [amount_total], {"amount": 2})
    truth["totals"]["rate"] = str(rate_total)
    return truth


@kept
def packed_table(folder: Path) -> Json:
    source, truth = text_table("plain", ROWS, 1)
    (folder / "sales.csv.gz").write_bytes(gzip.compress((source / "sales.csv").read_bytes(), 6))
    return truth | {"file": "sales.csv.gz", "bytes": (source / "sales.csv").stat().st_size}


@kept
def wide_table(folder: Path) -> Json:
    chance, places = random.Random(1), {f"sensor_{number}": 2 for number in range(2000)}
    rows = [[chance.randrange(10**6) for _ in places] for _ in range(1000)]
    body = "".join(",".join(f"{units / 100:.2f}" for units in row) + "\n" for row in rows)
    (folder / "wide.csv").write_text(",".join(places) + "\n" + body * 6)
    return truth_of(folder / "wide.csv", 6000, [6 * sum(column) for column in zip(*rows)], places)


@kept
def workbook(folder: Path, rows: int) -> Json:
    """Laid out as Excel saves it: shared strings, a date style, and numbers to 17 digits."""
    base = "http://schemas.openxmlformats.org"
    main, relation = f'xmlns="{base}/spreadsheetml/2006/main"', f"{base}/officeDocument/2006/relationships"
    strings: dict[str, int] = {}

    def text(value: str) -> str:
        return f' t="s"><v>{strings.setdefault(value, len(strings))}'

    def row(number: int, cells: list[str]) -> bytes:
        inside = "".join(f'<c r="{column}{number}"{cell}</v></c>' for column, cell in zip("ABCDEFGH", cells))
        return f'<row r="{number}" spans="1:8">{inside}</row>'.encode()

    def links(**targets: str) -> str:
        each = (f'<Relationship Id="{kind}" Type="{relation}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f'<Relationships xmlns="{base}/package/2006/relationships">{"".join(each)}</Relationships>'

    sums = [0] * len(PLACES)
    with zipfile.ZipFile(folder / "sales.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'<worksheet {main}><dimension ref="A1:H{rows + 1}"/><sheetData>'.encode())
            sheet.write(row(1, [text(name) for name in NAMES]))
            for number, sale in enumerate(sales(rows), 2):
                sums = [total + figure for total, figure in zip(sums, sale.figures)]
                figures = [f"><v>{units / 10**places:.17g}" for units, places in zip(sale.figures, PLACES.values())]
                day = f' s="1"><v>{(sale.day - date(1899, 12, 30)).days}'
                sheet.write(row(number, [day, text(sale.region), text(sale.customer), *figures]))
            sheet.write(b"</sheetData></worksheet>")
        parts = {
            "workbook": "sheet.main",
            "worksheets/sheet1": "worksheet",
            "styles": "styles",
            "sharedStrings": "sharedStrings",
        }
        kind = "application/vnd.openxmlformats-officedocument.spreadsheetml"
        types = "".join(
            f'<Override PartName="/xl/{part}.xml" ContentType="{kind}.{name}+xml"/>' for part, name in parts.items()
        )
        for name, xml in {
            "[Content_Types].xml": f'<Types xmlns="{base}/package/2006/content-types">{types}</Types>',
            "_rels/.rels": links(officeDocument="xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": links(
                worksheet="worksheets/sheet1.xml", styles="styles.xml", sharedStrings="sharedStrings.xml"
            ),
            "xl/workbook.xml": f'<workbook {main} xmlns:r="{relation}"><sheets><sheet name="Sales" sheetId="1" r:id="worksheet"/></sheets></workbook>',
            "xl/styles.xml": f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
            "xl/sharedStrings.xml": f"<sst {main}>"
            + "".join(f"<si><t>{value}</t></si>" for value in strings)
            + "</sst>",
        }.items():
            book.writestr(name, xml)
    return truth_of(folder / "sales.xlsx", rows, sums, PLACES)


def staleness(programs: Path, folder: Path, truth: Json) -> Run:
    """Every claim is zero, so the answer must give each figure. A bare `current` would prove less."""
    claims = {"rows": 0, "numeric": [{"name": name, "total": 0} for name in truth["totals"]]}
    arguments = {"folder": str(folder), "document": "note.md", "source": truth["file"], "recorded_facts": claims}

    def verify(answer: Json) -> None:
        found = {entry["measure"].removesuffix(" total"): entry["current"] for entry in answer["divergences"]}
        if programs == PEERS:
            return nearly(truth)([found.get(name, 0) for name in ["rows", *truth["totals"]]])
        same(found.pop("rows", None), truth["rows"])
        same(
            {name: Decimal(str(total)) for name, total in found.items()},
            {name: Decimal(total) for name, total in truth["totals"].items()},
        )

    return call(programs, folder, TOOL, arguments | ({"limit": 10_000} if programs == OURS else {}), verify)


def nearly(truth: Json) -> Callable[[Any], None]:
    """The peers sum in floating point."""

    def verify(figures: Any) -> None:
        for got, wanted in zip(figures, [truth["rows"], *truth["totals"].values()], strict=True):
            if not math.isclose(got, float(wanted), rel_tol=1e-9):
                same(got, wanted)

    return verify


def alone(folder: Path, truth: Json) -> Contest:
    return Contest(staleness(OURS, folder, truth), units=truth.get("bytes", (folder / truth["file"]).stat().st_size))


def with_engines(folder: Path, truth: Json, sql_options: str = "", **options: Any) -> Contest:
    path, verify = folder / truth["file"], nearly(truth)
    sums = [polars.len(), polars.col(list(truth["totals"])).sum()]
    query = f"select count(*), {', '.join(f'sum({name})' for name in truth['totals'])} from read_csv(?{sql_options})"
    database, contest = duckdb.connect(), alone(folder, truth)
    contest.peers = [
        ("DuckDB", in_process(lambda: database.execute(query, [str(path)]).fetchone(), verify)),
        ("Polars", in_process(lambda: polars.read_csv(path, **options).select(sums).row(0), verify)),
        (
            "Polars",
            in_process(
                lambda: polars.scan_csv(path, **options).select(sums).collect(engine="streaming").row(0), verify
            ),
        ),
    ]
    return contest


def plain(scale: int) -> Contest:
    folder, truth = text_table("plain", ROWS, scale)
    contest = with_engines(folder, truth)
    contest.peers += [
        ("Python", staleness(PEERS, folder, truth)),
        ("`wc -l`", shell("wc -l sales.csv", folder, str(truth["rows"] + 1))),
    ]
    return contest


def semicolons(_scale: int) -> Contest:
    return with_engines(
        *text_table("semicolons", ROWS, 1), ", decimal_separator = ','", separator=";", decimal_comma=True
    )


def recording(_scale: int) -> Contest:
    folder, truth = text_table("plain", ROWS, 1)
    digest = hashlib.sha256((folder / "sales.csv").read_bytes()).hexdigest()
    contest = alone(folder, truth)
    contest.ours = shell("assurance stale sales.csv --record", folder, digest, truth["totals"]["quantity"])
    contest.peers = [("`sha256sum`", shell("sha256sum sales.csv", folder, digest))]
    return contest


def with_python(folder: Path, truth: Json) -> Contest:
    contest = alone(folder, truth)
    contest.peers.append(("Python", staleness(PEERS, folder, truth)))
    return contest


def sheet(rows: int) -> Contest:
    folder, truth = workbook(rows)
    sums = [polars.len(), polars.col(list(PLACES)).sum()]
    contest = with_python(folder, truth)
    contest.peers.append(
        ("Polars", in_process(lambda: polars.read_excel(folder / "sales.xlsx").select(sums).row(0), nearly(truth)))
    )
    return contest


JOBS = [
    Job(
        "csv",
        "100 MB CSV, 8 columns (5 numeric, 1 quoted), all totals",
        plain,
        {"Python": 100, "DuckDB": 3, "Polars": 1.5},
        most_megabytes=64,
        scales=True,
    ),
    Job(
        "workbook",
        "The same columns, 100,000 rows of xlsx",
        lambda scale: sheet(100_000 * scale),
        {"Python": 15, "Polars": 1},
        scales=True,
    ),
    Job("csv-semicolons", "100 MB, semicolons and decimal commas", semicolons, neighbour="csv"),
    Job(
        "csv-currency",
        "The same rows as `($1,234.50)`",
        lambda _: alone(*text_table("currency", ROWS, 1)),
        neighbour="csv",
    ),
    Job("csv-euros", "The same rows as `-1.234,50 €`", lambda _: alone(*text_table("euros", ROWS, 1)), neighbour="csv"),
    Job(
        "csv-exponents",
        "1.5 M rows with one column of exponents",
        lambda _: with_engines(*write_exponent_table(1_500_000)),
        {"DuckDB": 2, "Polars": 2},
    ),
    Job("csv-gzip", "100 MB, gzipped", lambda _: with_engines(*packed_table()), neighbour="csv"),
    Job("csv-wide", "2,000 numeric columns, 6,000 rows", lambda _: with_engines(*wide_table()), neighbour="csv"),
    Job("csv-record", "100 MB, totals and sha256, `assurance stale --record`", recording, neighbour="csv"),
    Job("csv-small", "A CSV of 200 rows", lambda _: with_python(*text_table("plain", 200, 1))),
    Job("workbook-small", "A workbook of 200 rows", lambda _: sheet(200)),
]
