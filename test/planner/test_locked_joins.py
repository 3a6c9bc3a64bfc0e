"""A join under FOR UPDATE goes whole to PostgreSQL, and locks what a local one would."""

import pytest

from support.source import Table
from support.twins import Twins

pytestmark = pytest.mark.sources("postgresql")

JOIN = "o JOIN c ON c.id = o.c"


@pytest.fixture
def shop(db, remote):
    twins = Twins(db, remote)
    orders = [(n, n % 60, f"item{n % 9}") for n in range(600)]
    customers = [(n, f"name{n % 5}") for n in range(50)]
    twins.add(
        Table("o", {"id": "integer", "c": "integer", "item": "text"}, orders, key=("id",)),
        Table("c", {"id": "integer", "name": "text"}, customers, key=("id",)),
    )
    yield twins
    twins.close()


def free_rows(execute):
    """The rows that another session can lock, for each table and strength."""
    return {
        (table, strength): sorted(
            execute(f"SELECT id FROM {table} FOR {strength} SKIP LOCKED").fetchall()
        )
        for table in "oc"
        for strength in ("UPDATE", "NO KEY UPDATE", "SHARE", "KEY SHARE")
    }


def check_locks(twins, query):
    """Compares the answers and the locks, and returns the plan."""
    twins.both("BEGIN")
    assert twins.check(query, ordered="ORDER" in query)
    with twins.local.another() as other:
        other.execute("SET search_path = near")
        assert free_rows(twins.remote.client.execute) == free_rows(other.execute), query
    plan = twins.explain(query)
    twins.both("ROLLBACK")
    return plan


def test_whole_query_is_sent(shop):
    for query in (
        f"SELECT o.id, name FROM {JOIN} WHERE name = 'name1' FOR UPDATE",
        f"SELECT * FROM {JOIN} WHERE item = 'item2' FOR SHARE OF c",
        f"SELECT 1 FROM {JOIN} WHERE c.id < 9 FOR NO KEY UPDATE OF o NOWAIT FOR KEY SHARE OF c",
        f"SELECT initcap(name) FROM {JOIN} WHERE c.id < 9 ORDER BY o.id DESC FOR UPDATE OF o",
        "SELECT o.id, name FROM o LEFT JOIN c ON c.id = o.c WHERE o.id < 70 FOR UPDATE OF o",
        "SELECT * FROM o WHERE NOT EXISTS (SELECT FROM c WHERE c.id = o.c) FOR UPDATE",
        "SELECT * FROM c WHERE id IN (SELECT c FROM o WHERE item = 'item3') FOR UPDATE",
        f"SELECT d.id FROM {JOIN} JOIN c d ON d.id = o.id FOR UPDATE OF d",
    ):
        plan = check_locks(shop, query)
        assert plan.remote_statements == 1 and " OF r" in plan.remote_sql[0], plan


def test_query_that_may_drop_rows_locks_late(shop):
    for query in (
        f"SELECT o.id FROM {JOIN} WHERE format('%s', o.id + c.id) = '8'",
        f"SELECT o.id FROM {JOIN} JOIN generate_series(1, 3) n ON n = o.id",
        f"SELECT o.id FROM {JOIN} ORDER BY o.id LIMIT 3",
        f"SELECT o, c FROM {JOIN} WHERE o.id < 5",
        f"SELECT o.id FROM {JOIN} WHERE o.id < 5 ORDER BY format('%s', o.id)",
    ):
        plan = check_locks(shop, f"{query} FOR UPDATE OF o, c")
        assert not any(" OF r" in sql for sql in plan.remote_sql), plan


def test_cursor_locks_only_what_it_fetches(shop):
    shop.both(f"BEGIN; DECLARE k CURSOR FOR SELECT o.id FROM {JOIN} ORDER BY 1 FOR UPDATE OF o")
    shop.check("FETCH 2 FROM k")
    assert len(free_rows(shop.remote.client.execute)["o", "UPDATE"]) == 598


def test_nowait_fails_on_a_locked_row(shop):
    with shop.remote.client.transaction():
        shop.remote.client.execute("SELECT FROM c WHERE id = 7 FOR UPDATE")
        assert shop.foreign.error(f"SELECT FROM {JOIN} FOR SHARE NOWAIT").sqlstate == "55P03"
        assert shop.check(f"SELECT o.id FROM {JOIN} FOR SHARE OF o NOWAIT")


def test_locked_rows_can_be_changed_in_a_loop(shop):
    shop.both(
        f"""DO $$ DECLARE r record; BEGIN
            FOR r IN SELECT o.id, name FROM {JOIN} WHERE o.c < 9 FOR UPDATE OF o LOOP
                UPDATE o SET item = r.name WHERE id = r.id;
            END LOOP;
        END $$"""
    )
    shop.check("SELECT * FROM o")
