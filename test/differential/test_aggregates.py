"""Aggregates, GROUP BY and HAVING."""

import pytest

from differential.suite import lines
from differential.tables import AWKWARD
from support.source import Table

ORDERED = [column for column in AWKWARD if column not in ("ok", "y")]
CALLS = [
    "count(*)",
    *(f"count({prefix}{column})" for prefix in ("", "DISTINCT ") for column in AWKWARD),
    *(f"{name}({column})" for name in ("min", "max") for column in ORDERED),
    *(
        f"{name}({prefix}{column})"
        for name in ("sum", "avg")
        for prefix in ("", "DISTINCT ")
        for column in ("si", "i", "b", "d", "h")
    ),
    *("bool_and(ok)", "bool_or(ok)", "every(i > 0)", "bit_or(i)", "stddev(i)", "var_pop(d)"),
    *("sum(d * si)", "avg(d * d)", "sum(CASE WHEN ok THEN d ELSE 0 END)", "sum(coalesce(d, 0))"),
    *("count(*) FILTER (WHERE t = 'kiwi')", "sum(i) FILTER (WHERE ok)", "max(lower(t))"),
    "max(1e-40)",
    *("avg(d) FILTER (WHERE keep(i))", "count(DISTINCT t) FILTER (WHERE i > 0)", "count(NULL)"),
    *("string_agg(t, ',' ORDER BY id)", "array_agg(i ORDER BY id)", "count(DISTINCT (i, t))"),
    "percentile_disc(0.5) WITHIN GROUP (ORDER BY i)",
]


def test_over_all_rows(suite):
    suite.same(f"SELECT {call} FROM w" for call in CALLS)


def test_over_no_rows(suite):
    suite.same(f"SELECT {call} FROM w WHERE id < 0" for call in CALLS)


def test_in_groups(suite):
    suite.same(f"SELECT si, {call} FROM w GROUP BY si" for call in CALLS)


def test_groups_of_every_type(suite):
    suite.same(f"SELECT {column}, count(*), sum(id) FROM w GROUP BY 1" for column in AWKWARD)


def test_sums_beyond_the_column_type(suite):
    suite.same(["SELECT sum(si), sum(i), sum(d), avg(i), avg(d) FROM edges, n WHERE si > 0"])


@pytest.mark.sources("mysql", "postgresql")
def test_sums_beyond_64_bits(suite):
    suite.same(["SELECT sum(b), avg(b) FROM edges, n WHERE b > 0"])


def test_shapes(suite):
    queries = """
        SELECT count(*) FROM nothing GROUP BY v
        SELECT count(*) FROM nothing GROUP BY 1 + 1
        SELECT 5, count(*) FROM nothing GROUP BY 1
        SELECT 2, 'x', count(*) FROM w GROUP BY 1, 2
        SELECT count(*) FROM w WHERE i = 1 GROUP BY i
        SELECT count(*) FROM w WHERE i = 99 GROUP BY i
        SELECT count(*) FROM w WHERE false
        SELECT count(DISTINCT 'x'::text), count(DISTINCT 1), count(*) FROM w
        SELECT sum(NULL::numeric), sum(NULL::float8), min(NULL::float8), avg(NULL::int) FROM w
        SELECT FROM w GROUP BY t
        SELECT 1 FROM w HAVING count(*) > 1
        SELECT 1 FROM nothing HAVING true
        SELECT t FROM w GROUP BY t HAVING t = 'kiwi' OR count(*) > 2
        SELECT si FROM w GROUP BY si HAVING max(t) > 'kiwi' AND keep(count(*))
        SELECT si FROM w GROUP BY si HAVING avg(i) > 3.3333333333333333
        SELECT si FROM w GROUP BY si HAVING avg(d) = min(d)
        SELECT upper(t), length(t) + count(*) FROM w GROUP BY t
        SELECT i / 2 + 1, sum(i) / count(*) FROM w GROUP BY i / 2
        SELECT keep(i), count(*) FROM w GROUP BY 1
        SELECT si, count(*) FROM w WHERE keep(i) GROUP BY 1
        SELECT ok, si, count(*), grouping(ok, si) FROM w GROUP BY ROLLUP (ok, si)
        SELECT count(*) FROM w GROUP BY GROUPING SETS ((), ())
        SELECT v * 0.5, count(DISTINCT id) FROM n GROUP BY 1 ORDER BY 1 DESC NULLS LAST
        SELECT max(total) FROM (SELECT sum(i) AS total FROM w GROUP BY t) totals
    """
    suite.same(lines(queries))


def test_aggregates_are_sent(suite):
    queries = """
        SELECT count(*), count(maybe), min(id), max(maybe), sum(id), avg(id) FROM big
        SELECT grp, count(DISTINCT kind), count(*) FILTER (WHERE id > 99) FROM big GROUP BY grp
        SELECT kind, bool_and(id > 3), bool_or(maybe IS NULL) FROM big GROUP BY kind
        SELECT kind, count(*) FROM big GROUP BY kind ORDER BY kind
        SELECT grp FROM big GROUP BY grp HAVING count(maybe) < 500
        SELECT grp, sum(id) FROM big GROUP BY grp ORDER BY 2 DESC LIMIT 3
        SELECT grp, keep(sum(id)), sum(id)::numeric / count(*) FROM big GROUP BY grp
    """
    suite.same(lines(queries), whole=["aggregates"])
    queries = """
        SELECT id % 3, sum(price * (1 - price)), avg(price) FROM big GROUP BY 1
        SELECT date_trunc('month', ts), extract(year FROM ts), max(ts) FROM big GROUP BY 1, 2
    """
    suite.same(lines(queries), whole=["aggregates", "decimals", "date functions"])
    suite.same(["SELECT min(email), max(kind) FROM big"], whole=["aggregates", "text order"])


def test_keys_that_are_the_same_for_all_rows(suite):
    queries = [
        "SELECT current_date, grp, count(*) FROM big GROUP BY 1, 2",
        "SELECT DISTINCT (SELECT 7), grp FROM big",
        "SELECT 'all', count(*) FROM big GROUP BY 1",
        "SELECT 'none', count(*) FROM big WHERE id < 0 GROUP BY 1",
    ]
    suite.same(queries, whole=["aggregates"])
    suite.same(["SELECT generate_series(1, 2), count(*) FROM n GROUP BY 1"])


def test_sum_of_floats_whose_group_begins_with_null(twins):
    rows = [(1, "a", 1.0), (2, "b", None), (3, "a", 2.0), (4, "b", 4.0), (5, "c", None)]
    twins.add(Table("floats", {"id": "integer", "t": "text", "f": "double precision"}, rows))
    twins.check("SELECT t, sum(f), avg(f) FROM floats GROUP BY t")
