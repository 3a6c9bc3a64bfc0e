"""EXPLAIN tells why each piece of local work was not sent."""

import json

import pytest

from support.explain import Plan
from support.source import Table

pytestmark = pytest.mark.sources("mariadb")

REASONS = {
    "SELECT count(*) FROM a JOIN b USING (id)": [],
    "SELECT id FROM a WHERE keep(v) LIMIT 1": [
        "keep(a.v): mariadb has no exact form of keep(integer)",
        "LIMIT: a condition below it stays local",
    ],
    "SELECT a.v FROM a JOIN here USING (id) ORDER BY 1": [
        "JOIN: one side is not from this wrapper's tables",
        "ORDER BY: it reads the result of a local join",
    ],
    "SELECT * FROM a JOIN other.b USING (id)": ["JOIN: its sides are on different servers"],
    "SELECT * FROM a LEFT JOIN b ON a.id = b.id AND keep(a.v + b.v)": [
        "JOIN: mariadb has no exact form of keep(integer)"
    ],
    "SELECT * FROM a, b": ["JOIN: it is estimated to be cheaper here"],
    "SELECT v, count(*) FROM a GROUP BY ROLLUP (v)": ["Aggregation: it has grouping sets"],
    "SELECT DISTINCT keep(v) FROM a": ["DISTINCT: mariadb has no exact form of keep(integer)"],
    "SELECT count(*) FROM (TABLE a UNION ALL TABLE here) u": [
        "Aggregation: it reads the rows of several scans"
    ],
    "SELECT count(*) FROM guarded": [
        "Aggregation: it reads a subquery under row security or a security barrier"
    ],
    "SELECT generate_series(1, v) FROM a LIMIT 1": [
        "LIMIT: the query has a set-returning function"
    ],
    "SELECT v FROM a ORDER BY keep(v) LIMIT 1": [
        "ORDER BY: mariadb has no exact form of keep(integer)",
        "LIMIT: it reads the result of a local sort",
    ],
    "SELECT id FROM a WHERE id IN (SELECT v FROM other.b)": [
        "JOIN: its sides are on different servers"
    ],
    "WITH w AS MATERIALIZED (TABLE a) SELECT count(*) FROM w": [
        "Aggregation: it reads a WITH query that is stored here, as it is recursive or MATERIALIZED"
    ],
    "WITH w AS (SELECT v, count(*) AS n FROM a GROUP BY v)"
    " SELECT count(*) FROM w WHERE n < (SELECT max(n) FROM w x WHERE x.v > w.v)": [],
}


def test_each_local_step_has_its_reason(db, remote):
    for name in "ab":
        rows = [(n, n % 5) for n in range(300)]
        remote.create_table(Table(name, {"id": "integer", "v": "integer"}, rows, key=("id",)))
    remote.create_server(db)
    remote.create_server(db, "other")
    db.execute(
        "CREATE SCHEMA other; CREATE TABLE here (id integer, v integer);"
        "CREATE FUNCTION keep(integer) RETURNS boolean IMMUTABLE LANGUAGE plpgsql"
        " AS 'BEGIN RETURN true; END'"
    )
    remote.import_schema(db)
    remote.import_schema(db, "other", into="other")
    db.execute("CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM a WHERE v > 0")

    def reasons(query):
        ((document,),) = db.text(f"EXPLAIN (FORMAT JSON) {query}")
        return Plan(json.loads(document)[0]).kept_local

    assert {query: reasons(query) for query in REASONS} == REASONS
