"""Reports on tables that were never analyzed here, whose estimates are far too low."""

import contextlib
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from support.source import Table
from support.twins import Twins

pytestmark = pytest.mark.sources("mariadb", "postgresql")

SALES = 6000
NAMES = ["pear", "Pear", "pear ", "péar", "fig", None]


def sale(n):
    price = None if n % 13 == 0 else Decimal(n * 7919 % 10000) / 100
    at = datetime(2024, 1, 1) + timedelta(minutes=7 * n)
    return (n, n % 97, n % 60, n % 7, price, None if n % 3 else Decimal(n % 50) / 10, at)


TABLES = [
    Table(
        "sales",
        {
            "id": "integer",
            "day": "integer",
            "item": "integer",
            "qty": "integer",
            "price": "numeric(7,2)",
            "refund": "numeric(7,2)",
            "at": "timestamp",
        },
        [sale(n) for n in range(SALES)],
        key=("id",),
    ),
    Table(
        "days",
        {"id": "integer", "year": "integer", "dated": "date"},
        [(n, 2000 + n // 50, date(2024, 1, 1) + timedelta(n)) for n in range(5000)],
        key=("id",),
    ),
    Table(
        "items",
        {"id": "integer", "name": "varchar(20)", "kind": "integer"},
        [(n, NAMES[n % 6], n % 2) for n in range(60)],
        key=("id",),
    ),
]

STAR = "sales s JOIN days d ON d.id = s.day JOIN items i ON i.id = s.item"
TOTALS = f"SELECT name, qty, year, sum(price) AS total FROM {STAR} GROUP BY 1, 2, 3"
YEARS = "a.name = b.name AND a.qty = b.qty AND a.year = 2000 AND b.year = 2001"
UNITED = "SELECT item, qty FROM sales WHERE qty = 1 UNION ALL SELECT id, kind FROM items"

# Each query, and the most rows that its sources may send
SENT = {
    f"WITH t AS ({TOTALS}) SELECT count(*), sum(a.total - b.total) FROM t a, t b WHERE {YEARS}": 1,
    f"WITH t AS ({TOTALS} UNION ALL SELECT name, 1, 2001, max(kind * 1.00) FROM items GROUP BY 1)"
    f" SELECT a.name, count(*) FROM t a, t b WHERE {YEARS} GROUP BY 1": 5,
    f"WITH t AS ({TOTALS}), u AS (SELECT qty, max(total) AS most FROM t GROUP BY 1)"
    " SELECT count(*) FROM t, u, u v WHERE total = u.most AND v.qty = u.qty + 1": 1,
    f"WITH t AS ({TOTALS}) SELECT count(*) FROM t a"
    " WHERE total < (SELECT max(total) FROM t b WHERE b.qty = a.qty)": 1,
    "WITH t AS (SELECT * FROM sales WHERE day IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12))"
    " SELECT item / 30, sum(price), (SELECT sum(price) FROM t) FROM t GROUP BY 1": 3,
    "SELECT count(*), max(n) FROM (SELECT item, count(*) AS n FROM sales"
    " WHERE day > (SELECT min(id) FROM items) GROUP BY 1) s JOIN items i ON i.id = item": 2,
    "SELECT max(m) FROM (SELECT n, count(*) AS m FROM (SELECT item, count(*) AS n FROM sales"
    " WHERE day > (SELECT 40) GROUP BY 1) s GROUP BY 1) t": 1,
    f"SELECT max(n) FROM (SELECT item, count(*) AS n FROM ({UNITED}) u GROUP BY 1) s": 1,
    "SELECT count(*), sum(net) FROM (SELECT price - coalesce(refund, 0) AS net FROM sales"
    " UNION SELECT coalesce(refund, 0.0) + price FROM sales) u": 1,
    "SELECT kind, date_trunc('month', at), sum(price) FROM sales s"
    " LEFT JOIN items i ON i.id = item GROUP BY 1, 2": 2,
    "SELECT item < 30, percentile_cont(0.5) WITHIN GROUP (ORDER BY qty), stddev_pop(price)"
    " FROM sales GROUP BY 1": 14,
    "SELECT d, count(s.id), sum(price) FROM generate_series(0, 40, 4) d"
    " LEFT JOIN sales s ON at::date = date '2024-01-01' + d GROUP BY 1": 30,
}

# These need only give the right answer.
CHECKED = [
    "SELECT DISTINCT (qty + coalesce(refund, 0))::text FROM sales",
    "SELECT qty + coalesce(refund, 0), count(*) FROM sales WHERE id < 9 GROUP BY id, 1",
    "SELECT item, max(price + coalesce(refund / 100, 0)) FROM sales GROUP BY 1",
    "SELECT item, sum(price - coalesce(refund, 0.000)) FROM sales GROUP BY 1",
    "SELECT k, (SELECT max(n) FROM (SELECT count(*) AS n FROM sales"
    " WHERE day < (SELECT k + min(id) FROM items) GROUP BY item) s) FROM generate_series(1, 4) k",
    "SELECT k, m FROM generate_series(1, 4) k, LATERAL (SELECT max(n) AS m FROM (SELECT count(*)"
    " AS n FROM sales WHERE day < (SELECT k + min(id) FROM items) GROUP BY item) s) t",
    "SELECT k, n FROM generate_series(1, 4) k JOIN (SELECT qty, count(*) AS n FROM sales"
    " WHERE day > (SELECT max(id) FROM items) GROUP BY 1) s ON qty = k",
    "WITH t AS (SELECT max(n) AS m FROM (SELECT count(*) AS n FROM sales"
    " WHERE day > (SELECT max(id) FROM items) GROUP BY qty) s) SELECT * FROM t, t u",
    "SELECT count(*) FROM sales s JOIN generate_series(0, 9) d"
    " ON at::date = date '2024-01-01' + d"
    " AND at > timestamp '2024-01-02 11:30' + d * interval '1h'",
    "SELECT sum(n) FROM sales s, LATERAL (SELECT count(*) AS n FROM generate_series(0, extract(hour"
    " FROM at)::integer)) g, generate_series(0, 3) d WHERE at::date = date '2024-01-01' + d",
    "SELECT qty, item / 30, percentile_disc(0.5) WITHIN GROUP (ORDER BY qty), sum(price)"
    " FROM sales GROUP BY ROLLUP (1, 2)",
]


@pytest.fixture
def shop(db, remote):
    with contextlib.closing(Twins(db, remote)) as twins:
        twins.add(*TABLES)
        yield twins


def test_reports_stay_at_the_source(shop):
    sent = {}
    for query in SENT:
        shop.check(query)
        sent[query] = shop.explain(query).remote_rows
    assert {query: rows for query, rows in sent.items() if rows > SENT[query]} == {}


def test_answers_at_the_edges(shop):
    for query in CHECKED:
        shop.check(query)


def test_stored_rows_are_not_joined_by_loops(shop):
    query = (
        f"WITH t AS MATERIALIZED ({TOTALS}) SELECT count(*) FROM t a, t b, t c WHERE {YEARS}"
        " AND c.name = a.name AND c.qty = a.qty + 1 AND c.year = 2000"
    )
    shop.check(query)
    assert "Nested Loop" not in str(shop.foreign.text(f"EXPLAIN {query}"))


@pytest.mark.sources("postgresql")
def test_with_query_is_sent_once(shop):
    query = f"WITH t AS ({TOTALS}) SELECT count(*) FROM t a, t b WHERE {YEARS}"
    shop.check(query)
    sql = shop.explain(query).remote_sql[0]
    assert sql.startswith("WITH ") and sql.count('"sales"') == 1


@pytest.mark.sources("postgresql")
def test_guarded_use_keeps_its_parameters_to_itself(shop):
    shop.set("plan_cache_mode", "force_generic_plan")
    shop.both(
        "PREPARE report (boolean, integer) AS"
        f" WITH t AS (SELECT item, sum(qty) AS n FROM {STAR} WHERE qty > $2 + 1 GROUP BY 1)"
        " SELECT count(*) FROM items i"
        " WHERE CASE WHEN $1 THEN (SELECT max(n) FROM t WHERE item = i.id) > 0 ELSE true END"
        " AND (SELECT max(n) FROM t WHERE item = i.id)"
        " + (SELECT min(n) FROM t WHERE item = i.id) > 0"
    )
    for guard in ("true", "false"):
        assert shop.check(f"EXECUTE report({guard}, 2)") == [("60",)]


@pytest.mark.sources("mariadb")
def test_subqueries_suit_a_source_without_hash_joins(shop):
    query = f"WITH t AS ({TOTALS}) SELECT count(*) FROM t a, t b WHERE {YEARS}"
    assert ".c1 = s" in shop.explain(query).remote_sql[0]

    query = (
        f"SELECT sum(n) FROM items JOIN (SELECT i.id, count(*) AS n FROM {STAR} GROUP BY 1) t"
        " USING (id) WHERE kind = 1"
    )
    shop.check(query)
    assert "`id` + 0)" in shop.explain(query).remote_sql[0]


@pytest.mark.sources("mariadb")
def test_long_expression_is_computed_here(shop):
    query = "SELECT avg(extract(epoch FROM at - date_trunc('day', at)) / 3600) FROM sales"
    shop.check(query)
    assert shop.explain(query).kept_local == ["Aggregation: it is estimated to be cheaper here"]


@pytest.mark.sources("mariadb")
def test_many_to_many_join_waits_for_its_filters(shop, remote):
    remote.execute("CREATE INDEX by_item ON sales (item)")
    remote.execute("ANALYZE TABLE sales")
    shop.foreign.execute("SELECT federate_refresh('src')")
    query = (
        "SELECT count(*) FROM sales a JOIN days d ON d.id = a.day"
        " JOIN sales b ON b.item = a.item WHERE dated = '2024-01-05' AND a.qty = 1"
    )
    shop.check(query)
    assert all(sql.count("`sales`") <= 1 for sql in shop.explain(query).remote_sql)
