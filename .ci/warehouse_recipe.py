"""Runs the warehouse recipe of docs/recipes.md against a DuckDB database with planted gaps.

Usage: warehouse_recipe.py

`duckdb` (the command-line program) and `assurance` must be on PATH.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

RECIPES_PAGE = Path(__file__).parent.parent / "docs/recipes.md"
# One order in each hour of March for each region, but none for `us` on 17 March. Order 7 was never shipped.
CREATE_TABLES = """
    CREATE TABLE orders AS
    SELECT range AS order_id, ['eu', 'us'][range % 2 + 1] AS region,
           TIMESTAMP '2024-03-01' + to_hours(range // 2) AS created_at
    FROM range(31 * 24 * 2) WHERE NOT (region = 'us' AND day(created_at) = 17);
    CREATE TABLE shipments AS SELECT order_id FROM orders WHERE order_id != 7;
"""
EXPECTED_TEXTS = ["61 of 62 days", "no rows for: 2024-03-17 of us", "1463 of 1464 orders — not in shipments: 7 —"]


def extract_script(page: str) -> str:
    section = page.split("## Check data in a warehouse")[1]
    return section.split("```sh\n")[1].split("```")[0]


def main() -> int:
    script = extract_script(RECIPES_PAGE.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(["duckdb", "warehouse.db", CREATE_TABLES], cwd=directory, check=True)
        process = subprocess.run(["bash", "-c", script], cwd=directory, capture_output=True, text=True, check=False)
    absent_texts = [text for text in EXPECTED_TEXTS if text not in process.stdout]
    if absent_texts or process.stderr or process.returncode != 1:
        print(f"Exit code {process.returncode}; absent: {absent_texts}\n{process.stdout}{process.stderr}")
        return 1
    print("The warehouse recipe finds the missing day and the missing order")
    return 0


if __name__ == "__main__":
    sys.exit(main())
