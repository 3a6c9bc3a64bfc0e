"""Look-alikes are recognized, and get a small dialect. None of them can be run here.

Their SQL is tried on the product that they imitate, which shows only that it is sound SQL.
"""

from datetime import date, datetime
from decimal import Decimal

import pytest

from support.source import Table
from support.twins import Twins

FRUIT = Table(
    "fruit",
    {"id": "integer", "name": "varchar(9)", "qty": "integer", "price": "numeric(6,2)"}
    | {"day": "date", "at": "timestamp", "ripe": "boolean"},
    [
        (1, "kiwi", 2, Decimal("1.50"), date(2024, 1, 1), datetime(2024, 1, 1, 2, 3, 4, 5), True),
        (2, "KIWI", 2, Decimal("-0.01"), date(1999, 12, 31), None, False),
        (3, "it's é", 5, None, None, datetime(2000, 1, 1), None),
        (4, None, None, Decimal(7), date(2024, 2, 29), None, True),
    ],
    key=("id",),
)


@pytest.mark.sources("mariadb")
def test_tidb(db, remote):
    if remote.source.variant_of:
        pytest.skip("TiDB lacks the settings that this MariaDB needs to have undone")
    read_and_write(db, remote, "tidb")


@pytest.mark.sources("postgresql")
@pytest.mark.parametrize("dialect", ["cockroachdb", "greenplum", "redshift"])
def test_like_postgresql(db, remote, dialect):
    read_and_write(db, remote, dialect)


def read_and_write(db, remote, dialect):
    twins = Twins(db, remote, dialect=dialect)
    twins.add(FRUIT)
    for query in [
        "SELECT * FROM fruit",
        "SELECT id FROM fruit WHERE name = 'kiwi' OR qty > 3",
        "SELECT qty, count(*), min(day), max(price), sum(price) FROM fruit GROUP BY qty",
        "SELECT a.id FROM fruit a JOIN fruit b USING (name) WHERE a.day >= '2024-01-01'",
    ]:
        twins.check(query)
    twins.check("SELECT id FROM fruit ORDER BY qty, id LIMIT 3", ordered=True)

    if dialect == "redshift":
        assert twins.foreign.error("DELETE FROM fruit").sqlstate in ("0A000", "55000")
        return
    twins.both("BEGIN; DELETE FROM fruit; ROLLBACK")
    twins.both("INSERT INTO fruit SELECT id + 100, name, qty, price, day, at, ripe FROM fruit")
    twins.both("UPDATE fruit SET name = upper(name), ripe = NOT ripe WHERE qty > 1")
    twins.both("DELETE FROM fruit WHERE name = 'kiwi'")
    twins.check("SELECT * FROM fruit")
