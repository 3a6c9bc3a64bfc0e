"""The 99 TPC-DS queries, at a quarter of the scale. The limit is the same SQL on local tables."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench import workload
from bench.lab import Lab
from bench.result import Result
from support import cache, sandbox

# The last release whose package has the generator and the queries built in.
DUCKDB = "duckdb==1.0.0"

EXPORT = """
import duckdb, json, sys
db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.execute(f"CALL dsdgen(sf = {sys.argv[1]})")
tables = {}
for (table,) in db.execute("SHOW TABLES").fetchall():
    tables[table] = []
    for name, type, *_ in db.execute(f"DESCRIBE {table}").fetchall():
        if type == "VARCHAR":
            # The generator writes some NULLs as empty strings, which a workload cannot have.
            db.execute(f"UPDATE {table} SET {name} = NULL WHERE {name} = ''")
            (length,) = db.execute(f"SELECT max(length({name})) FROM {table}").fetchone()
            type = f"varchar({max(length or 0, 20)})"
        tables[table].append([name, type])
    db.execute(f"COPY {table} TO '{sys.argv[2]}/{table}.csv' (HEADER false)")
queries = db.execute("SELECT query_nr, query FROM tpcds_queries()").fetchall()
with open(f"{sys.argv[2]}/workload.json", "w") as file:
    json.dump({"tables": tables, "queries": queries}, file)
"""

# The other tables have their first column for a key. There are no further indexes.
KEYS = {
    "store_sales": "ss_item_sk, ss_ticket_number",
    "store_returns": "sr_item_sk, sr_ticket_number",
    "catalog_sales": "cs_item_sk, cs_order_number",
    "catalog_returns": "cr_item_sk, cr_order_number",
    "web_sales": "ws_item_sk, ws_order_number",
    "web_returns": "wr_item_sk, wr_order_number",
    "inventory": "inv_date_sk, inv_item_sk, inv_warehouse_sk",
}


def make_workload(scale: float) -> workload.Workload:
    def generate(folder: Path) -> None:
        folder.mkdir()
        python = cache.pypi(DUCKDB.replace("==", "-"), DUCKDB) / "bin/python"
        sandbox.run(python, "-c", EXPORT, scale, folder)

    folder = cache.entry(f"tpcds-{cache.digest(scale, DUCKDB, EXPORT)}", generate)
    exported = json.loads((folder / "workload.json").read_text())
    tables = {
        table: ", ".join(f"{name} {type}" for name, type in columns)
        + f", PRIMARY KEY ({KEYS.get(table, columns[0][0])})"
        for table, columns in exported["tables"].items()
    }
    queries = {f"DS{number}": sql.strip().rstrip(";") for number, sql in exported["queries"]}

    # At a small scale its divisor is zero.
    queries["DS90"] = queries["DS90"].replace("/cast(pmc AS", "/cast(nullif(pmc, 0) AS")
    return workload.Workload("tpcds", tables, [], folder, queries)


def mariadb(lab: Lab) -> Iterator[Result]:
    return workload.compare(lab, make_workload(lab.scale / 4), "MariaDB", unreduced_at_most=10)


def postgresql(lab: Lab) -> Iterator[Result]:
    return workload.compare(lab, make_workload(lab.scale / 4), "PostgreSQL", unreduced_at_most=2)


CASES = [mariadb, postgresql]
