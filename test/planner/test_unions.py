"""Aggregates and joins over a UNION ALL or an inheritance tree with foreign parts."""

import contextlib

import pytest

from support.source import Table
from support.twins import Twins

pytestmark = pytest.mark.sources("mariadb", "postgresql", "sqlite")

COLUMNS = {"id": "integer", "g": "integer", "v": "integer"}
ROWS = [(n, n % 3, None if n % 5 == 0 else n * 10) for n in range(1, 2001)]

SETUP = """
    CREATE VIEW sales AS
        SELECT 'east' AS shop, * FROM a
        UNION ALL SELECT 'west', * FROM b WHERE id > 100
        UNION ALL SELECT 'here', * FROM near.a WHERE id < 9
        UNION ALL SELECT 'closed', id, g, NULL FROM nothing;
    CREATE VIEW nested AS SELECT g, v FROM sales UNION ALL SELECT id / 9999, id FROM b;
    CREATE TABLE parent (LIKE a);
    INSERT INTO parent VALUES (0, 9, 9);
    ALTER TABLE a INHERIT parent
"""

# The most rows that all parts together may send
SENT = {
    "SELECT count(*), sum(v), avg(v), min(id), max(shop) FROM sales": 3,
    "SELECT count(*), avg(v) FROM sales WHERE id < 0": 3,
    "SELECT shop, count(*), avg(v) FROM sales GROUP BY 1": 2,
    "SELECT shop, count(*) FROM sales WHERE id < 0 GROUP BY 1": 0,
    "SELECT shop, g FROM sales GROUP BY 1, 2 HAVING count(v) FILTER (WHERE id > 7) > 1": 6,
    "SELECT g / 2 * 2, count(*) FROM sales GROUP BY g / 2": 4,
    "SELECT g, rank() OVER (ORDER BY count(*)) FROM sales GROUP BY g": 6,
    "SELECT g, sum(v) FROM nested GROUP BY 1": 7,
    "SELECT g, count(*) FROM parent GROUP BY 1": 3,
    "SELECT shop, v FROM sales JOIN generate_series(1, 2000, 500) k ON id = k": 7,
}

KEPT = [
    "SELECT g, count(DISTINCT v), round(stddev(v), 3) FROM sales GROUP BY 1",
    "SELECT g, sum(hashint8(v)) FROM sales GROUP BY 1",
    "SELECT g, count(*) FROM sales GROUP BY ROLLUP (g)",
    "SELECT grouping(g), count(sales) FROM sales GROUP BY g",
    "SELECT count(*) FROM parent GROUP BY tableoid",
    "SELECT shop, count(*) FROM sales WHERE (SELECT false) GROUP BY 1",
    "SELECT k, (SELECT sum(id + k) FROM sales WHERE g = k) FROM generate_series(1, 3) k",
]


@pytest.fixture
def parts(db, remote):
    with contextlib.closing(Twins(db, remote)) as twins:
        twins.add(*(Table(name, COLUMNS, ROWS, key=("id",)) for name in "ab"))
        twins.add(Table("nothing", COLUMNS, []))
        twins.both(SETUP)
        yield twins


def test_each_part_is_sent_its_share(parts):
    for query, most_rows in SENT.items():
        parts.check(query)
        assert parts.explain(query).remote_rows <= most_rows, query


def test_parts_that_cannot_be_sent(parts):
    for query in KEPT:
        parts.check(query)
