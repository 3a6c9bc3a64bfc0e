"""Reading PostgreSQL and SQLite, and through ODBC. The peer is postgres_fdw."""

import statistics
from collections.abc import Iterator
from urllib.parse import quote

from bench import bare, measure
from bench.lab import Lab, Route
from bench.result import Result, flat_memory
from support import cache, sandbox

SCAN = "SELECT * FROM lineitem"
LOOK_UP = "SELECT * FROM customer WHERE c_custkey = {}"

DUCKDB = "1.5.5"

# The count of each column makes DuckDB fetch them all, and keep no row.
DUCKDB_SCAN = """
import duckdb, duckdb_extension_postgres_scanner as scanner, pathlib, sys, time
db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.load_extension(str(next(pathlib.Path(scanner.__file__).parent.rglob("*.duckdb_extension"))))
db.execute(f"ATTACH '{sys.argv[1]}' AS source (TYPE postgres, READ_ONLY)")
db.execute("SELECT * FROM source.lineitem LIMIT 1").fetchall()
start = time.perf_counter()
counts = db.execute("SELECT count(COLUMNS(*)) FROM source.lineitem").fetchone()
print(min(counts), time.perf_counter() - start)
"""


def _routes(lab: Lab) -> list[Route]:
    return [lab.ours(lab.postgresql).imported(), lab.postgres_fdw(lab.postgresql).imported()]


def _memory(lab: Lab, route: Route, driver: str) -> Result:
    return flat_memory(f"Memory, {driver}", *measure.scan_megabytes(route, lab.lineitems))


def _odbc_scan(lab: Lab, route: Route, driver: str) -> Result:
    limit = measure.bare_client(lambda: bare.odbc(route.remote, SCAN), lab.lineitems)
    ours = measure.scan(route, SCAN, lab.lineitems)
    return Result(f"Scan of lineitem through {driver}", ours, limit=limit, within=1.2)


def scan(lab: Lab) -> Iterator[Result]:
    copy = "COPY lineitem TO STDOUT"
    limit = measure.bare_client(lambda: bare.native(lab.postgresql, copy), lab.lineitems)
    routes = _routes(lab)
    ours, peer = (measure.scan(route, SCAN, lab.lineitems) for route in routes)
    work = "Scan of lineitem on PostgreSQL"
    yield Result(work, ours, peer, limit, faster=2.2, within=1.1, headline=True)
    yield _memory(lab, routes[0], "libpq")


def duckdb_scanner(lab: Lab) -> Iterator[Result]:
    """DuckDB reads ranges of the table's blocks on several connections."""
    packages = (f"{name}=={DUCKDB}" for name in ("duckdb", "duckdb-extension-postgres-scanner"))
    python = cache.pypi(f"duckdb-scanner-{DUCKDB}", *packages) / "bin/python"
    source = lab.postgresql.source
    login = f"{source.user}:{quote(source.password, safe='')}"
    url = f"postgresql://{login}@{source.host}:{source.port}/{lab.postgresql.name}"

    def run() -> tuple[int, float]:
        rows, seconds = sandbox.run(python, "-c", DUCKDB_SCAN, url).split()[-2:]
        return int(rows), float(seconds)

    peer = measure.bare_client(run, lab.lineitems)
    ours = measure.scan(lab.ours(lab.postgresql).imported(["lineitem"]), SCAN, lab.lineitems)
    yield Result("Scan of lineitem on PostgreSQL; peer: DuckDB's scanner", ours, peer, faster=1)


def look_ups(lab: Lab) -> Iterator[Result]:
    """postgres_fdw's tuning would cost it a remote EXPLAIN for each look-up."""
    routes = [_routes(lab)[0], lab.postgres_fdw(lab.postgresql, tuned=False).imported()]
    for protocol in ("simple", "prepared"):
        ours, peer = measure.look_ups(routes, lab.scale, protocol)
        yield Result(f"Look-up by key on PostgreSQL, {protocol}", ours, peer, faster=2)


def _odbc_look_ups(lab: Lab, route: Route, driver: str) -> Iterator[Result]:
    statements = [LOOK_UP.format(1 + n * 7919 % round(150_000 * lab.scale)) for n in range(2000)]
    limit = measure.bare_client(lambda: bare.odbc(route.remote, *statements), len(statements))
    (ours,) = measure.look_ups([route], lab.scale, "prepared")
    yield Result(f"Look-up through {driver}", ours, limit=limit / len(statements), within=2)

    def first_query(route: Route) -> float:
        with route.connect() as db:
            return measure.clock(lambda: db.execute(LOOK_UP.format(7)))

    routes = [route, lab.ours(route.remote).imported(["customer"])]
    ours, native = (statistics.median(first_query(each) for _ in range(15)) for each in routes)
    work = f"First query through {driver}, beside the native driver"
    yield Result(work, ours, limit=native, within=1, slack=0.02)


def psqlodbc(lab: Lab) -> Iterator[Result]:
    route = lab.ours(lab.postgresql, odbc_driver="PostgreSQL Unicode").imported()
    yield _odbc_scan(lab, route, "psqlODBC")
    yield _memory(lab, route, "psqlODBC")
    yield from _odbc_look_ups(lab, route, "psqlODBC")


def mariadb_odbc(lab: Lab) -> Iterator[Result]:
    """This driver holds the whole result, so memory has no target."""
    route = lab.ours(lab.mariadb, odbc_driver="MariaDB Unicode").imported()
    yield _odbc_scan(lab, route, "MariaDB's ODBC driver")
    yield from _odbc_look_ups(lab, route, "MariaDB's ODBC driver")


def sqlite(lab: Lab) -> Iterator[Result]:
    route = lab.ours(lab.sqlite).imported(["lineitem"])
    limit = measure.bare_client(lambda: bare.native(route.remote, SCAN), lab.lineitems)
    ours = measure.scan(route, SCAN, lab.lineitems)
    yield Result("Scan of lineitem on SQLite", ours, limit=limit, within=2)
    yield _memory(lab, route, "SQLite")


CASES = [scan, duckdb_scanner, look_ups, psqlodbc, mariadb_odbc, sqlite]
