"""What the random queries have found under other seeds than the usual one."""

import pytest

from fuzz import tables
from support.source import Table


def test_rows_that_are_replayed_from_disk(twins):
    twins.add(Table("t", {"id": "integer", "x": "text"}, [(n, f"{n:0200}") for n in range(2000)]))
    twins.both("SET work_mem = '64kB'; SET enable_material = off")
    each = "SELECT count(*) FROM (SELECT * FROM t OFFSET 0) s WHERE format('%s', x) LIKE '%' || n"
    query = f"SELECT n, ({each}) FROM generate_series(1, 4) n"
    # A scan that the plan does not expect to repeat keeps its rows from the second time on.
    assert twins.explain(query).remote_statements <= 2
    twins.check(query)


@pytest.mark.sources("postgresql")
def test_ctid_in_an_aggregate_that_partitions_begin(twins):
    tables.load(twins, 4)
    tables.load_federation(twins, 4)
    twins.check(
        """SELECT avg(q1.dt - q2.dt), count(CASE WHEN q1.ctid IS NULL THEN q2.u END)
        FROM spread q1 LEFT JOIN here q2 ON q1.ts = q2.ts
        WHERE substr(split_part(q1.u, 'a', 2), 0) NOT LIKE ANY (ARRAY['a%', 'a%', NULL])"""
    )
