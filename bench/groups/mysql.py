"""Reading MariaDB. The peer is mysql_fdw."""

import statistics
from collections.abc import Iterator

from bench import bare, measure
from bench.lab import Lab, Route
from bench.result import Result, flat_memory

SCAN = "SELECT * FROM lineitem"
LOOK_UP = "SELECT * FROM customer WHERE c_custkey = 7"


def _routes(lab: Lab) -> list[Route]:
    return [lab.ours(lab.mariadb).imported(), lab.mysql_fdw(lab.mariadb).imported()]


def scan(lab: Lab) -> Iterator[Result]:
    limit = measure.bare_client(lambda: bare.native(lab.mariadb, SCAN), lab.lineitems)
    ours, peer = (measure.scan(route, SCAN, lab.lineitems) for route in _routes(lab))
    work = "Scan of lineitem on MariaDB"
    yield Result(work, ours, peer, limit, faster=4.5, within=1.1, headline=True)


def create_table_as(lab: Lab) -> Iterator[Result]:
    lab.mariadb.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, body text) SELECT o_orderkey AS id,"
        " rpad(o_comment, 1900, sha2(o_orderkey, 512)) AS body"
        f" FROM orders LIMIT {lab.scaled(50_000)}"
    )
    routes = [route.imported(["notes"]) for route in _routes(lab)]
    for shape, query in {
        "narrow": "SELECT l_orderkey, l_linenumber FROM lineitem",
        "wide": SCAN,
        "long text": "SELECT * FROM notes",
    }.items():
        sql = f"CREATE TABLE public.copied AS {query}"
        ours, peer = (
            measure.statement(route, sql, lambda db: db.execute("DROP TABLE IF EXISTS copied"))
            for route in routes
        )
        yield Result(f"CREATE TABLE AS, {shape}", ours, peer, faster=2)


def early_stop(lab: Lab) -> Iterator[Result]:
    """The look-up after the scan pays for whatever was put off."""
    sql = f"{SCAN} WHERE keep(l_orderkey) LIMIT 1; {LOOK_UP}"
    ours, peer = (measure.statement(route, sql, rows=1) for route in _routes(lab))
    yield Result("One row of a large scan, then another query", ours, peer, faster=20)


def look_ups(lab: Lab) -> Iterator[Result]:
    routes = _routes(lab)
    for protocol in ("simple", "prepared"):
        ours, peer = measure.look_ups(routes, lab.scale, protocol)
        work = f"Look-up by key on MariaDB, {protocol}"
        yield Result(work, ours, peer, faster=2, headline=protocol == "prepared")


def first_query(lab: Lab) -> Iterator[Result]:
    def once(route: Route) -> float:
        with route.connect() as db:
            return measure.clock(lambda: db.execute(LOOK_UP))

    routes = _routes(lab)
    in_turns = [[once(route) for route in routes] for _ in range(100)]
    ours, peer = (statistics.median(times) for times in zip(*in_turns, strict=True))
    yield Result("First query of a new backend", ours, peer, faster=1)


def memory(lab: Lab) -> Iterator[Result]:
    route = lab.ours(lab.mariadb).imported()
    full, tenth = measure.scan_megabytes(route, lab.lineitems)
    yield flat_memory("Memory in a scan", full, tenth, at_most=64)


CASES = [scan, create_table_as, early_stop, look_ups, first_query, memory]
