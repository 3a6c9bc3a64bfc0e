"""A source without FULL JOIN is sent a left join and an anti-join."""

import pytest

from support.twins import Twins

pytestmark = pytest.mark.sources("mariadb", "mysql")

LEFT = [(n, n if n % 500 else None, f"k{n % 7}") for n in range(2000)]
RIGHT = [(n, n if n % 700 else None, f"K{n % 7}" if n % 2 else f"k{n % 7}") for n in range(3, 2005)]


@pytest.fixture
def ledgers(db, remote):
    for name, rows in (("a", LEFT), ("b", RIGHT)):
        remote.execute(f"CREATE TABLE {name} (id int PRIMARY KEY, x int, t varchar(9), KEY (x))")
        remote.client.cursor().executemany(f"INSERT INTO {name} VALUES (%s, %s, %s)", rows)
        remote.execute(f"ANALYZE TABLE {name}")
    twins = Twins(db, remote)
    twins.adopt({"a": LEFT, "b": RIGHT})
    yield twins
    twins.close()


def test_full_join_that_reduces_the_rows_is_sent(ledgers):
    for query in (
        "SELECT count(*) FROM a FULL JOIN b USING (x)",
        "SELECT count(a.x), sum(x) FROM a FULL JOIN b USING (x)",
        "SELECT id FROM a FULL JOIN b USING (id) WHERE a.id IS NULL OR b.id IS NULL",
        "SELECT a.t, b.t, count(*) FROM a FULL JOIN b ON a.x = b.id AND a.t = b.t GROUP BY 1, 2",
        "SELECT a.id, b.id FROM a FULL JOIN b USING (x) ORDER BY 1 DESC, 2 LIMIT 9",
        "SELECT count(*) FROM (SELECT * FROM a WHERE id > 9) a FULL JOIN b USING (id)",
        "SELECT count(c.t) FROM a FULL JOIN b USING (id) LEFT JOIN a c ON c.id = b.x",
    ):
        plan = ledgers.explain(query)
        assert plan.remote_rows == len(ledgers.check(query)), plan


def test_condition_that_is_rechecked_above_it(ledgers):
    test = "lower(coalesce(b.t, a.t)) = 'k3' AND initcap(coalesce(a.t, '')) <> 'K4'"
    assert ledgers.check(f"SELECT a.id, b.id FROM a FULL JOIN b USING (x) WHERE {test}")


def test_full_join_stays_here_where_it_gains_nothing(ledgers):
    for query in (
        "SELECT * FROM a FULL JOIN b USING (id)",
        "SELECT count(*) FROM a FULL JOIN b ON a.x + 1 = b.x + 2",
    ):
        ledgers.check(query)
        assert "UNION" not in ledgers.describe(query) or ledgers.remote.source.name != "mariadb"


def test_side_that_could_vary_is_read_once(ledgers):
    side = "(SELECT * FROM a LIMIT 9)"
    plan = ledgers.explain(f"SELECT count(*) FROM {side} a FULL JOIN b USING (id)")
    assert len(plan.remote_sql) == 2
    assert any("cannot be read twice" in reason for reason in plan.kept_local), plan
