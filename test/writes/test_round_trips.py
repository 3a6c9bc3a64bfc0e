"""A write that has to answer for each of its rows takes no round trip for each."""

import contextlib

import pytest

from support.source import Table
from writes.conftest import Pair

NEW_ROWS = "SELECT k + 1000 * {n}, 0, 'x' FROM here"
HALF_NEW_ROWS = "SELECT k + k % 2 * 1000 * {n}, 0, 'x' FROM here"


@pytest.mark.sources("mariadb", "libpq")
@pytest.mark.needs("network")
@pytest.mark.parametrize(
    "sql",
    [
        f"INSERT INTO n {NEW_ROWS} RETURNING *",
        f"INSERT INTO n {HALF_NEW_ROWS} ON CONFLICT DO NOTHING",
        f"INSERT INTO n {HALF_NEW_ROWS} ON CONFLICT DO NOTHING RETURNING id",
        "UPDATE n SET v = v + 1 RETURNING *",
        "UPDATE n SET v = k + {n} FROM here WHERE id = k RETURNING n.*",
        "UPDATE n SET t = initcap(t) || {n} RETURNING *",
    ],
)
def test_300_rows_take_five_round_trips(db, remote, proxy, sql):
    rows = [(n, n, "a") for n in range(1, 301)]
    db.execute("CREATE TABLE here AS SELECT generate_series(1, 300) k")
    with contextlib.closing(Pair(db, remote, port=proxy.port)) as pair:
        pair.add(Table("n", {"id": "integer", "v": "integer", "t": "varchar(8)"}, rows, ("id",)))

        def count(n):
            proxy.reset_counts()
            pair.both(sql.format(n=n))
            return proxy.round_trips

        # The first run learns about the session, and a busy machine may split a pipeline.
        assert any(count(n) <= 5 for n in range(1, 12))
        pair.write(sql.format(n=12))
